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
 * Thumbnails are slid over each other in all eight orientations and at many scales. The best
 * placements are then fitted to every frame of the source, from coarse to fine.
 */

#include <math.h>
#include <stdlib.h>

#include "libavutil/mem.h"

#include "geometry_search.h"

#define THUMBNAIL_AREA 900
#define MAX_SIDE       128
/** The smaller picture spans at least this much of the larger, in one direction. */
#define MIN_SPAN  0.6
#define ZOOM_STEP 1.05
/** Thumbnails of frames this close together are much alike. */
#define FRAME_STEP     4
#define NB_PLACEMENTS  32
#define NB_SHORTLISTED 3

typedef struct Thumbnail {
    int size[2];
    uint8_t samples[MAX_SIDE][MAX_SIDE];
} Thumbnail;

typedef struct Search {
    const Luma *encode, *sources;
    int nb_sources;
    double cell[2];        ///< the source's pixels to a sample of a thumbnail
    Thumbnail *thumbnails; ///< of every FRAME_STEP-th frame
    Fit *fits;
    int nb_fits;
} Search;

/** Bit 0 of the orientation flips the thumbnail's x, bit 1 its y, and bit 2 transposes. */
static void make_thumbnail(Thumbnail *t, const Luma *luma, int orientation)
{
    const int transposed = orientation >> 2;
    const int level      = luma_level(
        luma, 0.7 * sqrt((double)luma->size[0] * luma->size[1] / (t->size[0] * t->size[1])));

    for (int y = 0; y < t->size[1]; y++) {
        for (int x = 0; x < t->size[0]; x++) {
            const float u = (x + 0.5f) / t->size[0], v = (y + 0.5f) / t->size[1];
            const float at[2] = { orientation & 1 ? 1 - u : u, orientation & 2 ? 1 - v : v };

            t->samples[y][x] = (uint8_t)luma_sample(luma->levels[level],
                                                    at[transposed] * luma->size[0] / (1 << level),
                                                    at[!transposed] * luma->size[1] / (1 << level));
        }
    }
}

/** With the encode's corner at (left, top) of the source. Reads every other row. */
static double overlap_error(const Thumbnail *encode, const Thumbnail *source, int left, int top)
{
    const int width  = FFMIN(encode->size[0], source->size[0]);
    const int height = FFMIN(encode->size[1], source->size[1]);
    int sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0, count = 0;

    for (int y = 0; y < height; y += 2, count += width) {
        const uint8_t *a = &encode->samples[y + FFMAX(-top, 0)][FFMAX(-left, 0)];
        const uint8_t *b = &source->samples[y + FFMAX(top, 0)][FFMAX(left, 0)];

        for (int x = 0; x < width; x++) {
            sum_a += a[x];
            sum_b += b[x];
            aa    += a[x] * a[x];
            bb    += b[x] * b[x];
            ab    += a[x] * b[x];
        }
    }
    return fit_error(&(Moments){ count, sum_a, sum_b, aa, bb, ab });
}

static int compare_errors(const void *a, const void *b)
{
    const Fit *x = a, *y = b;

    return x->error != y->error ? FFDIFFSIGN(x->error, y->error) : x->frame - y->frame;
}

static int same_place(const Fit *a, const Fit *b, double pixels)
{
    for (int i = 0; i < 4; i++)
        if (fabs(a->edges[i / 2][i % 2] - b->edges[i / 2][i % 2]) > pixels)
            return 0;
    return a->transposed == b->transposed;
}

/** Keeps the best placements, one for each place, in order. */
static void offer(Search *s, const Fit *fit, int limit)
{
    int i = 0;

    while (i < s->nb_fits && !same_place(&s->fits[i], fit, 1.5 * s->cell[0]))
        i++;
    i = FFMIN(i, limit - 1);
    if (i == s->nb_fits)
        s->nb_fits++;
    else if (s->fits[i].error <= fit->error)
        return;
    for (; i > 0 && s->fits[i - 1].error > fit->error; i--)
        s->fits[i] = s->fits[i - 1];
    s->fits[i] = *fit;
}

/** Tries every position of an encode that covers width x height pixels of the source. */
static void slide(Search *s, int orientation, double width, double height)
{
    const double size[2] = { round(width / s->cell[0]), round(height / s->cell[1]) };
    Thumbnail encode     = { 0 };
    int room[2];

    for (int axis = 0; axis < 2; axis++) {
        if (size[axis] < 4 || size[axis] > MAX_SIDE)
            return;
        encode.size[axis] = (int)size[axis];
        room[axis]        = s->thumbnails->size[axis] - encode.size[axis];
    }
    make_thumbnail(&encode, s->encode, orientation);

    for (int frame = 0; frame < s->nb_sources; frame += FRAME_STEP) {
        for (int y = FFMIN(room[1], 0); y <= FFMAX(room[1], 0); y++) {
            for (int x = FFMIN(room[0], 0); x <= FFMAX(room[0], 0); x++) {
                Fit fit = {
                    .frame      = frame,
                    .transposed = orientation >> 2,
                    .error      = overlap_error(&encode, &s->thumbnails[frame / FRAME_STEP], x, y),
                };

                if (fit.error >= (s->nb_fits < NB_PLACEMENTS ? 1 : s->fits[s->nb_fits - 1].error))
                    continue;
                for (int axis = 0; axis < 2; axis++) {
                    const int flipped = orientation >> axis & 1, start = axis ? y : x;

                    fit.edges[axis][flipped]  = start * s->cell[axis];
                    fit.edges[axis][!flipped] = (start + size[axis]) * s->cell[axis];
                }
                offer(s, &fit, NB_PLACEMENTS);
            }
        }
    }
}

