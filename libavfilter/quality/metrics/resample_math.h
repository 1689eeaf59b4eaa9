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
 * The fixed-point steps that bring a plane to the scored depth and size:
 * deepen each sample, filter vertically, filter horizontally.
 */

#ifndef AVFILTER_QUALITY_METRICS_RESAMPLE_MATH_H
#define AVFILTER_QUALITY_METRICS_RESAMPLE_MATH_H

#include "portable.h"

/* The weights of one output sum to 2^bits, and their magnitudes to less than twice that. */
#define RESAMPLE_VERTICAL_BITS   14
#define RESAMPLE_HORIZONTAL_BITS 12
/** The depth of the samples between the two passes, which are signed and not clipped. */
#define RESAMPLE_MIDDLE_DEPTH 17

/** Limited-range samples are only shifted; full-range ones are also stretched about a centre. */
Q_STRUCT(ResampleDeepening)
{
    int shift;
    int stretch; ///< (2^shift - 1) / (2^source depth - 1) in units of 2^(shift - 30), or 0
    int centre;  ///< 0 for luma, the neutral value for chroma
};

/** Source columns that a group of the GPU kernel can hold. */
#define RESAMPLE_GROUP_SPAN 192

/** The CPU needs only the first two; it takes its weights from the QualityResampler. */
Q_STRUCT(ResampleArgs)
{
    ResampleDeepening deepening;
    int depth;         ///< of the copy
    int vertical_span; ///< source rows under a band of output rows
    int horizontal_taps;
    int horizontal_table; ///< its position, in words; the vertical one comes first
    int group_width;
};

Q_FUNCTION int resample_deepen(int v, ResampleDeepening deepening)
{
    const int extra =
        Q_ROUND_SHIFT((v - deepening.centre) * deepening.stretch, 30 - deepening.shift);

    return Q_MAX((v << deepening.shift) + extra, 0);
}

Q_FUNCTION int resample_round_vertical(int sum, int depth)
{
    return Q_ROUND_SHIFT(sum, depth + RESAMPLE_VERTICAL_BITS - RESAMPLE_MIDDLE_DEPTH);
}

Q_FUNCTION int resample_round_horizontal(int sum, int depth)
{
    const int v = Q_ROUND_SHIFT(sum, RESAMPLE_MIDDLE_DEPTH + RESAMPLE_HORIZONTAL_BITS - depth);

    return Q_MIN(Q_MAX(v, 0), (1 << depth) - 1);
}

#endif /* AVFILTER_QUALITY_METRICS_RESAMPLE_MATH_H */
