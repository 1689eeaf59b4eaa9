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
 * Joins the parts of one encode, by sending their stand-ins through one filter in order.
 * libavfilter/quality/notes.h says why that gives the result of a sequential run.
 */

#ifndef FFTOOLS_QUALITY_SCORE_MERGE_H
#define FFTOOLS_QUALITY_SCORE_MERGE_H

#include "loader.h"
#include "pass.h"

/** Must not move once it is initialised. */
typedef struct ScoreMerge {
    ScoreComparison comparison;
    ScoreRecording waiting;
    ScoreLoader loaders[QUALITY_NB_INPUTS];
    int64_t frames;
    int gave_up;
    ScoreResult result;
} ScoreMerge;

void score_merge_init(ScoreMerge *merge, const ScoreFile *source, const ScoreEncode *encode,
                      const ScoreCuts *cuts);

/**
 * Takes the recordings of the parts in order.
 *
 * @return 1 if it needs the next. Otherwise it has freed all but its result, or has given up, and
 *         then the encode must be scored in sequence.
 */
int score_merge_add(ScoreMerge *merge, int part, ScoreRun *run);

/** For a merge that still needs parts. */
void score_merge_give_up(ScoreMerge *merge);

#endif /* FFTOOLS_QUALITY_SCORE_MERGE_H */
