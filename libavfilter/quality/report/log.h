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
 * Logs in libvmaf's shapes, written as the run goes.
 */

#ifndef AVFILTER_QUALITY_REPORT_LOG_H
#define AVFILTER_QUALITY_REPORT_LOG_H

#include <stdint.h>

#include "libavutil/avassert.h"

#include "libavfilter/quality/metrics/feature.h"

#include "log_file.h"
#include "number.h"
#include "pool.h"

enum QualityLogFormat {
    QUALITY_LOG_JSON,
    QUALITY_LOG_CSV,
    QUALITY_LOG_XML,
    QUALITY_LOG_SUB, ///< MicroDVD subtitles
    QUALITY_NB_LOG_FORMATS,
};

/** Holds only the filter's own words, so nothing needs escaping. */
typedef struct QualityField {
    const char *name;
    QualityNumber value; ///< a literal, such as a number or true
    const char *word;    ///< if not NULL, text that stands in place of the value
} QualityField;

typedef struct QualityFields {
    int count;
    QualityField fields[20];
} QualityFields;

/** A key that a run reports, and what became of it. Its names can be any text. */
typedef struct QualityColumn {
    const QualityKey *key;
    QualityStatistics all, summary; ///< see ff_quality_pool_statistics(); zero without a frame
} QualityColumn;

/** From a distorted frame on, the partners are so many reference frames later than before. */
typedef struct QualityShift {
    int64_t frame;
    int size;
} QualityShift;

/** What a log ends with, besides the columns' statistics. */
typedef struct QualityTotals {
    QualityFields pairing;
    const QualityShift *shifts;
    int nb_shifts;
    QualityFields run;
    QualityFields params, fyi; ///< libvmaf's picture size and speed; both empty or neither
} QualityTotals;

typedef struct QualityLog {
    QualityLogFile file; ///< claimed and released by the owner
    const struct QualityLogWriter *writer;
    /** Set by the owner, who may change them until the first row. */
    QualityColumn *columns;
    int nb_columns;
    int64_t rows;
} QualityLog;

/** Writers leave errors to be found on the stream. */
typedef struct QualityLogWriter {
    void (*begin)(FILE *file); ///< may be NULL
    /** The position starts with the frame number. */
    void (*frame)(FILE *file, const QualityLog *log, const QualityFields *position,
                  const QualityFixedScore *scores);
    void (*end)(FILE *file, const QualityLog *log, const QualityTotals *totals); ///< may be NULL
    int has_statistics;
} QualityLogWriter;

extern const QualityLogWriter ff_quality_log_writers[QUALITY_NB_LOG_FORMATS];

static inline QualityField *ff_quality_fields_add(QualityFields *list, const char *name,
                                                  QualityNumber value)
{
    av_assert0(list->count < FF_ARRAY_ELEMS(list->fields));
    list->fields[list->count] = (QualityField){ .name = name, .value = value };
    return &list->fields[list->count++];
}

static inline void ff_quality_fields_add_word(QualityFields *list, const char *name,
                                              const char *word)
{
    ff_quality_fields_add(list, name, (QualityNumber){ "" })->word = word;
}

/* These log the reason for a failure, and leave the log closed after one. */

int ff_quality_log_open(QualityLog *log);

/** @param scores one for each column */
int ff_quality_log_frame(QualityLog *log, const QualityFields *position,
                         const QualityFixedScore *scores);

int ff_quality_log_close(QualityLog *log, const QualityTotals *totals);

#endif /* AVFILTER_QUALITY_REPORT_LOG_H */
