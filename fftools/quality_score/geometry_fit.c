/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

/*
 * Lucas-Kanade registration. At points of the source,
 *
 *     encode + encode's slope * movement = gain * source + bias
 *
 * is solved for gain, bias and the movement at each of the overlap's four sides. The equations are
 * weighted by the source's slopes. Plain least squares would favour the positions between pixels,
 * where interpolation smooths the encode's artefacts away.
 */

#include <math.h>

#include "libavutil/mem.h"

#include "geometry_fit.h"

#define UNKNOWNS   6     ///< left, right, top, bottom, gain, bias
#define MAX_POINTS 60000 ///< at the finest level
#define MAX_STEPS  8
/** A side of the grid of tiles, which are left out in turn to estimate the standard error. */
#define TILES 6
/** In samples of the source: what interpolation leaves uncertain, and what makes a fit useless. */
#define MIN_VARIANCE (0.05 * 0.05)
#define MAX_VARIANCE (2.0 * 2.0)
/** Samples this near to an edge are mixed with the bars beyond it. */
#define MARGIN 1.5

/** Each row ends with its right-hand side. */
typedef struct Equations {
    double rows[UNKNOWNS][UNKNOWNS + 1];
} Equations;

/** Where four samples of the source meet. */
typedef struct Point {
    int position[2];
    float value, slope[2];
} Point;

/** Positions are in samples of the two levels. */
typedef struct Problem {
    const AVFrame *source, *encode;
    int transposed;
    int low[2], high[2];       ///< the overlap, less the margin
    double scale[2], shift[2]; ///< from the source to the encode
    Point *points;
    int nb_points;
    Equations tiles[TILES * TILES], all;
    Moments moments;
} Problem;

double fit_error(const Moments *m)
{
    const double aa = m->count * m->aa - m->a * m->a, bb = m->count * m->bb - m->b * m->b;
    const double ab = m->count * m->ab - m->a * m->b;

    if (ab <= 0 || FFMIN(aa, bb) < m->count * m->count)
        return 1;
    return FFMAX(1 - ab * ab / (aa * bb), 0);
}

static Point steepest_point(const AVFrame *level, int left, int top, int right, int bottom)
{
    const ptrdiff_t stride = level->linesize[0];
    int steepest = -1, best_x = left, best_y = top;
    const uint8_t *a, *b;

    for (int y = top; y < bottom; y++) {
        b = level->data[0] + y * stride;
        a = b - stride;
        for (int x = left; x < right; x++) {
            const int steepness = FFABS(b[x] - a[x - 1]) + FFABS(b[x - 1] - a[x]);

            if (steepness > steepest) {
                steepest = steepness;
                best_x   = x;
                best_y   = y;
            }
        }
    }
    b = level->data[0] + best_y * stride + best_x - 1;
    a = b - stride;
    return (Point){
        .position = { best_x, best_y },
        .value    = (a[0] + a[1] + b[0] + b[1]) / 4.0f,
        .slope    = { (a[1] - a[0] + b[1] - b[0]) / 2.0f, (b[0] - a[0] + b[1] - a[1]) / 2.0f },
    };
}

/** Takes a point from each cell of a grid. */
static int choose_points(Problem *p, int wanted)
{
    const int width = p->high[0] - p->low[0], height = p->high[1] - p->low[1];
    const int cell = (int)ceil(sqrt((double)width * height / wanted));

    p->points = av_malloc_array((width / cell + 1) * (height / cell + 1), sizeof(*p->points));
    if (!p->points)
        return AVERROR(ENOMEM);
    for (int y = p->low[1]; y < p->high[1]; y += cell)
        for (int x = p->low[0]; x < p->high[0]; x += cell)
            p->points[p->nb_points++] = steepest_point(p->source, x, y, FFMIN(x + cell, p->high[0]),
                                                       FFMIN(y + cell, p->high[1]));
    return 0;
}