/** Tries every size of an encode whose width is `aspect` times its height on the source. */
static void zoom(Search *s, int orientation, double aspect)
{
    const double as_wide = s->sources->size[0] / aspect, as_high = s->sources->size[1];
    const double inside = FFMIN(as_wide, as_high), around = FFMAX(as_wide, as_high);
    const double step = log(ZOOM_STEP);
    const int beyond  = (int)lrint(-log(MIN_SPAN) / step);
    const int between = (int)ceil(log(around / inside) / step);

    for (int i = -beyond; i <= between + beyond; i++) {
        const double height =
            i < between ? inside * pow(ZOOM_STEP, i) : around * pow(ZOOM_STEP, i - between);

        slide(s, orientation, height * aspect, height);
    }
}

static int place_thumbnails(Search *s)
{
    const Luma *source = s->sources, *encode = s->encode;
    const double cell = sqrt((double)source->size[0] * source->size[1] / THUMBNAIL_AREA);
    const int count   = (s->nb_sources + FRAME_STEP - 1) / FRAME_STEP;

    if (!(s->thumbnails = av_calloc(count, sizeof(*s->thumbnails))))
        return AVERROR(ENOMEM);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            s->thumbnails[i].size[axis] =
                av_clip((int)lrint(source->size[axis] / cell), 1, MAX_SIDE);
            s->cell[axis] = (double)source->size[axis] / s->thumbnails[i].size[axis];
        }
        make_thumbnail(&s->thumbnails[i], &s->sources[i * FRAME_STEP], 0);
    }

    for (int orientation = 0; orientation < 8; orientation++) {
        const int transposed = orientation >> 2;
        const double stored  = (double)encode->size[transposed] / encode->size[!transposed];
        const double shown   = stored * (transposed ? 1 / encode->sar : encode->sar) / source->sar;

        slide(s, orientation, source->size[0], source->size[1]);
        zoom(s, orientation, shown);
        /* The sample aspect ratio may have been lost. */
        if (fabs(shown / stored - 1) > 0.02)
            zoom(s, orientation, stored);
    }
    av_freep(&s->thumbnails);
    return 0;
}

/** Refines the fits, sorts them, and drops those that fail. */
static int refine(Search *s, int level)
{
    int kept = 0;

    for (int i = 0; i < s->nb_fits; i++) {
        const int ret = fit_refine(&s->fits[i], s->encode, &s->sources[s->fits[i].frame], level);

        if (ret < 0)
            return ret;
        if (ret)
            s->fits[kept++] = s->fits[i];
    }
    s->nb_fits = kept;
    qsort(s->fits, s->nb_fits, sizeof(*s->fits), compare_errors);
    return 0;
}

/** Replaces the placements by the best few, each on every frame. */
static void spread_over_frames(Search *s)
{
    const int nb_placements = s->nb_fits;
    int nb_shortlisted;

    s->nb_fits = 0;
    for (int i = 0; i < nb_placements; i++) {
        const Fit fit = s->fits[i];

        offer(s, &fit, NB_SHORTLISTED);
    }
    nb_shortlisted  = s->nb_fits;
    s->nb_fits     *= s->nb_sources;
    for (int i = 0; i < s->nb_fits; i++) {
        s->fits[i]       = s->fits[i % nb_shortlisted];
        s->fits[i].frame = i / nb_shortlisted;
    }
}

int search_fits(Fit **fits, const Luma *encode, const Luma *sources, int nb_sources)
{
    Search s = { .encode = encode, .sources = sources, .nb_sources = nb_sources };
    int level, ret;

    *fits = s.fits = av_calloc(FFMAX(NB_PLACEMENTS, NB_SHORTLISTED * nb_sources), sizeof(*s.fits));
    if (!s.fits)
        return AVERROR(ENOMEM);
    if ((ret = place_thumbnails(&s)) < 0)
        return ret;
    level = luma_level(sources, 0.7 * s.cell[0]);
    if ((ret = refine(&s, level)) < 0)
        return ret;
    spread_over_frames(&s);

    for (; level >= 0; level--) {
        if ((ret = refine(&s, level)) < 0)
            return ret;
        /* Generous, because aliasing adds to the errors of the coarse levels. */
        while (s.nb_fits &&
               s.fits[s.nb_fits - 1].error > 2 * s.fits[0].error + 0.005 * level + 0.001)
            s.nb_fits--;
    }
    return s.nb_fits;
}
