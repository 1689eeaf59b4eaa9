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
 * Where to cut a job into parts, and how many to decode at once.
 */

#ifndef FFTOOLS_QUALITY_SCORE_CUTS_H
#define FFTOOLS_QUALITY_SCORE_CUTS_H

#include "decoder.h"
#include "routes.h"

/** Of each input: what the alignment may hold, the jobs in flight and the decoder's own. */
#define SCORE_FRAMES_HELD 80
/** The filter's scratch memory, in reference frames. */
#define SCORE_SCRATCH_FRAMES 20

/** Encodes that are scored together. */
typedef struct ScoreGroup {
    ScoreFile *source;
    ScoreEncode **encodes;
    int count;
} ScoreGroup;

typedef struct ScoreCuts {
    int jobs;
    int nb_parts;
    int64_t *starts; ///< of the parts, on the source's clock; the first is SCORE_BEGINNING
} ScoreCuts;

/** Whether parts of an encode can be scored on their own. */
int score_can_split(const ScoreFile *source, const ScoreEncode *encode);

/** The device memory that scoring an encode may take, in bytes. */
uint64_t score_memory_needed(const ScoreFile *source, const ScoreEncode *encode);

/**
 * Chooses cuts at key frames. Fewer than two parts mean that the group is best scored in sequence.
 * The caller frees the starts.
 *
 * @param jobs as the user asked, or 0
 */
int score_cuts_choose(ScoreCuts *cuts, const ScoreGroup *group, ScoreDevices *devices, int jobs);

/** How far an encode's clock is ahead of the source's, for the same picture. */
int64_t score_lead(const ScoreFile *source, const ScoreEncode *encode);

/** From the start of a part to the end of a file whose clock has the given lead. */
ScoreSpan score_part_span(const ScoreCuts *cuts, int part, const ScoreFile *source, int64_t lead);

#endif /* FFTOOLS_QUALITY_SCORE_CUTS_H */
