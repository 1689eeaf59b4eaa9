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
 * The statistics of one key over a run.
 */

#ifndef AVFILTER_QUALITY_REPORT_POOL_H
#define AVFILTER_QUALITY_REPORT_POOL_H

#include <stdint.h>

#include "libavfilter/quality/metrics/feature.h"

/** Starts zeroed. The statistics need at least one score. */
typedef struct QualityPool {
    int64_t count, capped;
    double min, max, sum, reciprocal_sum;
    double *values; ///< only if room was reserved before every score
    unsigned values_size;
} QualityPool;

/** Makes room to keep the next score, for percentiles. */
int ff_quality_pool_reserve(QualityPool *pool);

void ff_quality_pool_add(QualityPool *pool, QualityScore score);

double ff_quality_pool_mean(const QualityPool *pool);

/** n / sum(1 / (x + 1)) - 1, or the minimum where scores of -1 or less make that blow up. */
double ff_quality_pool_harmonic_mean(const QualityPool *pool);

/** Prepares the kept scores for ff_quality_pool_percentile(). */
void ff_quality_pool_sort(QualityPool *pool);

/** Interpolates linearly between the two closest ranks. */
double ff_quality_pool_percentile(const QualityPool *pool, int percent);

void ff_quality_pool_uninit(QualityPool *pool);

#endif /* AVFILTER_QUALITY_REPORT_POOL_H */
