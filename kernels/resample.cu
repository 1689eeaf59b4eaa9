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
 * Resamples a band of QUALITY_STEP rows of a plane, each thread first filtering
 * source columns for the whole band and then making one output column of it.
 *
 * The vertical table has, for each band, a quad that starts with the band's first
 * source row, and then a quad for each source row of the span: its weights in the
 * upper four output rows in the low halves, and in the lower four in the high ones.
 * The horizontal table has a row with each output column's first source, and then
 * a row of weights for each tap.
 */

#ifdef VARIANT_u16
#define SAMPLE_SIZE 2
#else
#define SAMPLE_SIZE 1
#endif

#ifdef VARIANT_u8
#define STORED_SIZE 1
#else
#define STORED_SIZE 2
#endif

#define INTERLEAVED
#define ARGS            ResampleArgs
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/metrics/resample_math.h"

#include "libavfilter/quality/kernels/device.h"

#define DEPTH (STORED_SIZE == 1 ? 8 : args.depth)

/* Loads bound this kernel, so it moves the band's rows four at a time. */
SHARED Quad upper_rows[RESAMPLE_GROUP_SPAN];
SHARED Quad lower_rows[RESAMPLE_GROUP_SPAN];

Q_FUNCTION int table_entry(PASS_PARAMETER int position)
{
    return Q_CAST(int, load_table(position));
}

Q_FUNCTION Quad add_weighted(Quad sums, Quad v, int factor)
{
    const Quad result = { sums.x + v.x * factor, sums.y + v.y * factor, sums.z + v.z * factor,
                          sums.w + v.w * factor };

    return result;
}

/** The high halves of the words once they are shifted up. */
Q_FUNCTION Quad signed_halves(Quad v, int shift)
{
    const Quad result = { (v.x << shift) >> 16, (v.y << shift) >> 16, (v.z << shift) >> 16,
                          (v.w << shift) >> 16 };

    return result;
}

Q_FUNCTION Quad round_vertical(Quad sums, int depth)
{
    const Quad result = { resample_round_vertical(sums.x, depth),
                          resample_round_vertical(sums.y, depth),
                          resample_round_vertical(sums.z, depth),
                          resample_round_vertical(sums.w, depth) };

    return result;
}

Q_FUNCTION void filter_column(PASS_PARAMETER int x, int column)
{
    const int band = GROUP_Y * (1 + args.vertical_span) * 4;
    const int top  = table_entry(PASS band);
    Quad upper = { 0, 0, 0, 0 }, lower = { 0, 0, 0, 0 };

    for (int k = 0; k < args.vertical_span; k++) {
        const int stored   = Q_CAST(int, load_sample(0, x, top + k));
        const int v        = STORED_SIZE == 1 ? stored : resample_deepen(stored, args.deepening);
        const Quad weights = load_table_quad(band + (1 + k) * 4);

        upper = add_weighted(upper, signed_halves(weights, 16), v);
        lower = add_weighted(lower, signed_halves(weights, 0), v);
    }
    upper_rows[column] = round_vertical(upper, DEPTH);
    lower_rows[column] = round_vertical(lower, DEPTH);
}

Q_FUNCTION void store_rows(PASS_PARAMETER int x, int y, Quad quad)
{
    const int sums[4] = { quad.x, quad.y, quad.z, quad.w };

    Q_UNROLL
    for (int i = 0; i < 4; i++)
        if (y + i < grid.height)
            store_sample(x, y + i, Q_CAST(uint32_t, resample_round_horizontal(sums[i], DEPTH)));
}

Q_FUNCTION void filter_rows(PASS_PARAMETER int x, int column)
{
    Quad upper = { 0, 0, 0, 0 }, lower = { 0, 0, 0, 0 };

    for (int k = 0; k < args.horizontal_taps; k++) {
        const int weight = table_entry(PASS args.horizontal_table + (1 + k) * grid.width + x);

        upper = add_weighted(upper, upper_rows[column + k], weight);
        lower = add_weighted(lower, lower_rows[column + k], weight);
    }
    store_rows(PASS x, GROUP_Y * QUALITY_STEP, upper);
    store_rows(PASS x, GROUP_Y * QUALITY_STEP + 4, lower);
}

KERNEL
{
    const int left  = GROUP_X * args.group_width;
    const int last  = Q_MIN(left + args.group_width, grid.width) - 1;
    const int x     = left + THREAD;
    const int first = table_entry(PASS args.horizontal_table + left);
    const int span  = table_entry(PASS args.horizontal_table + last) + args.horizontal_taps - first;

    for (int column = THREAD; column < span; column += THREADS)
        filter_column(PASS first + column, column);
    sync_group();
    if (x <= last)
        filter_rows(PASS x, table_entry(PASS args.horizontal_table + x) - first);
}
