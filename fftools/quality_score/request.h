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
 * What the user has asked for, and what has become of it.
 *
 * Times are in AV_TIME_BASE units, on a file's own clock: that of ffmpeg, less --start.
 */

#ifndef FFTOOLS_QUALITY_SCORE_REQUEST_H
#define FFTOOLS_QUALITY_SCORE_REQUEST_H

#include "libavutil/dict.h"
#include "libavutil/frame.h"

#include "libavfilter/quality/colour.h"
#include "libavfilter/quality/metrics/feature.h"
#include "libavfilter/quality/picture.h"
#include "libavfilter/quality/report/pool.h"

#include "messages.h"

/** A span's ends where it has none. */
#define SCORE_BEGINNING INT64_MIN
#define SCORE_END       INT64_MAX

typedef struct ScoreFile {
    const char *path;
    int stream; ///< negative for the first video stream
    const char *format;
    AVDictionary *format_options;
    int rotation;            ///< as ff_quality_rotation() gives it; negative for the file's own
    int64_t start, duration; ///< of the range to score; the duration may be SCORE_END

    /* Found by score_probe(). */
    AVFrame *first;      ///< upright; NULL if the file cannot be read
    QualityText upright; ///< the filters that crop and turn its frames as a player would
    AVRational rate;     ///< as declared
    int64_t length;      ///< an estimate, or 0
    int can_reread;      ///< it is no pipe
    int can_split;
    int gpu_can_decode;         ///< and would give the same pictures
    struct ScoreDecoder *spare; ///< at the first frame, for the first pass to take over

    ScoreMessages messages; ///< errors mean that it is damaged
} ScoreFile;

typedef struct ScoreColumn {
    char *name;
    int in_summary;
    enum QualityScale scale;
    QualityStatistics statistics;
} ScoreColumn;

/** What the error of a filter that has failed asks for. */
typedef struct ScoreAdvice {
    int has_offset;
    int64_t offset;
    int index_sync;
    const char *deinterlacer;
    enum QualityInput combed;
} ScoreAdvice;

/** Starts zeroed. */
typedef struct ScoreResult {
    int status;  ///< 0, SCORE_GATE_MISSED or another error
    int damaged; ///< the encode
    ScoreMessages messages;
    ScoreAdvice advice;

    const char *backend;
    int parts;
    int64_t frames_read, frames_scored, frames_unpaired;
    ScoreColumn *columns;
    int nb_columns;
} ScoreResult;

#define SCORE_GATE_MISSED AVERROR(ERANGE)

static inline int score_was_scored(const ScoreResult *result)
{
    return !result->status || result->status == SCORE_GATE_MISSED;
}

typedef struct ScoreLog {
    char *path;  ///< as the user gave it; NULL for no log
    char *draft; ///< where the filter writes
    char *file;  ///< that the draft replaces; NULL for a pipe or a device
} ScoreLog;

typedef struct ScoreEncode {
    ScoreFile file;
    ScoreLog log;
    int convert;
    int default_metrics;   ///< so those that cannot be measured are left out
    AVDictionary *options; ///< of the quality filter
    /** For the encode and for the source, after each is upright. NULL for none. */
    char *filters[QUALITY_NB_INPUTS];
    int filters_settled; ///< so no more are looked for

    int crop_was_found[QUALITY_NB_INPUTS]; ///< so that input must keep its size
    int offset_was_found;
    ScoreList adjustments; ///< what was done unasked
    ScoreResult result;
} ScoreEncode;

typedef struct ScoreRequest {
    ScoreFile source;
    ScoreEncode *encodes;
    int nb_encodes;
    const char *backend;
    int jobs; ///< 0 for automatic
    int json, list_devices;
} ScoreRequest;

/** The value of a filter option, or NULL. */
const char *score_option(const ScoreEncode *encode, const char *name);

int64_t score_offset(const ScoreEncode *encode);

/** Adds filters before or after those that an input has. */
int score_add_filters(ScoreEncode *encode, enum QualityInput input, const char *filters, int first);

/** The duration of a frame, at the declared rate. */
int64_t score_period(const ScoreFile *file);

int64_t score_frame_time(const AVFrame *frame);

/** Leaves it zeroed. */
void score_result_uninit(ScoreResult *result);

/** Frees the options, the filters and the result. */
void score_encode_uninit(ScoreEncode *encode);

#endif /* FFTOOLS_QUALITY_SCORE_REQUEST_H */
