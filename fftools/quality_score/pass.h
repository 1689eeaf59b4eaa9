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
 * Scores several encodes against one decoding of their source.
 *
 * Each source frame goes to all of them before the next is read, so no frames pile up for one that
 * lags or has a hole.
 */

#ifndef FFTOOLS_QUALITY_SCORE_PASS_H
#define FFTOOLS_QUALITY_SCORE_PASS_H

#include <stdatomic.h>

#include "comparison.h"
#include "decoder.h"
#include "recording.h"

/** One encode in a pass. The caller sets the first members, and frees the others. */
typedef struct ScoreRun {
    ScoreEncode *encode;
    ScoreSpan span;
    ScoreComparison settings; ///< those of a part, or zeroed
    atomic_int *cancelled;    ///< may be NULL

    ScoreResult result;
    ScoreList notices;        ///< why earlier attempts failed; they are among its warnings too
    ScoreRecording recording; ///< of a part
} ScoreRun;

typedef struct ScorePass {
    ScoreFile *source;
    ScoreSpan span;
    ScoreRoute route;
    int jobs; ///< the passes that share the machine
    ScoreRun *runs;
    int nb_runs;

    ScoreMessages source_messages;
    int jumped; ///< the timestamps of a file had to be repaired
} ScorePass;

/** Gives each run a result. Runs that fail on a GPU are tried again, with less of it. */
void score_pass_run(ScorePass *pass);

#endif /* FFTOOLS_QUALITY_SCORE_PASS_H */
