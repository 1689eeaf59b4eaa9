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
 * The options that leave the sums alone; QualityParams holds the rest.
 */

#ifndef AVFILTER_QUALITY_OPTIONS_H
#define AVFILTER_QUALITY_OPTIONS_H

#include "libavfilter/avfilter.h"

#include "metrics/metric.h"

#define QUALITY_MAX_KEYS (QUALITY_NB_METRICS * QUALITY_METRIC_MAX_KEYS)

typedef struct QualityOptions {
    char *log_path;
    int log_format; ///< enum QualityLogFormat
    int sync;       ///< enum QualitySync
    int offset;
    int strict;
    int n_subsample;
    int ignore_tags;
    int shortest;
    double minimums[QUALITY_NB_METRICS][QUALITY_METRIC_MAX_KEYS]; ///< see ff_quality_minimum()

    /* Accepted so that commands written for other filters carry over. */
    int repeatlast;
    int eof_action;
    int ts_sync_mode;
    int n_threads;
    int pool;
} QualityOptions;

/** Refuses contradictions and resolves what was left to choose. */
int ff_quality_options_check(AVFilterContext *ctx);

/** Warns of options that do less than their names suggest. */
void ff_quality_options_explain(AVFilterContext *ctx);

/** Returns whether a threshold is set for a key, and stores it. */
int ff_quality_minimum(AVFilterContext *ctx, const QualityKey *key, double *minimum);

/** The name of a value of an option with named values. */
const char *ff_quality_option_name(const char *unit, int value);

#endif /* AVFILTER_QUALITY_OPTIONS_H */
