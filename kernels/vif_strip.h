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
 * VIF's filter for any GPU, as a walk down a strip.
 *
 * The filters of products need 48 bits: 32-bit integers give the low ones and floats the high
 * ones, which also shares the work between the GPU's integer and float multipliers.
 */

#ifndef AVFILTER_QUALITY_KERNELS_VIF_STRIP_H
#define AVFILTER_QUALITY_KERNELS_VIF_STRIP_H

#define RADIUS VIF_RADIUS(SCALE)
#define WINDOW (QUALITY_STEP + 2 * RADIUS)
#define PITCH  (THREADS + SHARED_PADDING)

/* The planes in shared memory, by their first row. */
#define SQUARES_X  0
#define SQUARES_Y  (1 * QUALITY_STEP)
#define PRODUCTS   (2 * QUALITY_STEP)
#define MEANS      (SHARED_IS_SCARCE != 0 ? 0 : 3 * QUALITY_STEP)
#define NEXT_SCALE (MEANS + QUALITY_STEP)
#define ROWS       (SHARED_IS_SCARCE != 0 ? 3 * QUALITY_STEP : NEXT_SCALE + QUALITY_STEP / 2)

SHARED uint32_t columns[ROWS * PITCH];

#define Moment uint32_t

Q_STRUCT(Halves)
{
    uint32_t high;
    uint32_t low;
};

/** The weighted sum around v[centre], modulo 2^32. */
Q_FUNCTION uint32_t weigh(const uint32_t v[WINDOW], int centre, int scale, int shift)
{
    uint32_t sum = vif_taps[scale][0] * (v[centre] >> shift);

    Q_UNROLL
    for (int k = 1; k <= RADIUS; k++)
        if (k <= VIF_RADIUS(scale))
            sum += vif_taps[scale][k] * ((v[centre - k] >> shift) + (v[centre + k] >> shift));
    return sum;
}

Q_FUNCTION Halves weigh_halves(const uint32_t v[WINDOW], int centre, int scale)
{
    Halves sums;

    sums.high = weigh(v, centre, scale, 16);
    sums.low  = weigh(v, centre, scale, 0) - (sums.high << 16);
    return sums;
}

/** The weighted mean around v[centre], exactly rounded. */
Q_FUNCTION uint32_t weigh_wide(const uint32_t v[WINDOW], int centre)
{
    float mean = Q_CAST(float, v[centre]) * (Q_CAST(float, vif_taps[SCALE][0]) / 65536.0f);
    uint32_t estimate;

    Q_UNROLL
    for (int k = 1; k <= RADIUS; k++)
        mean = Q_ROUGH_FMA(Q_CAST(float, v[centre - k]) + Q_CAST(float, v[centre + k]),
                           Q_CAST(float, vif_taps[SCALE][k]) / 65536.0f, mean);

    /* However the floats round, the estimate is within 2^14, so the remainder fits an int. */
    estimate = Q_CAST(uint32_t, mean);
    return estimate +
           Q_CAST(uint32_t,
                  Q_CAST(int, weigh(v, centre, SCALE, 0) + 0x8000u - (estimate << 16)) >> 16);
}

Q_FUNCTION Pair round_each(Halves sums, int bits)
{
    return Q_ROUND_SHIFT(sums.high, bits) << 16 | Q_ROUND_SHIFT(sums.low, bits);
}

#if DEPTH == 8
#define WEIGH_PRODUCTS(v, centre) weigh(v, centre, SCALE, 0)
#else
#define WEIGH_PRODUCTS(v, centre) weigh_wide(v, centre)
#endif

Q_FUNCTION void filter_products(const Pair window[WINDOW], int plane)
{
    uint32_t products[WINDOW];

    Q_UNROLL
    for (int i = 0; i < WINDOW; i++) {
        const uint32_t x = window[i] >> 16;
        const uint32_t y = window[i] & 0xffffu;

        products[i] = (plane == SQUARES_Y ? y : x) * (plane == SQUARES_X ? x : y);
    }
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++)
        columns[(plane + i) * PITCH + THREAD] = WEIGH_PRODUCTS(products, RADIUS + i);
}

Q_FUNCTION void filter_samples(const Pair window[WINDOW])
{
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++)
        columns[(MEANS + i) * PITCH + THREAD] =
            round_each(weigh_halves(window, RADIUS + i, SCALE), DEPTH);
#if HAS_NEXT_SCALE
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP / 2; i++)
        columns[(NEXT_SCALE + i) * PITCH + THREAD] =
            round_each(weigh_halves(window, RADIUS + 2 * i, SCALE + 1), DEPTH);
#endif
}

Q_FUNCTION void read_row(int row, int column, Q_INOUT uint32_t words[WINDOW])
{
    Q_UNROLL
    for (int i = 0; i < WINDOW; i++)
        words[i] = columns[row * PITCH + column + i];
}

Q_FUNCTION void filter_row(int row, int column, Q_INOUT uint32_t means[QUALITY_STEP])
{
    uint32_t words[WINDOW];

    read_row(row, column, words);
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++)
        means[i] = weigh_wide(words, RADIUS + i);
}

Q_FUNCTION Totals add_pixels(PASS_PARAMETER Totals totals, const uint32_t xx[QUALITY_STEP],
                             const uint32_t yy[QUALITY_STEP], const uint32_t xy[QUALITY_STEP],
                             int row, int column, int x, int y)
{
    uint32_t pairs[WINDOW], means[TERMS][QUALITY_STEP];

    read_row(MEANS + row, column, pairs);
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        const Halves sums = weigh_halves(pairs, RADIUS + i, SCALE);

        means[TERM_X][i]  = sums.high;
        means[TERM_Y][i]  = sums.low;
        means[TERM_XX][i] = xx[i];
        means[TERM_YY][i] = yy[i];
        means[TERM_XY][i] = xy[i];
    }
    if (x + QUALITY_STEP > grid.width) {
        Q_UNROLL
        for (int i = 1; i < QUALITY_STEP; i++)
            clear_pixel_if(means, i, x + i >= grid.width);
    }
    return add_means(PASS totals, means);
}

#if HAS_NEXT_SCALE
Q_FUNCTION void store_next_scale(PASS_PARAMETER int row, int column, int x, int y)
{
    uint32_t words[WINDOW];

    Q_UNROLL
    for (int i = RADIUS / 2; i <= RADIUS + 2 + RADIUS / 2; i++)
        words[i] = columns[(NEXT_SCALE + row) * PITCH + column + i];
    Q_UNROLL
    for (int i = 0; i < 2; i++)
        store_pair(PASS x + i, y, round_each(weigh_halves(words, RADIUS + 2 * i, SCALE + 1), 16));
}
#endif

#include "libavfilter/quality/kernels/strip.h"

#endif /* AVFILTER_QUALITY_KERNELS_VIF_STRIP_H */
