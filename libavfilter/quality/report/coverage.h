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
 * How much of the reference has no distorted picture.
 *
 * Unpaired reference frames are no fault in themselves: an intact conversion from 60 to 30 fps
 * leaves every second one. They are missing where the step from one pair to the next is longer
 * than the distorted input's frame rate explains. Frame durations are of no use for this, as MP4
 * stretches the frame before a hole to fill it.
 */

#ifndef AVFILTER_QUALITY_REPORT_COVERAGE_H
#define AVFILTER_QUALITY_REPORT_COVERAGE_H

#include <stdint.h>

#include "libavutil/rational.h"

#include "libavfilter/quality/align/pairing.h"

/** All times are in AV_TIME_BASE units. */
typedef struct QualityMissing {
    int64_t frames; ///< of the reference
    int64_t time;
    int64_t total_time; ///< of which that is a part
} QualityMissing;

/** From one paired reference frame to the next. */
typedef struct QualityStep {
    int64_t frames;
    int64_t time[QUALITY_NB_INPUTS];
} QualityStep;

typedef struct QualityCoverage {
    int64_t periods[QUALITY_NB_INPUTS]; ///< by the declared rates, or 0
    int64_t shortest_interval;          ///< between distorted frames, or 0
    int64_t pairs;
    QualityPair first, latest;
    QualityStep first_step; ///< judged last, when the frame rate is known best
    QualityMissing missing; ///< in the other steps

    /** The time of the latest pair on an axis that rises even where timestamps do not. */
    int64_t clock;
} QualityCoverage;

/** Rates that are not positive are unknown. */
void ff_quality_coverage_init(QualityCoverage *coverage, const AVRational *rates);

/** Must see every pair in order, scored or not. */
void ff_quality_coverage_add(QualityCoverage *coverage, const QualityPair *pair);

/** @param counts the final ones, or NULL to ignore what is before the first pair and after the last */
QualityMissing ff_quality_coverage_missing(const QualityCoverage *coverage,
                                           const QualityCounts *counts);

/** How many distorted frames an intact rate conversion can leave unpaired at the ends. */
int64_t ff_quality_coverage_surplus(const QualityCoverage *coverage);

#endif /* AVFILTER_QUALITY_REPORT_COVERAGE_H */
