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

/**
 * @file
 * Designs the resampling filters. libswscale keeps its coefficients private, so these are the
 * same curves, evaluated in integers to give equal weights on every platform. They also share
 * its rounded step and its trimmed tails, each of which can move PSNR-HVS by 0.2 dB.
 */

#include "libavutil/avassert.h"
#include "libavutil/error.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "resample.h"

/** The unit of distances and of the curves' values. */
#define ONE        (INT64_C(1) << 30)
#define PI_SQUARED INT64_C(10597407032)

/** The leading taps are dropped while their magnitudes add up to no more than this. */
#define NEGLIGIBLE (ONE / 500)

/* Positions count in units of 1 / SAMPLE of a source sample. The step has fewer bits. */
#define STEP_BITS 16
#define SAMPLE    (INT64_C(8) << STEP_BITS)

#define LANCZOS_RADIUS 5

typedef struct Curve {
    int radius;
    /** Takes a distance from 0 up to the radius. */
    int64_t (*at)(int64_t distance);
} Curve;

/** Where a plane's samples lie along one side of the picture. */
typedef struct Grid {
    int luma_size;
    int size;
    int log2_pitch; ///< luma samples from one sample to the next
    int origin;     ///< from the edge to the first sample, in eighths of the pitch
} Grid;

static int64_t bilinear(int64_t x)
{
    return ONE - x;
}

/** The cubic of Mitchell and Netravali with B = 0 and C = 0.6, libswscale's default. */
static int64_t bicubic(int64_t x)
{
    const int64_t square = x * x / ONE;
    const int64_t cube   = square * x / ONE;

    return x < ONE ? (7 * cube - 12 * square) / 5 + ONE
                   : (-3 * cube + 15 * square - 24 * x + 12 * ONE) / 5;
}

/** sin(pi x) / (pi x), from its series about the nearest integer. */
static int64_t sinc(int64_t x)
{
    const int64_t whole  = (x + ONE / 2) / ONE;
    const int64_t part   = x - whole * ONE;
    const int64_t square = part * part / ONE * PI_SQUARED / ONE;
    int64_t series       = ONE;

    for (int64_t n = 14; n > 0; n -= 2)
        series = ONE - series * square / ONE / (n * (n + 1));
    return whole ? (whole & 1 ? -series : series) * part / x : series;
}

static int64_t lanczos(int64_t x)
{
    return sinc(x) * sinc(x / LANCZOS_RADIUS) / ONE;
}

static const Curve curves[] = {
    [QUALITY_SCALER_BICUBIC]  = { 2, bicubic },
    [QUALITY_SCALER_LANCZOS]  = { LANCZOS_RADIUS, lanczos },
    [QUALITY_SCALER_BILINEAR] = { 1, bilinear },
};

static int64_t divide_down(int64_t a, int64_t b)
{
    return av_rescale_rnd(a, 1, b, AV_ROUND_DOWN);
}

/** Rounds the running total instead of each weight, so that they sum to exactly 2^bits. */
static void normalize(int32_t *weights, const int64_t *raw, int taps, int bits)
{
    int64_t total = 0, running = 0, given = 0;

    for (int k = 0; k < taps; k++)
        total += raw[k];
    for (int k = 0; k < taps; k++) {
        running    += raw[k];
        weights[k]  = (int32_t)(av_rescale(running, INT64_C(1) << bits, total) - given);
        given      += weights[k];
    }
}

static int design_axis(QualityAxis *axis, Grid source, Grid target, const Curve *curve, int bits)
{
    const int64_t step   = 8 * av_rescale(source.size, 1 << STEP_BITS, target.size);
    const int64_t origin = (target.origin * step - source.origin * SAMPLE) / 8;
    /* A reduction widens the curve, against aliasing. */
    const int64_t unit  = FFMAX(step, SAMPLE);
    const int64_t reach = curve->radius * unit;
    const int copies    = step == SAMPLE && !origin;
    const int span      = copies ? 1 : (int)av_rescale_rnd(reach, 2, SAMPLE, AV_ROUND_UP);

    axis->size    = target.luma_size >> target.log2_pitch;
    axis->taps    = FFMIN(span, source.size);
    axis->first   = av_calloc(axis->size, sizeof(*axis->first));
    axis->weights = av_calloc(axis->size, axis->taps * sizeof(*axis->weights));
    if (!axis->first || !axis->weights)
        return AVERROR(ENOMEM);

    for (int i = 0; i < axis->size; i++) {
        const int64_t centre          = origin + i * step;
        const int start               = copies ? i : (int)divide_down(centre - reach, SAMPLE) + 1;
        int64_t raw[QUALITY_MAX_TAPS] = { 0 };
        int64_t magnitude             = 0;

        axis->first[i] = av_clip(start, 0, source.size - axis->taps);
        for (int j = start; j < start + span; j++) {
            const int64_t distance = FFABS(j * SAMPLE - centre);
            const int64_t weight   = distance < reach ? curve->at(distance * ONE / unit) : 0;
            /* The edge sample stands for those beyond it. */
            const int tap = av_clip(j, 0, source.size - 1) - axis->first[i];

            av_assert0(tap >= 0 && tap < QUALITY_MAX_TAPS);
            magnitude += FFABS(weight);
            if (magnitude > NEGLIGIBLE)
                raw[tap] += weight;
        }
        normalize(axis->weights + (ptrdiff_t)i * axis->taps, raw, axis->taps, bits);
    }
    return 0;
}

