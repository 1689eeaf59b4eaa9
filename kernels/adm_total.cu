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
 * Rounds ADM's row sums and adds them up. The threads of a row of the area share one result.
 */

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/kernels/device.h"
#include "libavfilter/quality/metrics/adm_math.h"

/** Rows whose loads overlap. The time of this pass is nearly all waiting for them. */
#define BATCH 8

KERNEL
{
    const int item   = GROUP_X * THREADS + THREAD;
    const int result = item / grid.width;

    if (result < grid.height) {
        const int first = Q_CAST(int, load_table(result * ADM_TOTAL_WORDS));
        const int end   = Q_CAST(int, load_table(result * ADM_TOTAL_WORDS + 1)) + first;
        const int bits  = Q_CAST(int, load_table(result * ADM_TOTAL_WORDS + 2));
        uint64_t sum    = 0u;

        for (int row = first + item % grid.width; row < end; row += BATCH * grid.width) {
            Q_UNROLL
            for (int k = 0; k < BATCH; k++) {
                const int i = Q_MIN(row + k * grid.width, end - 1);
                const uint64_t v =
                    Q_CAST(uint64_t, load_source(0, 2 * i + 1)) << 32 | load_source(0, 2 * i);

                sum += row + k * grid.width < end ? adm_round(v, bits) : Q_CAST(uint64_t, 0);
            }
        }
        if (sum != 0u)
            atomic_add_to_sum(result, Q_CAST(int64_t, sum));
    }
}
