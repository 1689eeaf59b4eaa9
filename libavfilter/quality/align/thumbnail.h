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
 * A small copy of a frame's luma, by which frames of any size and depth are compared.
 *
 * Costs are logarithms of squared errors, so their differences mean the same at any bitrate.
 */

#ifndef AVFILTER_QUALITY_ALIGN_THUMBNAIL_H
#define AVFILTER_QUALITY_ALIGN_THUMBNAIL_H

#include <stdint.h>

#include "libavfilter/quality/metrics/thumbnail_math.h"

/** A sample's units in one level of 8-bit video. With more, sums of products could overflow. */
#define QUALITY_THUMBNAIL_LEVEL 7

typedef struct QualityThumbnail {
    int16_t samples[QUALITY_THUMBNAIL_SIZE]; ///< the means of equal areas
    double mean, variance;
} QualityThumbnail;

/** How a picture came about. */
typedef struct QualityMotion {
    QualityThumbnail change; ///< from the frame before
    QualityThumbnail jerk;   ///< the fine detail of how that change differs from the one before it
} QualityMotion;

/** Sets the mean and the variance from the samples. */
void ff_quality_thumbnail_measure(QualityThumbnail *thumbnail);

/** Whether all samples are within two levels of each other. */
int ff_quality_thumbnail_is_blank(const QualityThumbnail *thumbnail);

void ff_quality_motion_measure(QualityMotion *motion, const QualityThumbnail *now,
                               const QualityThumbnail *before, const QualityThumbnail *earlier);

int ff_quality_pictures_related(const QualityThumbnail *distorted,
                                const QualityThumbnail *reference);

/** How unlike two pictures are. Brightness and contrast count only if exact is set. */
double ff_quality_picture_cost(const QualityThumbnail *distorted, const QualityThumbnail *reference,
                               int exact);

/**
 * How badly the reference's motion explains the distorted input's: 0 if they are unrelated, and
 * less the more alike they are. A starved encode's pictures lag behind, and in steady motion its
 * changes fit any frame nearby. But what it keeps of each jerk and flicker is on time.
 */
double ff_quality_motion_cost(const QualityMotion *distorted, const QualityMotion *reference);

#endif /* AVFILTER_QUALITY_ALIGN_THUMBNAIL_H */
