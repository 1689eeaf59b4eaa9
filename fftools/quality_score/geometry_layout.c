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
 * On each axis, every layout near the measurement has a cost: the negative natural logarithm of
 * its probability. One term says how far it is from the measurement, in standard errors, and the
 * other how unusual it is. The first settles any layout of a fair encode. A starved one is measured
 * to half a pixel at best, which still settles a usual layout, whose neighbours are unusual.
 */

#include <math.h>
#include <string.h>

#include "libavutil/mathematics.h"

#include "geometry_layout.h"

#define COST_CROP       1 ///< a crop or bars
#define COST_SCALED     1 ///< and scaling
#define COST_OFF_CENTRE 2
#define COST_ODD        3 ///< an edge within a chroma sample
#define COST_RESIZED    2 ///< scaling by a few pixels, and nothing else
#define COST_NEAR_SIZE  5 ///< scaling by a few pixels, besides a crop
#define COST_TRIMMED    4 ///< see trim_to_common_grid()
/** A layout that is further from the measurement does not explain it. */
#define MAX_MISFIT 6
/** Of Student's distribution: motion in a starved encode now and then misleads the measurement. */
#define DEGREES_OF_FREEDOM 12
/** How many pixels either way of a measured edge are tried. */
#define REACH 4
/** The most pixels to give up at a side so that both crops fall on whole pixels. */
#define MAX_TRIM 24

/** One axis of the two pictures. */
typedef struct Axis {
    int size[2], chroma_step[2]; ///< by side
    double scale, shift;         ///< measured, from the source's pixels to the encode's
    Spread spread;
    Span best[2];
    double best_cost, best_misfit, second_cost;
} Axis;

static double misfit(const Axis *axis, const Span spans[2])
{
    const double low  = (spans[ENCODE].start - axis->shift) / axis->scale - spans[SOURCE].start;
    const double high = (spans[ENCODE].end - axis->shift) / axis->scale - spans[SOURCE].end;
    const double *variance = axis->spread.variance, covariance = axis->spread.covariance;
    const double distance =
        (variance[1] * low * low - 2 * covariance * low * high + variance[0] * high * high) /
        (variance[0] * variance[1] - covariance * covariance);

    return (DEGREES_OF_FREEDOM + 2) / 2.0 * log1p(distance / DEGREES_OF_FREEDOM);
}

/** Of a side that is cropped to `part`, which shows the whole of the other. */
static int cost_of_crop(const Axis *axis, enum Side side, Span part)
{
    const int length = span_length(part), other = axis->size[!side];
    const int centred   = (axis->size[side] - length) / 2;
    const int near_size = length != other && FFABS(length - other) <= 2 * REACH;
    int cost            = COST_CROP;

    if (length == axis->size[side])
        return near_size ? COST_RESIZED : 0;
    if (length != other)
        cost += near_size ? COST_NEAR_SIZE : COST_SCALED;
    /* The crop filter rounds down, and padding to whole macroblocks starts at 0. */
    if (part.start != centred && part.start != (centred & ~1) && (part.start || length != other))
        cost += COST_OFF_CENTRE;
    if (part.start % axis->chroma_step[side] || length % axis->chroma_step[!side])
        cost += COST_ODD;
    return cost;
}

/**
 * Where one picture was scaled or padded and the other's edges fall between its pixels. Given that
 * the whole other picture would cover `other` of a side, finds the largest part of both that starts
 * and ends on whole chroma samples: if 1080 lines became 720, on every sixth line of the source.
 */
static int trim_to_common_grid(const Axis *axis, enum Side side, Span other, Span spans[2])
{
    const int size = axis->size[!side], steps = (int)av_gcd(span_length(other), size);
    const int step = span_length(other) / steps, other_step = size / steps;
    int first = -1, last = -1;

    if (FFMAX(step, other_step) > MAX_TRIM / 2)
        return 0;
    for (int i = 0; i <= steps; i++) {
        const int at = other.start + i * step;

        if (at < 0 || at > axis->size[side] || at % axis->chroma_step[side] ||
            i * other_step % axis->chroma_step[!side])
            continue;
        first = first < 0 ? i : first;
        last  = i;
    }
    spans[side]  = (Span){ other.start + first * step, other.start + last * step };
    spans[!side] = (Span){ first * other_step, last * other_step };
    return FFMIN(span_length(spans[ENCODE]), span_length(spans[SOURCE])) >= LAYOUT_MIN_SIZE;
}

