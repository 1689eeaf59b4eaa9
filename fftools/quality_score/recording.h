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
 * What is left of a part once it is scored: its frames' stand-ins, with all that was measured.
 */

#ifndef FFTOOLS_QUALITY_SCORE_RECORDING_H
#define FFTOOLS_QUALITY_SCORE_RECORDING_H

#include "libavutil/fifo.h"

#include "request.h"

typedef struct ScoreTrack {
    AVFifo *stand_ins; ///< of AVFrame pointers, in order
    AVRational rate;
    int ended; ///< the last of them is the file's last
} ScoreTrack;

/** Starts zeroed. */
typedef struct ScoreRecording {
    ScoreTrack tracks[QUALITY_NB_INPUTS];
} ScoreRecording;

/** Adds a stand-in for a frame that is about to be scored, or the end for NULL. */
int score_track_record(ScoreTrack *track, AVFrame *frame, AVRational rate);

/**
 * Moves the next part's stand-ins to the end of a track. Where the two overlap, their notes are joined.
 *
 * @return AVERROR_INVALIDDATA unless they overlap, agree there, and have rising timestamps
 */
int score_track_splice(ScoreTrack *track, ScoreTrack *next);

/** The stand-in at a place in the track, or NULL. */
AVFrame *score_track_peek(const ScoreTrack *track, size_t index);

/** Takes out the first stand-in, if any. */
AVFrame *score_track_take(ScoreTrack *track);

/** Leaves it zeroed. */
void score_recording_uninit(ScoreRecording *recording);

#endif /* FFTOOLS_QUALITY_SCORE_RECORDING_H */
