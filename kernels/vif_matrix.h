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
 * VIF's filter for tensor cores.
 *
 * Filtering 32 inputs to 16 outputs is a product with a matrix of taps. Split into bytes, taps and
 * inputs multiply exactly. A warp walks along a band of 16 rows, a square tile at a time: it
 * filters 16 new columns vertically, and then those and the last ones horizontally. What a thread
 * gets from the first product is what it must give to the second, so the threads exchange nothing.
 */

#ifndef AVFILTER_QUALITY_KERNELS_VIF_MATRIX_H
#define AVFILTER_QUALITY_KERNELS_VIF_MATRIX_H

#define TILE   QUALITY_BAND_ROWS
#define MARGIN (TILE / 2)

/* The bytes of a term before the vertical pass, and after it. */
#define INPUT_SIZE(term)  (COLUMN_SIZE(term) * DEPTH / 16)
#define COLUMN_SIZE(term) ((term) <= TERM_Y ? 2 : 4)

/** Four values, with byte j of each in of[j]. */
Q_STRUCT(Bytes)
{
    uint32_t of[4];
};

/** The low and the high bytes of a filter's matrix. */
Q_STRUCT(Taps)
{
    Matrix low;
    Matrix high;
};

/** Two sets of 32 x 8 inputs of a filter, with byte j of a set in of[2 * j + set]. */
Q_STRUCT(Inputs)
{
    Operand of[8];
};

/** Two columns, in four rows of the upper half of a tile's inputs and four of the lower. */
Q_STRUCT(Samples)
{
    int x[2][8]; ///< past the first scale, whole pairs
    int y[2][8];
};

/** Four vertically filtered columns, in a row of each half of the tile and of the next scale. */
Q_STRUCT(Columns)
{
    Bytes upper[TERMS];
    Bytes lower[TERMS];
    Bytes next_scale[2];
};

Q_FUNCTION Bytes split(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t low_ac  = zip_even(a, c, 16);
    const uint32_t low_bd  = zip_even(b, d, 16);
    const uint32_t high_ac = zip_odd(a, c, 16);
    const uint32_t high_bd = zip_odd(b, d, 16);
    Bytes bytes;

    bytes.of[0] = zip_even(low_ac, low_bd, 8);
    bytes.of[1] = zip_odd(low_ac, low_bd, 8);
    bytes.of[2] = zip_even(high_ac, high_bd, 8);
    bytes.of[3] = zip_odd(high_ac, high_bd, 8);
    return bytes;
}

/** Makes two sets of inputs, a and b, from the halves of each. The values have size bytes. */
Q_FUNCTION Inputs join(Bytes first_a, Bytes second_a, Bytes first_b, Bytes second_b, int size)
{
    uint32_t first[8], second[8];
    Inputs inputs;

    Q_UNROLL
    for (int n = 0; n < 8; n++) {
        first[n]  = n % 2 == 0 ? first_a.of[n / 2] : first_b.of[n / 2];
        second[n] = n % 2 == 0 ? second_a.of[n / 2] : second_b.of[n / 2];
    }
    make_operands(inputs.of, first, second, 2 * size);
    return inputs;
}

/** Gives four outputs of each set, with the lowest dropped bytes of the sums rounded away. */
Q_FUNCTION void weigh(Taps taps, Inputs inputs, int size, int dropped, Q_INOUT uint32_t outputs[8])
{
    Q_UNROLL
    for (int set = 0; set < 2; set++) {
        uint32_t whole[4]    = { 0u, 0u, 0u, 0u };
        uint32_t fraction[4] = { 0u, 0u, 0u, 0u };

        Q_UNROLL
        for (int j = 4; j >= 0; j--) {
            const uint32_t rounding = j == dropped - 1 ? 128u : 0u;
            uint32_t sums[4]        = { rounding, rounding, rounding, rounding };

            if (j < size)
                multiply_matrix(sums, taps.low, inputs.of[2 * (j & 3) + set]);
            if (j > 0 && j <= size)
                multiply_matrix(sums, taps.high, inputs.of[2 * ((j - 1) & 3) + set]);
            Q_UNROLL
            for (int i = 0; i < 4; i++) {
                if (j >= dropped)
                    whole[i] = whole[i] * 256u + sums[i];
                else
                    fraction[i] = fraction[i] * 256u + sums[i];
            }
        }
        Q_UNROLL
        for (int i = 0; i < 4; i++)
            outputs[4 * set + i] = whole[i] + (fraction[i] >> 8 * dropped);
    }
}

Q_FUNCTION Taps load_taps(PASS_PARAMETER int filter_index)
{
    const int first = VIF_FIRST_MATRIX + (args.scale * 2 + filter_index) * 2 * VIF_MATRIX_WORDS;
    Taps taps;

    load_matrix(taps.low, first);
    load_matrix(taps.high, first + VIF_MATRIX_WORDS);
    return taps;
}

/** Loads from the 16 columns and 32 rows that start at (left, top). */
Q_FUNCTION Samples load_samples(PASS_PARAMETER int left, int top)
{
    const int x = left + 2 * MATRIX_ROW;
    /* The last term is 0. It stops compilers from holding the address of each row in registers. */
    const int y = top + 4 * MATRIX_PLACE + Q_MIN(left + MARGIN, 0);
    Samples samples;

#if SCALE == 0
    if (Q_MIN(left, top) >= 0 && left + TILE <= grid.width && top + 2 * TILE <= grid.height) {
        Q_UNROLL
        for (int j = 0; j < 2; j++) {
            load_block(REFERENCE, x, y + j * TILE, 2, 4, samples.x[j]);
            load_block(DISTORTED, x, y + j * TILE, 2, 4, samples.y[j]);
        }
        return samples;
    }
#endif
    Q_UNROLL
    for (int i = 0; i < 16; i++) {
        const int column = MIRROR(x + i % 2, grid.width);
        const int row    = MIRROR(y + i / 8 * TILE + i % 8 / 2, grid.height);
#if SCALE == 0
        samples.x[i / 8][i % 8] = Q_CAST(int, load_sample(REFERENCE, column, row));
        samples.y[i / 8][i % 8] = Q_CAST(int, load_sample(DISTORTED, column, row));
#else
        samples.x[i / 8][i % 8] = Q_CAST(int, load_pair(PASS column, row));
#endif
    }
    return samples;
}