static void add_point(Problem *p, const Point *point)
{
    double weights[UNKNOWNS]   = { [4] = point->value, 1 };
    double terms[UNKNOWNS + 1] = { [4] = point->value, 1 };
    float at[2], corners[4], slope[2], value;
    int tile = 0;

    for (int axis = 0; axis < 2; axis++)
        at[axis ^ p->transposed] = p->scale[axis] * point->position[axis] + p->shift[axis];
    for (int i = 0; i < 4; i++)
        corners[i] = luma_sample(p->encode, at[0] - 0.5f + (i & 1), at[1] - 0.5f + (i >> 1));
    value    = (corners[0] + corners[1] + corners[2] + corners[3]) / 4;
    slope[0] = (corners[1] - corners[0] + corners[3] - corners[2]) / 2;
    slope[1] = (corners[2] - corners[0] + corners[3] - corners[1]) / 2;

    for (int axis = 0; axis < 2; axis++) {
        const float along =
            (float)(point->position[axis] - p->low[axis]) / (p->high[axis] - p->low[axis]);

        weights[2 * axis]     = point->slope[axis] * (1 - along);
        weights[2 * axis + 1] = point->slope[axis] * along;
        terms[2 * axis]       = -slope[axis ^ p->transposed] * (1 - along);
        terms[2 * axis + 1]   = -slope[axis ^ p->transposed] * along;
        tile                  = tile * TILES + (int)(along * TILES);
    }
    terms[UNKNOWNS] = value;
    for (int i = 0; i < UNKNOWNS; i++)
        for (int j = 0; j <= UNKNOWNS; j++)
            p->tiles[tile].rows[i][j] += weights[i] * terms[j];

    p->moments.count++;
    p->moments.a  += value;
    p->moments.b  += point->value;
    p->moments.aa += (double)value * value;
    p->moments.bb += (double)point->value * point->value;
    p->moments.ab += (double)value * point->value;
}

static void add_equations(Equations *sum, const Equations *part, int sign)
{
    for (int i = 0; i < UNKNOWNS; i++)
        for (int j = 0; j <= UNKNOWNS; j++)
            sum->rows[i][j] += sign * part->rows[i][j];
}

static void set_up_equations(Problem *p)
{
    memset(p->tiles, 0, sizeof(p->tiles));
    p->all     = (Equations){ 0 };
    p->moments = (Moments){ 0 };
    for (int i = 0; i < p->nb_points; i++)
        add_point(p, &p->points[i]);
    for (int i = 0; i < TILES * TILES; i++)
        add_equations(&p->all, &p->tiles[i], 1);
}

/** Gauss-Jordan elimination. Returns 0 if the pictures say next to nothing about an unknown. */
static int solve(Equations e, double solution[UNKNOWNS])
{
    for (int i = 0; i < UNKNOWNS; i++) {
        if (fabs(e.rows[i][i]) < 0.01)
            return 0;
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = row == i ? 0 : e.rows[row][i] / e.rows[i][i];

            for (int j = i; j <= UNKNOWNS; j++)
                e.rows[row][j] -= factor * e.rows[i][j];
        }
    }
    for (int i = 0; i < UNKNOWNS; i++)
        solution[i] = e.rows[i][UNKNOWNS] / e.rows[i][i];
    return 1;
}

/** Moves the encode by at most a sample, as slopes say nothing beyond. Returns how far. */
static double move(Problem *p, const double solution[UNKNOWNS])
{
    double furthest = 0;

    for (int axis = 0; axis < 2; axis++) {
        const double low  = av_clipd(solution[2 * axis], -1, 1);
        const double high = av_clipd(solution[2 * axis + 1], -1, 1);
        const double rate = (high - low) / (p->high[axis] - p->low[axis]);

        p->scale[axis] += rate;
        p->shift[axis] += low - rate * p->low[axis];
        furthest        = FFMAX3(furthest, fabs(low), fabs(high));
    }
    return furthest;
}

