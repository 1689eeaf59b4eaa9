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

#include <math.h>

#include "libavutil/common.h"

#include "thumbnail.h"

/** Squared errors below this are lost in the rounding of the samples. */
#define FLOOR 0.6
/** Pictures that leave this share of the variance unexplained are all equally unlike. */
#define UNRELATED 0.5
/** Against the cost of a picture. */
#define CHANGE_WEIGHT 0.5

static double covariance(const QualityThumbnail *a, const QualityThumbnail *b)
{
    int sum = 0;

    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        sum += a->samples[i] * b->samples[i];
    return (double)sum / QUALITY_THUMBNAIL_SIZE - a->mean * b->mean;
}

void ff_quality_thumbnail_measure(QualityThumbnail *thumbnail)
{
    int sum = 0;

    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        sum += thumbnail->samples[i];
    thumbnail->mean     = (double)sum / QUALITY_THUMBNAIL_SIZE;
    thumbnail->variance = covariance(thumbnail, thumbnail);
}

int ff_quality_thumbnail_is_blank(const QualityThumbnail *thumbnail)
{
    int16_t darkest = INT16_MAX, brightest = 0;

    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++) {
        darkest   = FFMIN(darkest, thumbnail->samples[i]);
        brightest = FFMAX(brightest, thumbnail->samples[i]);
    }
    return brightest - darkest <= 2 * QUALITY_THUMBNAIL_LEVEL;
}

void ff_quality_thumbnail_subtract(QualityThumbnail *change, const QualityThumbnail *now,
                                   const QualityThumbnail *before)
{
    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        change->samples[i] = (int16_t)(now->samples[i] - before->samples[i]);
    change->mean     = now->mean - before->mean;
    change->variance = covariance(change, change);
}

/** The variance of a that is left when the best positive multiple of b is taken away. */
static double residual(const QualityThumbnail *a, const QualityThumbnail *b)
{
    const double common = FFMAX(covariance(a, b), 0);

    return a->variance - common * common / (b->variance + FLOOR);
}

double ff_quality_picture_cost(const QualityThumbnail *distorted, const QualityThumbnail *reference,
                               int exact)
{
    const double brighter = distorted->mean - reference->mean;

    return log(FLOOR +
               (exact ? distorted->variance + reference->variance -
                            2 * covariance(distorted, reference) + brighter * brighter
                      : fmin(residual(distorted, reference), UNRELATED * distorted->variance)));
}

double ff_quality_change_cost(const QualityThumbnail *distorted, const QualityThumbnail *reference)
{
    return CHANGE_WEIGHT *
           log((FLOOR + residual(distorted, reference)) / (FLOOR + distorted->variance));
}
