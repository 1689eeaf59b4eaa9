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
 * What the host and the GPU kernels must agree on.
 */

#ifndef AVFILTER_QUALITY_METRICS_KERNEL_ARGS_H
#define AVFILTER_QUALITY_METRICS_KERNEL_ARGS_H

#include "portable.h"

/* Threads in a group. Wide groups need 48 KiB of shared memory, the others 32 KiB at most. */
#define QUALITY_GROUP      128
#define QUALITY_WIDE_GROUP 256

/*
 * A group of a windowed filter walks down a strip, QUALITY_STEP rows at a time,
 * with one thread for each column of the strip and of its margins.
 */
#define QUALITY_STEP                 8
#define QUALITY_STRIP_WIDTH(threads) ((threads) - 2 * QUALITY_STEP)

/* With tensor cores, the threads of a warp multiply matrices together, along a band of rows. */
#define QUALITY_WARP      32
#define QUALITY_BAND_ROWS 16

/** The most sums that a whole group adds to with add_to_sum(). */
#define QUALITY_PASS_SUMS 32
/** The most buffers that a pass reads, and the most that it writes. */
#define QUALITY_PASS_BUFFERS 2
/** The bytes for a kernel's own arguments: half of the push constants that Vulkan guarantees. */
#define QUALITY_ARGS_SIZE 64

/** What the groups of a pass cover. */
Q_STRUCT(QualityGrid)
{
    int width, height; ///< the whole area
    int rows;          ///< those of one group; for bands, its columns
};

#endif /* AVFILTER_QUALITY_METRICS_KERNEL_ARGS_H */
