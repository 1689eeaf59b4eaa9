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
 * SSIM's reduction of both pictures by boxes, into the planes that ssim.cu reads.
 * A group takes as many boxes of a row as it has threads for their columns: each
 * thread adds up a column, so that neighbours load neighbouring samples.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#define ARGS            SsimBoxArgs
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/metrics/ssim_math.h"

#include "libavfilter/quality/kernels/device.h"

/** Rows whose loads are in flight together; those past the box repeat its last. */
#define BATCH 4

SHARED uint32_t columns[2 * THREADS];

KERNEL
{
    const int factor   = args.factor;
    const float scale  = args.scale;
    const int count    = THREADS / factor;
    const int first    = GROUP_X * count;
    const int top      = ssim_box_start(GROUP_Y, factor);
    const int left     = ssim_box_start(first, factor);
    const int column   = quality_mirror_repeat_edge(left + THREAD, args.source_width);
    uint32_t reference = 0u, distorted = 0u;

    for (int i = 0; i < factor; i += BATCH) {
        Q_UNROLL
        for (int j = 0; j < BATCH; j++) {
            const int row =
                quality_mirror_repeat_edge(top + Q_MIN(i + j, factor - 1), args.source_height);
            const uint32_t x = load_sample(REFERENCE, column, row);
            const uint32_t y = load_sample(DISTORTED, column, row);

            reference += i + j < factor ? x : 0u;
            distorted += i + j < factor ? y : 0u;
        }
    }
    columns[THREAD]           = reference;
    columns[THREADS + THREAD] = distorted;
    sync_group();

    if (THREAD < count && first + THREAD < grid.width) {
        const int target = GROUP_Y * grid.width + first + THREAD;

        reference = distorted = 0u;
        for (int i = 0; i < factor; i++) {
            reference += columns[THREAD * factor + i];
            distorted += columns[THREADS + THREAD * factor + i];
        }
        store_target(0, target, Q_FLOAT_BITS(Q_CAST(float, reference) * scale));
        store_target(0, target + grid.width * grid.height,
                     Q_FLOAT_BITS(Q_CAST(float, distorted) * scale));
    }
}