/** The jackknife, which also sees errors that neighbouring points share. */
static int estimate_spread(const Problem *p, const double solution[UNKNOWNS], Spread spread[2])
{
    spread[0] = spread[1] = (Spread){ .variance = { MIN_VARIANCE, MIN_VARIANCE } };
    for (int tile = 0; tile < TILES * TILES; tile++) {
        Equations others = p->all;
        double without[UNKNOWNS];

        add_equations(&others, &p->tiles[tile], -1);
        if (!solve(others, without))
            return 0;
        for (int axis = 0; axis < 2; axis++) {
            const double low  = (without[2 * axis] - solution[2 * axis]) / p->scale[axis];
            const double high = (without[2 * axis + 1] - solution[2 * axis + 1]) / p->scale[axis];

            spread[axis].variance[0] += low * low;
            spread[axis].variance[1] += high * high;
            spread[axis].covariance  += low * high;
            if (FFMAX(spread[axis].variance[0], spread[axis].variance[1]) > MAX_VARIANCE)
                return 0;
        }
    }
    return 1;
}

static int converge(Problem *p, double precision, Spread spread[2])
{
    double solution[UNKNOWNS], moved = 1;

    for (int step = 0; step < MAX_STEPS && moved > precision; step++) {
        set_up_equations(p);
        if (!solve(p->all, solution))
            return 0;
        moved = move(p, solution);
    }
    return moved < 0.25 && estimate_spread(p, solution, spread);
}

int fit_refine(Fit *fit, const Luma *encode, const Luma *source, int level)
{
    const double area =
        fabs((fit->edges[0][1] - fit->edges[0][0]) * (fit->edges[1][1] - fit->edges[1][0]));
    const double zoom = sqrt((double)encode->size[0] * encode->size[1] / area);
    /* The source's detail beyond the encode's resolution would only be noise. */
    const int source_level =
        FFMIN(FFMAX(level, luma_level(source, 0.8 / zoom)), source->nb_levels - 1);
    const int encode_level = luma_level(encode, zoom * (1 << source_level));
    const double unit = 1 << source_level, encode_unit = 1 << encode_level;
    Problem p = {
        .source     = source->levels[source_level],
        .encode     = encode->levels[encode_level],
        .transposed = fit->transposed,
    };
    double length[2];
    int ret;

    for (int axis = 0; axis < 2; axis++) {
        const double first = fit->edges[axis][0] / unit, last = fit->edges[axis][1] / unit;
        const int size = source->size[axis] >> source_level;
        double margin;

        length[axis]  = encode->size[axis ^ fit->transposed] / encode_unit;
        p.scale[axis] = length[axis] / (last - first);
        p.shift[axis] = -first * p.scale[axis];
        margin        = MARGIN * FFMAX(1, 1 / fabs(p.scale[axis]));
        p.low[axis]   = (int)ceil(av_clipd(FFMIN(first, last), 0, size) + margin);
        p.high[axis]  = (int)floor(av_clipd(FFMAX(first, last), 0, size) - margin) + 1;
        if (p.high[axis] - p.low[axis] < TILES)
            return 0;
    }
    if ((ret = choose_points(&p, level ? MAX_POINTS / 40 : MAX_POINTS)) < 0)
        return ret;
    ret = converge(&p, level ? 0.1 : 0.02, fit->spread);
    av_free(p.points);
    if (!ret)
        return 0;

    for (int axis = 0; axis < 2; axis++) {
        fit->edges[axis][0]            = unit * -p.shift[axis] / p.scale[axis];
        fit->edges[axis][1]            = unit * (length[axis] - p.shift[axis]) / p.scale[axis];
        fit->spread[axis].variance[0] *= unit * unit;
        fit->spread[axis].variance[1] *= unit * unit;
        fit->spread[axis].covariance  *= unit * unit;
    }
    fit->error = fit_error(&p.moments);
    return 1;
}
