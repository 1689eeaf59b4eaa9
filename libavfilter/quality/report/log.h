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
 *
 * They hold only numbers and the filter's own names, so nothing needs escaping.
 */

#ifndef AVFILTER_QUALITY_REPORT_LOG_H
#define AVFILTER_QUALITY_REPORT_LOG_H

#include <stdio.h>

#include "libavfilter/quality/options.h"

#include "number.h"

#define QUALITY_MAX_KEYS 25

enum QualityLogFormat {
    QUALITY_LOG_JSON,
    QUALITY_LOG_CSV,
    QUALITY_LOG_XML,
    QUALITY_NB_LOG_FORMATS,
};

typedef struct QualityField {
    const char *name;
    QualityNumber value; ///< a literal, such as a number or true
    const char *word;    ///< if not NULL, text that stands in place of the value
} QualityField;

typedef struct QualityFields {
    int count;
    QualityField fields[QUALITY_MAX_KEYS];
} QualityFields;

/** What a log ends with. */
typedef struct QualityTotals {
    int nb_keys;
    const char *keys[QUALITY_MAX_KEYS];
    QualityFields pooled[QUALITY_MAX_KEYS];
    QualityFields pairing;
    QualityFields run;
} QualityTotals;

/** Writers leave errors to be found on the stream. */
typedef struct QualityLogWriter {
    void (*begin)(FILE *file); ///< may be NULL
    /** The position starts with the frame number; rows is how many came before. */
    void (*frame)(FILE *file, int64_t rows, const QualityFields *position,
                  const QualityFields *scores);
    /** NULL if the format has no totals. */
    void (*end)(FILE *file, const QualityTotals *totals);
} QualityLogWriter;

extern const QualityLogWriter ff_quality_log_writers[QUALITY_NB_LOG_FORMATS];

typedef struct QualityLog {
    void *log_ctx;
    const char *path;
    const QualityLogWriter *writer;
    FILE *file; ///< NULL unless it is open
    int64_t rows;
} QualityLog;

static inline void ff_quality_fields_add(QualityFields *list, const char *name, QualityNumber value)
{
    list->fields[list->count++] = (QualityField){ .name = name, .value = value };
}

static inline void ff_quality_fields_add_word(QualityFields *list, const char *name,
                                              const char *word)
{
    list->fields[list->count++] = (QualityField){ .name = name, .word = word };
}

/* These log the reason for a failure, and leave the log closed after one. */

int ff_quality_log_open(QualityLog *log, void *log_ctx, const char *path,
                        enum QualityLogFormat format);

int ff_quality_log_frame(QualityLog *log, const QualityFields *position,
                         const QualityFields *scores);

/** The totals are read only if the writer has a use for them. */
int ff_quality_log_close(QualityLog *log, const QualityTotals *totals);

#endif /* AVFILTER_QUALITY_REPORT_LOG_H */
