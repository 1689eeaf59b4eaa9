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

/** The most sums that one pass adds to. */
#define QUALITY_PASS_SUMS 4

/** Source columns that a group of the resampler can hold. */
#define QUALITY_RESAMPLE_SPAN (QUALITY_GROUP + 64)

/** 64 bytes. Positions in the scratch memory and the tables count 32-bit words. */
Q_STRUCT(QualityKernelArgs)
{
    int width, height; ///< of the plane that the groups cover
    int depth;         ///< as scored
    int rows;          ///< that one group covers
    int first_sum;     ///< in QualitySums, taken as one array
    int source;        ///< scratch
    int target;        ///< scratch
    int table;
    int params[8]; ///< described by each kernel
};

#endif /* AVFILTER_QUALITY_METRICS_KERNEL_ARGS_H */
