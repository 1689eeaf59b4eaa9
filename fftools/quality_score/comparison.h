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
 * One quality filter. Ask which input it needs, send it that frame, and repeat.
 */

#ifndef FFTOOLS_QUALITY_SCORE_COMPARISON_H
#define FFTOOLS_QUALITY_SCORE_COMPARISON_H

#include "libavfilter/avfilter.h"
#include "libavfilter/quality/notes.h"

#include "request.h"
#include "routes.h"

/** The caller sets the first members, and leaves the others zeroed. */
typedef struct ScoreComparison {
    const ScoreEncode *encode;
    ScoreRoute route;
    int threads;

    /* For a part, which scores every pair and writes no log. */
    int is_part;
    int in_mid_stream; ///< so the offset is behind it, and the first frames need not be partners
    int64_t lead;      ///< of the encode's clock over the source's
    /** It ends soon after both inputs have reached these times. */
    int64_t until[QUALITY_NB_INPUTS];

    /* For stand-ins. */
    QualityLoader loader;
    const char *backend; ///< that scored them

    AVFrame *first[QUALITY_NB_INPUTS]; ///< until both are there
    AVRational rates[QUALITY_NB_INPUTS];
    AVFilterGraph *graph;
    AVFilterContext *sources[QUALITY_NB_INPUTS], *filter, *sink;
    AVFrame *output;
    int overlap; ///< the pairs that it has scored beyond those times
} ScoreComparison;

/** A part has reached its times. */
#define SCORE_PART_DONE FFERRTAG('P', 'A', 'R', 'T')

/** Whether the filter accepts an encode's options. It logs why not. */
int score_check_options(const ScoreEncode *encode);

/** Returns the input that it needs; AVERROR_EOF, SCORE_GATE_MISSED or SCORE_PART_DONE; or an error. */
int score_comparison_next(ScoreComparison *comparison);

/** Takes a frame's content, or NULL at the end of that input. */
int score_comparison_send(ScoreComparison *comparison, enum QualityInput input, AVFrame *frame,
                          AVRational rate);

/** Fills in a result, but for its messages, and frees all. The status is what ended it. */
void score_comparison_finish(ScoreComparison *comparison, int status, ScoreResult *result);

#endif /* FFTOOLS_QUALITY_SCORE_COMPARISON_H */
