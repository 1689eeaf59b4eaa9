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
 * The sum of the magnitudes of two frames' filtered difference. Each thread slides a window down
 * one column and filters it into shared memory; then each takes QUALITY_STEP pixels of a row.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#define DEPTH       8
#else
#define SAMPLE_SIZE 2
#define DEPTH       args.depth
#endif

#define ARGS            MotionArgs
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/metrics/motion_math.h"

#include "libavfilter/quality/kernels/device.h"

#define WINDOW (QUALITY_STEP + 2 * MOTION_RADIUS)
#define PITCH  (QUALITY_GROUP + SHARED_PADDING)

#define FILTER(v, i, bits) motion_filter(v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], bits)

SHARED int columns[QUALITY_STEP * PITCH];

/** The earlier frame is the first image. */
Q_FUNCTION int load_difference(PASS_PARAMETER int x, int y)
{
    return Q_CAST(int, load_sample(0, x, y) - load_sample(1, x, y));
}

/** The sum for up to QUALITY_STEP pixels of a row of shared memory. */
Q_FUNCTION int add_row(int row, int column, int count)
{
    int v[WINDOW];
    int sum = 0;

    Q_UNROLL
    for (int i = 0; i < WINDOW; i++)
        v[i] = columns[row * PITCH + column + i];
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        const int filtered = FILTER(v, i, MOTION_HORIZONTAL_BITS);

        sum += i < count ? Q_MAX(filtered, -filtered) : 0;
    }
    return sum;
}

KERNEL
{
    const int left   = GROUP_X * MOTION_GROUP_WIDTH;
    const int top    = GROUP_Y * grid.rows;
    const int bottom = Q_MIN(top + grid.rows, grid.height);
    const int width  = Q_MIN(grid.width - left, MOTION_GROUP_WIDTH);
    const int x      = quality_mirror_skip_edge(left - MOTION_RADIUS + THREAD, grid.width);
    const int row    = THREAD & (QUALITY_STEP - 1);
    const int column = THREAD - row;
    int window[WINDOW];
    int sum = 0;

    Q_UNROLL
    for (int i = 0; i < 2 * MOTION_RADIUS; i++)
        window[QUALITY_STEP + i] =
            load_difference(PASS x, quality_mirror_skip_edge(top - MOTION_RADIUS + i, grid.height));

    for (int y = top; y < bottom; y += QUALITY_STEP) {
        Q_UNROLL
        for (int i = 0; i < 2 * MOTION_RADIUS; i++)
            window[i] = window[QUALITY_STEP + i];
        if (y + MOTION_RADIUS + QUALITY_STEP <= grid.height) {
            Q_UNROLL
            for (int i = 0; i < QUALITY_STEP; i++)
                window[2 * MOTION_RADIUS + i] = load_difference(PASS x, y + MOTION_RADIUS + i);
        } else {
            Q_UNROLL
            for (int i = 0; i < QUALITY_STEP; i++)
                window[2 * MOTION_RADIUS + i] = load_difference(
                    PASS x, quality_mirror_skip_edge(y + MOTION_RADIUS + i, grid.height));
        }

        sync_group();
        Q_UNROLL
        for (int i = 0; i < QUALITY_STEP; i++)
            columns[i * PITCH + THREAD] = FILTER(window, i, DEPTH);
        sync_group();
        if (column < width && y + row < bottom)
            sum += add_row(row, column, width - column);
    }
    add_to_sum(0, Q_CAST(int64_t, sum));
}
