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
 * From pairs and their scores to metadata, pools and the log. Nothing here knows of the filter.
 */

#ifndef AVFILTER_QUALITY_REPORT_REPORT_H
#define AVFILTER_QUALITY_REPORT_REPORT_H

#include "libavutil/dict.h"
#include "libavutil/fifo.h"

#include "libavfilter/quality/metrics/setup.h"

#include "coverage.h"
#include "gate.h"
#include "log.h"
#include "pool.h"

enum QualityEnding {
    QUALITY_END_OF_INPUT,
    QUALITY_END_LIMIT,       ///< the command asked for no more, as with -t, -frames:v or -shortest
    QUALITY_END_INTERRUPTED, ///< by the user, or by an error elsewhere
    QUALITY_END_FAILED,
};

/** What it points to must outlive the report. */
typedef struct QualityReportConfig {
    void *log_ctx;
    const QualityFeatureSet *features;
    QualityGate gate;
    int all_statistics; ///< even those that no log or gate needs
    int strict;
    int shortest, offset;
    int offset_was_found; ///< and not asked for, so it excuses no missing video
    enum QualitySync sync;
    const char *sync_name, *scaler_name;
    AVRational rates[QUALITY_NB_INPUTS]; ///< as declared; not positive if unknown

    const char *log_path; ///< NULL for no log
    enum QualityLogFormat log_format;
    QualityFields settings; ///< what the log says about how the scores were made

    /** Adds those fields of libvmaf's logs that say nothing about quality, such as the speed. */
    int libvmaf_fields;
    int width, height;
} QualityReportConfig;

/** What a frame adds to the report if it comes to count. It owns nothing, and may be copied. */
typedef struct QualityEntry {
    QualityPair pair;
    int scored;
} QualityEntry;

/** Starts zeroed. */
typedef struct QualityReport {
    QualityReportConfig config;

    int has_chroma; ///< negative until the first pictures have been seen
    QualityColumn *columns;
    int nb_columns;
    char **metadata_keys; ///< for each key of the features; NULL where it has no name

    QualityFixedScore *row; ///< one score for each column
    AVFifo *rows;           ///< of the entries that do not count yet

    int64_t start_time; ///< of av_gettime_relative()
    QualityLog log;
    QualityPool pool;
    QualityCoverage coverage;
    QualityCounts counts; ///< up to the latest frame that counts
    QualityShift *shifts;
    int nb_shifts;
    int64_t scored, capped, blank;
} QualityReport;

/** Claims the log's file, but changes nothing in it before the first pair. */
int ff_quality_report_init(QualityReport *report, const QualityReportConfig *config);

/** Must be told whether chroma is scored before the first scores, and whenever that may change. */
int ff_quality_report_set_chroma(QualityReport *report, int has_chroma);

/** The same for a caller that has the pictures' setup. Also says how they are converted. */
int ff_quality_report_setup(QualityReport *report, const QualitySetup *setup);

/**
 * Makes the entry for a distorted frame, and writes its scores into metadata.
 *
 * @param scores one for each key of the features; NULL if the frame was not scored
 */
int ff_quality_report_frame(QualityReport *report, const QualityPair *pair,
                            const QualityScore *scores, AVDictionary **metadata,
                            QualityEntry *entry);

/** Adds an entry to the log and the pools. It must be the oldest that does not count yet. */
int ff_quality_report_commit(QualityReport *report, const QualityEntry *entry);

/** Works out the columns' statistics, and ends the log if one is open. */
int ff_quality_report_close(QualityReport *report, int complete);

/** The column of a key of the features; NULL if gray pictures lack it. */
const QualityColumn *ff_quality_report_column(const QualityReport *report, int key);

void ff_quality_report_uninit(QualityReport *report);

#endif /* AVFILTER_QUALITY_REPORT_REPORT_H */