/** A term in four rows of one column. */
Q_FUNCTION Bytes term_of(PASS_PARAMETER Samples samples, int term, int column, int j)
{
    uint32_t v[4];

    Q_UNROLL
    for (int i = 0; i < 4; i++) {
#if SCALE == 0
        const uint32_t x = widen(Q_CAST(uint32_t, samples.x[j][2 * i + column]));
        const uint32_t y = widen(Q_CAST(uint32_t, samples.y[j][2 * i + column]));
#else
        const uint32_t x = Q_CAST(uint32_t, samples.x[j][2 * i + column]) >> 16;
        const uint32_t y = Q_CAST(uint32_t, samples.x[j][2 * i + column]) & 0xffffu;
#endif

        v[i] = (term == TERM_Y || term == TERM_YY ? y : x) *
               (term <= TERM_Y ? 1u : (term == TERM_XX ? x : y));
    }
    return split(v[0], v[1], v[2], v[3]);
}

Q_FUNCTION Columns filter_columns(PASS_PARAMETER Samples samples, Taps taps, Taps next_taps)
{
    Columns columns;

    Q_UNROLL
    for (int term = 0; term < TERMS; term++) {
        const int size = INPUT_SIZE(term);
        const Inputs inputs =
            join(term_of(PASS samples, term, 0, 0), term_of(PASS samples, term, 0, 1),
                 term_of(PASS samples, term, 1, 0), term_of(PASS samples, term, 1, 1), size);
        uint32_t v[8];

        weigh(taps, inputs, size, size + 2 - COLUMN_SIZE(term), v);
        columns.upper[term] = split(v[0], v[4], v[1], v[5]);
        columns.lower[term] = split(v[2], v[6], v[3], v[7]);
        if (term <= TERM_Y) {
            weigh(next_taps, inputs, size, size, v);
            columns.next_scale[term & 1] = split(v[0], v[4], v[1], v[5]);
        }
    }
    return columns;
}

/** Makes the next scale's samples for the tile at (left, top). */
Q_FUNCTION void store_next_scale(PASS_PARAMETER Taps taps, Columns first, Columns second, int left,
                                 int top)
{
    const Inputs inputs = join(first.next_scale[TERM_X], second.next_scale[TERM_X],
                               first.next_scale[TERM_Y], second.next_scale[TERM_Y], 2);
    uint32_t v[8];

    weigh(taps, inputs, 2, 2, v);
    Q_UNROLL
    for (int i = 0; i < 2; i++)
        if (SCALE == 0 || args.scale < VIF_SCALES - 1)
            store_pair(PASS(left >> 1) + MATRIX_ROW, (top >> 1) + 2 * MATRIX_PLACE + i,
                       v[i] << 16 | v[4 + i]);
}

/** Gives a thread the means of eight pixels of the tile at (left, top). */
Q_FUNCTION void filter_rows(PASS_PARAMETER Taps taps, Columns first, Columns second, int left,
                            int top, Q_INOUT uint32_t means[TERMS][QUALITY_STEP])
{
    Q_UNROLL
    for (int term = 0; term < TERMS; term++) {
        const int size      = COLUMN_SIZE(term);
        const Inputs inputs = join(first.upper[term], second.upper[term], first.lower[term],
                                   second.lower[term], size);

        weigh(taps, inputs, size, size - 2, means[term]);
    }
    if (left + TILE > grid.width || top + TILE > grid.height) {
        const int x = left + MATRIX_ROW;
        const int y = top + 2 * MATRIX_PLACE;

        Q_UNROLL
        for (int i = 0; i < QUALITY_STEP; i++)
            clear_pixel_if(means, i,
                           Q_MAX(x + i / 2 % 2 * MARGIN - grid.width,
                                 y + i / 4 * MARGIN + i % 2 - grid.height) >= 0);
    }
}

KERNEL
{
    const int left       = GROUP_X * grid.rows;
    const int right      = Q_MIN(left + grid.rows, grid.width);
    const int top        = (GROUP_Y * THREADS + THREAD) / QUALITY_WARP * TILE;
    const Taps taps      = load_taps(PASS 0);
    const Taps next_taps = load_taps(PASS 1);
    Samples samples      = load_samples(PASS left - MARGIN, top - MARGIN);
    Columns last         = filter_columns(PASS samples, taps, next_taps);
    Totals totals        = no_totals();

    cache_table();
    for (int x = left; x < right; x += TILE) {
        uint32_t means[TERMS][QUALITY_STEP];
        Columns columns;

        samples = load_samples(PASS x + MARGIN, top - MARGIN);
        columns = filter_columns(PASS samples, taps, next_taps);
        filter_rows(PASS taps, last, columns, x, top, means);
        store_next_scale(PASS next_taps, last, columns, x, top);
        totals = add_means(PASS totals, means);
        last   = columns;
    }
    add_totals(PASS totals);
}

#endif /* AVFILTER_QUALITY_KERNELS_VIF_MATRIX_H */
