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
 * CUDA only: copies the results, a thread for each, to pinned host memory. For the next pair it
 * clears them and the zeroed memory that follows them.
 */

#define ARGS            int /* the number of results */
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 1

#include "libavfilter/quality/kernels/device.h"

KERNEL
{
    const int i = GROUP_X * THREADS + THREAD;

    if (i < args)
        ((int64_t *)pass->targets[0])[i] = pass->sums[i];
    if (i < grid.width)
        pass->sums[i] = 0;
}
