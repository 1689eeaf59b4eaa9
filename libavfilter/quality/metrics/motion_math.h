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
 * Motion: the low-pass filter on the difference of two frames.
 */

#ifndef AVFILTER_QUALITY_METRICS_MOTION_MATH_H
#define AVFILTER_QUALITY_METRICS_MOTION_MATH_H

#include "kernel_args.h"

#define MOTION_RADIUS 2
/** The rounding after the horizontal pass. The vertical one is rounded by the depth. */
#define MOTION_HORIZONTAL_BITS 16

/** The columns of a GPU group, which also has threads for their margins. */
#define MOTION_GROUP_WIDTH (QUALITY_GROUP - QUALITY_STEP)

Q_STRUCT(MotionArgs)
{
    int depth;
};

/**
 * The taps 3571, 16004, 26386, 16004, 3571 on five values, rounded by so many bits.
 * Halving the sum first keeps it within 32 bits, and does not change the result.
 */
Q_FUNCTION int motion_filter(int a, int b, int c, int d, int e, int bits)
{
    return Q_ROUND_SHIFT((3571 * (a + e) >> 1) + 8002 * (b + d) + 13193 * c, bits - 1);
}

#endif /* AVFILTER_QUALITY_METRICS_MOTION_MATH_H */
