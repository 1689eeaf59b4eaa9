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
 * CAMBI's scale 0: picks and undithers the working picture, marks its textured areas, and
 * applies the mode filter.
 *
 * A thread takes a column of the tile and of its margins. A word holds two levels that are HALF
 * rows apart, so that one operation serves both, and the flat pixels of a column are the bits
 * of one word.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#define DEPTH       8
#else
#define SAMPLE_SIZE 2
#define DEPTH       args.depth
#endif

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8
#define ARGS            CambiMaskArgs

#include "libavfilter/quality/metrics/cambi_math.h"

#include "libavfilter/quality/kernels/device.h"

#define HALF        16
#define WORDS       (HALF + 2)
#define LEFT_MARGIN 4
#define BOTH(v)     (0x10001u * (v))

SHARED uint32_t levels[WORDS * GROUP_SIZE];
SHARED uint32_t flat_rows[GROUP_SIZE];

/** Repeats the edges, which makes a missing neighbour equal. */
Q_FUNCTION void load_column(PASS_PARAMETER int x, int top, bool picks)
{
    const int inside = Q_MIN(Q_MAX(x, 0), grid.width - 1);
    const int column = picks ? Q_CAST(int, load_table(inside)) : inside;
    uint32_t samples[HALF + WORDS];

    Q_UNROLL
    for (int i = 0; i < HALF + WORDS; i++) {
        const int y   = Q_MIN(Q_MAX(top + i, 0), grid.height - 1);
        const int row = picks ? Q_CAST(int, load_table(grid.width + y)) : y;

        samples[i] = load_sample(0, column, row);
    }
    Q_UNROLL
    for (int i = 0; i < WORDS; i++)
        levels[i * THREADS + THREAD] =
            Q_CAST(uint32_t, cambi_ten_bits(Q_CAST(int, samples[i]), DEPTH) |
                                 cambi_ten_bits(Q_CAST(int, samples[HALF + i]), DEPTH) << 16);
}

/** Words i of the working picture, so many columns to the right of the thread's. */
Q_FUNCTION uint32_t working_levels(int i, int right, bool undither)
{
    const int at = i * THREADS + Q_MIN(THREAD, THREADS - 3) + right;

    if (!undither)
        return levels[at];
    return ((levels[at] + levels[at + 1]) + (levels[at + THREADS] + levels[at + THREADS + 1])) >>
               2 &
           BOTH(CAMBI_LEVEL_BITS);
}

/** Bit i is set if row i equals its right and lower neighbours. */
Q_FUNCTION uint32_t find_flat_rows(Q_INOUT uint32_t column[HALF + 1], bool undither)
{
    uint32_t uneven = 0u;

    Q_UNROLL
    for (int i = 0; i <= HALF; i++)
        column[i] = working_levels(i, 0, undither);
    Q_UNROLL
    for (int i = 0; i < HALF; i++) {
        const uint32_t changes =
            (column[i] ^ working_levels(i, 1, undither)) | (column[i] ^ column[i + 1]);

        uneven |= (changes + BOTH(0x7fffu)) >> (15 - i) & BOTH(1u) << i;
    }
    return ~uneven;
}

Q_FUNCTION uint32_t rows_inside(PASS_PARAMETER int x, int top)
{
    const uint32_t rows = ~0u << Q_MAX(-top, 0) & ~0u >> Q_MAX(top + 32 - grid.height, 0);

    return x >= 0 && x < grid.width ? rows : 0u;
}

Q_FUNCTION uint32_t carry_of(uint32_t a, uint32_t b, uint32_t c)
{
    return (a & b) | (c & (a | b));
}