static int lacks_siting(const QualityLayout *layout)
{
    return (layout->log2_chroma_w || layout->log2_chroma_h) &&
           (layout->chroma_location <= AVCHROMA_LOC_UNSPECIFIED ||
            layout->chroma_location >= AVCHROMA_LOC_NB);
}

/** One tag says nothing without the other, so then both are centred, as in the scale filter. */
static enum AVChromaLocation siting(const QualityLayout *layout, const QualityLayout *other)
{
    return lacks_siting(layout) || lacks_siting(other) ? AVCHROMA_LOC_CENTER
                                                       : layout->chroma_location;
}

/** position runs from 0, on the first luma sample covered, to 256, on the last. */
static Grid make_grid(int luma_size, int size, int log2_pitch, int position)
{
    const int half_luma_samples = 1 + position / 128 * ((1 << log2_pitch) - 1);

    return (Grid){ luma_size, size, log2_pitch, half_luma_samples * 4 >> log2_pitch };
}

static void locate(Grid *columns, Grid *rows, const QualityLayout *layout,
                   const QualityLayout *other, int plane)
{
    const QualityPlaneLayout *luma = &layout->planes[0], *own = &layout->planes[plane];
    int x = 0, y = 0;

    av_chroma_location_enum_to_pos(&x, &y, siting(layout, other));
    *columns = make_grid(luma->width, own->width, plane ? layout->log2_chroma_w : 0, x);
    *rows    = make_grid(luma->height, own->height, plane ? layout->log2_chroma_h : 0, y);
}

static int same_shape(Grid a, Grid b)
{
    return a.luma_size == b.luma_size && a.log2_pitch == b.log2_pitch;
}

static ResampleDeepening design_deepening(const QualityLayout *source, int plane, int depth)
{
    ResampleDeepening deepening = { .shift = depth - source->depth };

    if (source->full_range) {
        deepening.stretch = (int)av_rescale((1 << deepening.shift) - 1, ONE >> deepening.shift,
                                            (1 << source->depth) - 1);
        deepening.centre  = plane ? 1 << (source->depth - 1) : 0;
    }
    return deepening;
}

av_cold int ff_quality_resampler_alloc(QualityResampler **resampler, const QualityLayout *source,
                                       const QualityLayout *target, int plane, int depth,
                                       enum QualityScaler scaler)
{
    Grid columns, rows, target_columns, target_rows;
    QualityResampler *r;
    int ret;

    *resampler = NULL;
    locate(&columns, &rows, source, target, plane);
    locate(&target_columns, &target_rows, target, source, plane);
    if (same_shape(columns, target_columns) && same_shape(rows, target_rows)) {
        if (source->depth == depth)
            return 0;
        /* Encoders change the siting tag without moving samples. */
        columns = target_columns;
        rows    = target_rows;
    }

    r = av_mallocz(sizeof(*r));
    if (!r)
        return AVERROR(ENOMEM);
    r->deepening = design_deepening(source, plane, depth);

    ret = design_axis(&r->vertical, rows, target_rows, &curves[scaler], RESAMPLE_VERTICAL_BITS);
    if (ret >= 0)
        ret = design_axis(&r->horizontal, columns, target_columns, &curves[scaler],
                          RESAMPLE_HORIZONTAL_BITS);
    if (ret < 0)
        ff_quality_resampler_free(&r);
    *resampler = r;
    return ret;
}

av_cold void ff_quality_resampler_free(QualityResampler **resampler)
{
    QualityResampler *r = *resampler;

    if (!r)
        return;
    av_free(r->vertical.first);
    av_free(r->vertical.weights);
    av_free(r->horizontal.first);
    av_free(r->horizontal.weights);
    av_freep(resampler);
}
