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
 * The options of the filters.
 */

#ifndef AVFILTER_QUALITY_OPTIONS_H
#define AVFILTER_QUALITY_OPTIONS_H

#include "libavfilter/avfilter.h"

#include "metrics/feature.h"
#include "report/report.h"

/** X(name, help): the values of `metrics=`. The last is no feature, but the default model. */
#define QUALITY_SELECTABLE(X) QUALITY_METRICS(X) X(vmaf, "Netflix's fusion of metrics; see model")
#define QUALITY_KEYS_vmaf(X)  X(vmaf, vmaf, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)

/** The bits of QualityOptions.metrics. */
enum QualityMetricBit {
#define X(name, help) QUALITY_METRIC_##name,
    QUALITY_SELECTABLE(X)
#undef X
    QUALITY_NB_METRICS
};

#define QUALITY_ANY_BACKEND (-1)

/** The values of the min_KEY options. */
typedef struct QualityMinimums {
#define MEMBER(key, log_name, chroma, scale) char *key;
#define X(name, help)                        QUALITY_KEYS_##name(MEMBER)
    QUALITY_SELECTABLE(X)
#undef X
#undef MEMBER
} QualityMinimums;

typedef struct QualityOptions {
    int metrics;
    int all_possible; ///< metrics=all: those that cannot be measured are left out, not refused
    int scaler;       ///< enum QualityScaler
    double vif_gain_limit;
    int ssim_scale;
    char *log_path;
    int log_format;     ///< enum QualityLogFormat
    int libvmaf_fields; ///< see QualityReportConfig
    int backend;        ///< of the libvmaf filters: an AVHWDeviceType, or QUALITY_ANY_BACKEND
    int sync;           ///< enum QualitySync
    int offset;
    int64_t max_offset;
    int strict;
    int n_subsample;
    int ignore_tags;
    int explicit_scaler; ///< the user has named one, which says that the encode was scaled
    int shortest;
    QualityGate gate; ///< with the min_KEY options

    /* Set by a program that reads the report itself. */
    int all_statistics;       ///< even those that no log or gate needs
    int offset_was_found;     ///< and not asked for, so it excuses no missing video
    const char *backend_name; ///< for the log, if another back end has scored the frames

    /** Options as they were written; FFmpeg's own parser would take 26dB for 19.95. */
    struct {
        char *offset, *n_subsample, *vif_gain_limit, *ssim_scale;
        char *model, *feature, *gate, *pool;
        QualityMinimums minimums;
    } text;

    /* Accepted so that commands written for other filters carry over. */
    int repeatlast;
    int eof_action;
    int ts_sync_mode;
    int n_threads;
    int pool;
} QualityOptions;

/** Refuses contradictions, resolves what was left to choose, and fills the filter's features. */
int ff_quality_options_check(AVFilterContext *ctx);

/** Narrows metrics=all to what the configured inputs allow, which makes the features anew. */
int ff_quality_options_fit_inputs(AVFilterContext *ctx);

/** Frees the features, the models and the gate. */
void ff_quality_options_uninit(AVFilterContext *ctx);

/** Warns of options that do less than their names suggest. */
void ff_quality_options_explain(AVFilterContext *ctx);

/** Needs the configured inputs. */
QualityReportConfig ff_quality_options_for_report(AVFilterContext *ctx);

/** An enum QualityLogFormat, by the extension. */
int ff_quality_log_format_of_path(const char *path);

/** The name of a value of an option with named values. */
const char *ff_quality_option_name(const char *unit, int value);

#endif /* AVFILTER_QUALITY_OPTIONS_H */
