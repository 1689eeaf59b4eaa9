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
 * One scale of VIF, and the pictures of the next.
 *
 * A word holds a 16-bit sample of each picture, the reference above the distorted one, in the
 * scratch memory too. The filter, which comes last, hands its results to add_means() and
 * store_pair(). That for tensor cores takes its taps from the table, so one variant serves all
 * scales past the first.
 */

#if defined(VARIANT_u8) || defined(VARIANT_matrix_u8)
#define SCALE       0
#define SAMPLE_SIZE 1
#elif defined(VARIANT_u16) || defined(VARIANT_matrix_u16)
#define SCALE       0
#define SAMPLE_SIZE 2
#elif defined(VARIANT_scale1) || defined(VARIANT_matrix_reduced)
#define SCALE 1
#elif defined(VARIANT_scale2)
#define SCALE 2
#else
#define SCALE 3
#endif

#define ARGS VifArgs
#if defined(VARIANT_matrix_u8) || defined(VARIANT_matrix_u16) || defined(VARIANT_matrix_reduced)
#define MATRICES
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 3
#define CACHED_BYTES    (2 * VIF_LOG_TABLE_SIZE)
#else
#define GROUP_SIZE      QUALITY_WIDE_GROUP
#define RESIDENT_GROUPS (SCALE == 0 ? 2 : 3)
#endif

#include "libavfilter/quality/metrics/vif_math.h"

#include "libavfilter/quality/kernels/device.h"

#define MIRROR         quality_mirror_skip_edge
#define HAS_NEXT_SCALE (SCALE < VIF_SCALES - 1)
#define Pair           uint32_t

/* Deep samples are shifted up to 16 bits, which changes none of the roundings. */
#if defined(VARIANT_u8) || defined(VARIANT_matrix_u8)
#define DEPTH    8
#define widen(v) (v)
#else
#define DEPTH    16
#define widen(v) ((v) << (16 - args.depth))
#endif

/* What is filtered: the samples and their products. */
#define TERM_X  0
#define TERM_Y  1
#define TERM_XX 2
#define TERM_YY 3
#define TERM_XY 4
#define TERMS   5

Q_STRUCT(Totals)
{
    int numerators[VIF_MAX_LIMITS];
    int denominator;
    uint32_t detailed;
    int64_t flat_variance;
};

#if SCALE > 0 || !defined(MATRICES)
Q_FUNCTION Pair load_pair(PASS_PARAMETER int x, int y)
{
#if SCALE == 0
    return widen(load_sample(REFERENCE, x, y) << 16 | load_sample(DISTORTED, x, y));
#else
    return load_source(0, y * grid.width + x);
#endif
}
#endif

#if HAS_NEXT_SCALE
/** Stores samples of the next scale, if they lie within it. */
Q_FUNCTION void store_pair(PASS_PARAMETER int x, int y, Pair pair)
{
    const int width = grid.width >> 1;

    if (x < width && y < grid.height >> 1)
        store_target(0, y * width + x, pair);
}
#endif

Q_FUNCTION int log_of(PASS_PARAMETER uint32_t v)
{
    return vif_log(v, load_cached16(vif_log_offset(v)));
}

/** Makes pixel i add nothing. */
Q_FUNCTION void clear_pixel_if(Q_INOUT uint32_t means[TERMS][QUALITY_STEP], int i, bool outside)
{
    Q_UNROLL
    for (int term = 0; term < TERMS; term++)
        means[term][i] = outside ? 0u : means[term][i];
}

Q_FUNCTION Totals add_means(PASS_PARAMETER Totals totals,
                            Q_INOUT uint32_t means[TERMS][QUALITY_STEP])
{
    VifPixel pixels[QUALITY_STEP];
    int noise = 0;

    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        pixels[i] = vif_pixel(means[TERM_X][i], means[TERM_Y][i], means[TERM_XX][i],
                              means[TERM_YY][i], means[TERM_XY][i]);

        noise              += log_of(PASS pixels[i].noise);
        totals.denominator += log_of(PASS vif_sent(pixels[i]));
        totals.detailed    += pixels[i].detailed;
    }
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i += 2)
        totals.flat_variance +=
            Q_CAST(int64_t, pixels[i].flat_variance + pixels[i + 1].flat_variance);
    Q_UNROLL
    for (int k = 0; k < VIF_MAX_LIMITS; k++) {
        if (k == 0 || k < args.nb_limits) {
            totals.numerators[k] -= noise;
            Q_UNROLL
            for (int i = 0; i < QUALITY_STEP; i++)
                totals.numerators[k] += log_of(PASS vif_received(pixels[i], args.limits[k]));
        }
    }
    return totals;
}

Q_FUNCTION Totals no_totals()
{
    const Totals totals = { { 0, 0 }, 0, 0u, 0 };

    return totals;
}

Q_FUNCTION void add_totals(PASS_PARAMETER Totals totals)
{
    Q_UNROLL
    for (int k = 0; k < VIF_MAX_LIMITS; k++) {
        const int first = k * VIF_NB_RESULTS;

        if (k == 0 || k < args.nb_limits) {
            add_to_sum(first + VIF_SUM_NUMERATOR, Q_CAST(int64_t, totals.numerators[k]));
            add_to_sum(first + VIF_SUM_DENOMINATOR, Q_CAST(int64_t, totals.denominator));
            add_to_sum(first + VIF_SUM_FLAT_VARIANCE, totals.flat_variance);
            add_to_sum(first + VIF_SUM_DETAILED, Q_CAST(int64_t, totals.detailed));
        }
    }
}

#ifdef MATRICES
#include "libavfilter/quality/kernels/vif_matrix.h"
#else
#include "libavfilter/quality/kernels/vif_strip.h"
#endif
