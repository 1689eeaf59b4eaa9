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
 * A thumbnail. A group takes some columns of one row of cells: each thread adds up a column, and
 * then each of the first few adds up the columns of a cell.
 */

#include "libavfilter/quality/metrics/thumbnail_math.h"

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#define ARGS            ThumbnailArgs
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

/** Rows that are fetched at once, so as not to wait for each. */
#define BATCH 16

#include "libavfilter/quality/kernels/device.h"

#define LOAD(row) load_sample(0, x, (row) * args.step + args.step / 2)

SHARED uint32_t columns[GROUP_SIZE];

KERNEL
{
    const int left = GROUP_X * THREADS, x = Q_MIN(left + THREAD, grid.width - 1);
    const int top    = thumbnail_first(args.height, GROUP_Y, QUALITY_THUMBNAIL_HEIGHT);
    const int bottom = thumbnail_last(args.height, GROUP_Y, QUALITY_THUMBNAIL_HEIGHT);
    const int above  = QUALITY_THUMBNAIL_HEIGHT -
                       thumbnail_overlap(top, args.height, GROUP_Y, QUALITY_THUMBNAIL_HEIGHT);
    const int below =
        top == bottom ? 0
                      : QUALITY_THUMBNAIL_HEIGHT - thumbnail_overlap(bottom, args.height, GROUP_Y,
                                                                     QUALITY_THUMBNAIL_HEIGHT);
    const uint32_t outside =
        Q_CAST(uint32_t, above) * LOAD(top) + Q_CAST(uint32_t, below) * LOAD(bottom);
    uint32_t column = 0;
    int y           = top;

    for (; y + BATCH - 1 <= bottom; y += BATCH) {
        Q_UNROLL
        for (int i = 0; i < BATCH; i++)
            column += LOAD(y + i);
    }
    Q_UNROLL
    for (int i = 0; i < BATCH - 1; i++)
        column += y + i <= bottom ? LOAD(y + i) : 0u;
    columns[THREAD] = column * Q_CAST(uint32_t, QUALITY_THUMBNAIL_HEIGHT) - outside;
    sync_group();

    if (THREAD < QUALITY_THUMBNAIL_WIDTH) {
        const int first = Q_MAX(thumbnail_first(grid.width, THREAD, QUALITY_THUMBNAIL_WIDTH), left);
        const int last =
            Q_MIN(thumbnail_last(grid.width, THREAD, QUALITY_THUMBNAIL_WIDTH), left + THREADS - 1);
        int64_t sum = 0;

        for (int i = first; i <= last; i++)
            sum += Q_CAST(int64_t, columns[i - left]) *
                   thumbnail_overlap(i, grid.width, THREAD, QUALITY_THUMBNAIL_WIDTH);
        if (first <= last)
            atomic_add_to_sum(GROUP_Y * QUALITY_THUMBNAIL_WIDTH + THREAD, sum);
    }
}