/** Whether two layouts lay the pictures over each other alike, and differ at most in extent. */
static int same_mapping(const Span a[2], const Span b[2])
{
    const int64_t encode = span_length(a[ENCODE]), source = span_length(a[SOURCE]);

    return (b[ENCODE].start - a[ENCODE].start) * source ==
               (b[SOURCE].start - a[SOURCE].start) * encode &&
           (b[ENCODE].end - a[ENCODE].start) * source == (b[SOURCE].end - a[SOURCE].start) * encode;
}

/** Weighs the layout in which the whole other picture covers `other` of a side's pixels. */
static void consider(Axis *axis, enum Side side, Span other)
{
    Span spans[2];
    double cost, distance;

    if (span_length(other) < LAYOUT_MIN_SIZE)
        return;
    if (other.start >= 0 && other.end <= axis->size[side]) {
        spans[side]  = other;
        spans[!side] = (Span){ 0, axis->size[!side] };
        cost         = cost_of_crop(axis, side, other);
    } else if (other.start <= 0 && other.end >= axis->size[side] &&
               span_length(other) != axis->size[!side] &&
               trim_to_common_grid(axis, side, other, spans)) {
        cost = COST_TRIMMED;
    } else {
        return;
    }
    distance  = misfit(axis, spans);
    cost     += distance;
    if (!isfinite(axis->best_cost) || !same_mapping(axis->best, spans))
        axis->second_cost = FFMIN(axis->second_cost, FFMAX(cost, axis->best_cost));
    if (cost < axis->best_cost) {
        memcpy(axis->best, spans, sizeof(spans));
        axis->best_cost   = cost;
        axis->best_misfit = distance;
    }
}

static void explain_axis(Axis *axis)
{
    const double edges[2][2] = {
        [ENCODE] = { axis->shift, axis->shift + axis->scale * axis->size[SOURCE] },
        [SOURCE] = { -axis->shift / axis->scale, (axis->size[ENCODE] - axis->shift) / axis->scale },
    };

    axis->best_cost = axis->second_cost = INFINITY;
    for (enum Side side = ENCODE; side <= SOURCE; side++) {
        const int start = (int)lrint(edges[side][0]), end = (int)lrint(edges[side][1]);

        for (int i = -REACH; i <= REACH; i++)
            for (int j = -REACH; j <= REACH; j++)
                consider(axis, side, (Span){ start + i, end + j });
    }
}

Explanation layout_explain(const Fit *fit, const Luma *encode, const Luma *source)
{
    Explanation e = { .layout.orientation = fit->transposed << 2, .lead = INFINITY };

    for (int i = 0; i < 2; i++) {
        const int flipped  = fit->edges[i][0] > fit->edges[i][1];
        const int size     = encode->size[i ^ fit->transposed];
        const double scale = size / fabs(fit->edges[i][1] - fit->edges[i][0]);
        Axis axis          = {
            .size        = { size, source->size[i] },
            .chroma_step = { encode->chroma_step[i ^ fit->transposed], source->chroma_step[i] },
            .scale       = scale,
            .shift       = -scale * fit->edges[i][flipped],
            .spread      = fit->spread[i],
        };

        explain_axis(&axis);
        if (!isfinite(axis.best_cost) || axis.best_misfit > MAX_MISFIT)
            return (Explanation){ .cost = INFINITY };
        e.cost               += axis.best_cost;
        e.lead                = FFMIN(e.lead, axis.second_cost - axis.best_cost);
        e.layout.orientation |= flipped << i;
        memcpy(e.layout.spans[i], axis.best, sizeof(axis.best));
    }
    return e;
}
