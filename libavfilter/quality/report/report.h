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
 * From sums to scores on frames, in pools and in the log.
 */

#ifndef AVFILTER_QUALITY_REPORT_REPORT_H
#define AVFILTER_QUALITY_REPORT_REPORT_H

#include "libavfilter/quality/options.h"
#include "libavfilter/quality/ring.h"

#include "log.h"
#include "pool.h"

#define QUALITY_SCORE_DECIMALS 9

/** A key that this run reports. */
typedef struct QualityColumn {
    const QualityKey *key;
    char metadata_key[64];
    QualityPool pool;
} QualityColumn;

enum QualityEnding {
    QUALITY_END_OF_INPUT,
    QUALITY_END_LIMIT,       ///< the command asked for no more, as with -t, -frames:v or -shortest
    QUALITY_END_INTERRUPTED, ///< by the user, or by an error elsewhere
    QUALITY_END_FAILED,
};

/** What a frame adds to the report if it comes to count. It owns nothing, and may be copied. */
typedef struct QualityEntry {
    int scored;
    QualityPair pair;
    QualityScore scores[QUALITY_MAX_KEYS]; ///< by column
    QualityFields fields;                  ///< the same as text
} QualityEntry;

typedef struct QualityReport {
    AVFilterContext *ctx;
    const QualityOptions *options;
    const QualityFeatureSet *features;
    const char *backend, *scaler;

    int nb_planes; ///< scored, which decides the keys
    int nb_columns;
    QualityColumn columns[QUALITY_MAX_KEYS];
    QualityLog log;

    QualityCounts counts; ///< up to the latest frame that counts
    int64_t scored, capped;
} QualityReport;

void ff_quality_report_init(QualityReport *report, AVFilterContext *ctx, const char *backend,
                            const QualityFeatureSet *features, const QualityOptions *options);

/** Must see each new setup before its first frame is reported. */
int ff_quality_report_setup(QualityReport *report, const QualitySetup *setup);

/** Fills in the entry for a collected job, and writes its scores, if any, on its frame. */
int ff_quality_report_frame(QualityReport *report, const QualityPlan *plan, const QualityJob *job,
                            const int64_t *results, QualityEntry *entry);

/** Adds an entry to the log and the pools. */
int ff_quality_report_commit(QualityReport *report, const QualityEntry *entry);

/** Ends the log, if one is open, with the totals. */
int ff_quality_report_close(QualityReport *report, int complete);

void ff_quality_report_uninit(QualityReport *report);

#endif /* AVFILTER_QUALITY_REPORT_REPORT_H */