/** Adds the seven columns around one, all rows at once; word n gets bit n of the sums. */
Q_FUNCTION void add_flat_columns(int column, Q_INOUT uint32_t sums[3])
{
    uint32_t bits[2 * CAMBI_MASK_RADIUS + 1], twos[3];

    Q_UNROLL
    for (int i = 0; i <= 2 * CAMBI_MASK_RADIUS; i++)
        bits[i] = flat_rows[column - CAMBI_MASK_RADIUS + i];
    sums[0] = bits[0];
    Q_UNROLL
    for (int i = 0; i < 3; i++) {
        twos[i]  = carry_of(sums[0], bits[2 * i + 1], bits[2 * i + 2]);
        sums[0] ^= bits[2 * i + 1] ^ bits[2 * i + 2];
    }
    sums[1] = twos[0] ^ twos[1] ^ twos[2];
    sums[2] = carry_of(twos[0], twos[1], twos[2]);
}

Q_FUNCTION int level_at(int column, int row)
{
    return Q_CAST(int, levels[(row & (HALF - 1)) * THREADS + column] >> (row & HALF) & 0xffffu);
}

/** Stores every step-th row and column. With a step of 2, two threads share a column. */
Q_FUNCTION void store_pixels(PASS_PARAMETER int step)
{
    const int count  = (CAMBI_MASK_ROWS + step * step - 1) / (step * step);
    const int across = THREAD % (THREADS / step) * step;
    const int down   = step == 1 ? 0 : THREAD / (THREADS / step) * count * step;
    const int x      = GROUP_X * CAMBI_MASK_COLUMNS + across;
    const int top    = GROUP_Y * CAMBI_MASK_ROWS + down;
    const int bottom = Q_MIN((GROUP_Y + 1) * CAMBI_MASK_ROWS, grid.height);
    const int column = LEFT_MARGIN + across;
    const int left   = x > 0 ? column - step : column;
    const int right  = x + step < grid.width ? column + step : column;
    const int pitch  = (grid.width + step - 1) / step;
    const int first  = (top >> (step - 1)) * pitch + (x >> (step - 1));
    int above = 0, centre = 0;
    uint32_t sums[3];

    if (across >= CAMBI_MASK_COLUMNS || x >= grid.width)
        return;
    add_flat_columns(column, sums);

    Q_UNROLL
    for (int i = -2; i < count; i++) {
        const int y     = top + i * step;
        const int row   = CAMBI_MASK_RADIUS + down + i * step;
        const int below = cambi_row_mode(level_at(left, row + step), level_at(column, row + step),
                                         level_at(right, row + step));

        if (i >= 0 && y < bottom) {
            const uint32_t box = 0x7fu << (row - CAMBI_MASK_RADIUS);
            const int nb_flat  = Q_POPCOUNT(sums[0] & box) + 2 * Q_POPCOUNT(sums[1] & box) +
                                 4 * Q_POPCOUNT(sums[2] & box);
            const int pixel    = cambi_mark(level_at(column, row), nb_flat, args.threshold);
            const bool edge    = y == 0 || y + step >= grid.height;

            store_target16(0, first + i * pitch,
                           edge ? pixel : cambi_mode(pixel, above, centre, below));
        }
        above  = centre;
        centre = below;
    }
}

KERNEL
{
    const int x   = GROUP_X * CAMBI_MASK_COLUMNS - LEFT_MARGIN + THREAD;
    const int top = GROUP_Y * CAMBI_MASK_ROWS - CAMBI_MASK_RADIUS;
    uint32_t column[HALF + 1];
    uint32_t rows;

    if (args.picks != 0)
        load_column(PASS x, top, true);
    else
        load_column(PASS x, top, false);
    sync_group();

    if (args.undither != 0)
        rows = find_flat_rows(column, true);
    else
        rows = find_flat_rows(column, false);
    flat_rows[THREAD] = rows & rows_inside(PASS x, top);
    sync_group();

    Q_UNROLL
    for (int i = 0; i < HALF; i++)
        levels[i * THREADS + THREAD] = column[i];
    sync_group();

    if (args.halve != 0)
        store_pixels(PASS 2);
    else
        store_pixels(PASS 1);
}
