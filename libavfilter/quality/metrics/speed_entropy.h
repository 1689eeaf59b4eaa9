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
 * SpEED's statistics of one reduced plane, in double precision on the host.
 */

#ifndef AVFILTER_QUALITY_METRICS_SPEED_ENTROPY_H
#define AVFILTER_QUALITY_METRICS_SPEED_ENTROPY_H

/** The side of a block, and its samples. */
#define SPEED_SIDE   5
#define SPEED_VECTOR (SPEED_SIDE * SPEED_SIDE)

typedef struct SpeedBlock {
    double scale; ///< of the plane's covariance, that fits this block
    double entropy;
} SpeedBlock;

/** Whether a plane of this size has enough patches for their covariance to be invertible. */
int ff_quality_speed_is_measurable(int width, int height);

/** The entropy of a block whose every component has this variance. */
double ff_quality_speed_entropy(double variance);

/**
 * Fills in the whole blocks of a measurable plane, row by row.
 *
 * @param noise the variance of the eye's own noise
 * @return 1, or 0 if the covariance is singular, or an error
 */
int ff_quality_speed_blocks(SpeedBlock *blocks, const float *plane, int width, int height,
                            double noise);

#endif /* AVFILTER_QUALITY_METRICS_SPEED_ENTROPY_H */
