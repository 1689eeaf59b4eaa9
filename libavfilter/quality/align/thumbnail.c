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
/* Against the cost of a picture. */
#define CHANGE_WEIGHT 2
#define JERK_WEIGHT   4.5
/** So that a few cells do not outvote the others. */
#define MAX_JERK 40
/** Jerks that correlate less than this often do so by chance. */
#define CHANCE 0.15
/** Contrary motion says little: one damaged frame gives it to the next. */
#define MAX_CONTRARY 0.5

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

void ff_quality_motion_measure(QualityMotion *restrict motion, const QualityThumbnail *now,
                               const QualityThumbnail *before, const QualityThumbnail *earlier)
{
    enum {
        ROW = QUALITY_THUMBNAIL_WIDTH
    };
    int16_t padded[ROW + QUALITY_THUMBNAIL_SIZE + ROW] = { 0 }, *jerk = padded + ROW;

    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++) {
        motion->change.samples[i] = (int16_t)(now->samples[i] - before->samples[i]);
        jerk[i] = (int16_t)(now->samples[i] - 2 * before->samples[i] + earlier->samples[i]);
    }
    /* An encoder's own jerks move whole blocks, so take each cell against its neighbours. */
    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++) {
        const int16_t detail =
            (int16_t)(4 * jerk[i] - jerk[i - 1] - jerk[i + 1] - jerk[i - ROW] - jerk[i + ROW]);

        motion->jerk.samples[i] = FFMIN(FFMAX(detail, -MAX_JERK), MAX_JERK);
    }
    ff_quality_thumbnail_measure(&motion->change);
    ff_quality_thumbnail_measure(&motion->jerk);
}

/** The variance of a that is left when the best positive multiple of b is taken away. */
static double residual(const QualityThumbnail *a, const QualityThumbnail *b)
{
    const double common = FFMAX(covariance(a, b), 0);

    return a->variance - common * common / (b->variance + FLOOR);
}

int ff_quality_pictures_related(const QualityThumbnail *distorted,
                                const QualityThumbnail *reference)
{
    return residual(distorted, reference) < UNRELATED * distorted->variance;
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

double ff_quality_motion_cost(const QualityMotion *distorted, const QualityMotion *reference)
{
    const QualityMotion *a = distorted, *b = reference;
    /* Both are 1 for equal motion. Changes must also be of the same size for that. */
    const double changes = covariance(&a->change, &b->change) /
                           (FLOOR + (a->change.variance + b->change.variance) / 2);
    const double jerks   = covariance(&a->jerk, &b->jerk) /
                           sqrt((FLOOR + a->jerk.variance) * (FLOOR + b->jerk.variance));
    const double fit =
        CHANGE_WEIGHT * changes + JERK_WEIGHT * jerks * fabs(jerks) / (fabs(jerks) + CHANCE);

    return fmin(-fit, MAX_CONTRARY);
}
