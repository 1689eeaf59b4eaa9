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
 * The squared error of a plane, a thread for each column of a tile.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#define INTERLEAVED
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/kernels/device.h"

KERNEL
{
    const int x      = GROUP_X * THREADS + THREAD;
    const int top    = GROUP_Y * grid.rows;
    const int bottom = x < grid.width ? Q_MIN(top + grid.rows, grid.height) : top;
    int64_t squares  = 0;

    for (int y = top; y < bottom; y++) {
        const int error = Q_CAST(int, load_sample(REFERENCE, x, y) - load_sample(DISTORTED, x, y));

        squares += Q_CAST(int64_t, error) * error;
    }
    add_to_sum(0, squares);
}
