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
 * Conditions on a run's statistics, such as vmaf.mean>=93|vmaf.p1>=80.
 */

#ifndef AVFILTER_QUALITY_REPORT_GATE_H
#define AVFILTER_QUALITY_REPORT_GATE_H

#include <stdint.h>

#include "libavfilter/quality/metrics/feature.h"

#include "pool.h"

typedef struct QualityCondition {
    char *text; ///< what the user wrote, for messages
    int key;    ///< an index into the keys that it was parsed with
    enum QualityStatistic statistic;
    const struct QualityComparison *comparison;
    int64_t threshold; ///< in units of 1 / QUALITY_SCORE_ONE
} QualityCondition;

/** Starts zeroed. */
typedef struct QualityGate {
    QualityCondition *conditions;
    int nb_conditions;
} QualityGate;

/* These two add conditions, and log the reason for refusing one. */

/** @param list the value of the gate option */
int ff_quality_gate_parse(QualityGate *gate, void *log_ctx, const QualityFeatureSet *set,
                          const char *list);

/** Takes the option min_KEY=VALUE, which means KEY.mean>=VALUE. */
int ff_quality_gate_parse_minimum(QualityGate *gate, void *log_ctx, const QualityFeatureSet *set,
                                  const char *key, const char *value);

/** Whether a condition needs a pool that keeps its scores. */
int ff_quality_gate_needs_scores(const QualityGate *gate);

/** Returns whether the statistics of the condition's key miss it, and logs an error if so. */
int ff_quality_condition_is_missed(const QualityCondition *condition, void *log_ctx,
                                   const QualityFeatureSet *set,
                                   const QualityStatistics *statistics);

void ff_quality_gate_uninit(QualityGate *gate);

#endif /* AVFILTER_QUALITY_REPORT_GATE_H */
