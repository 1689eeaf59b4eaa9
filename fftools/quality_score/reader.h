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
 * Runs a decoder on a thread of its own, a few frames ahead.
 */

#ifndef FFTOOLS_QUALITY_SCORE_READER_H
#define FFTOOLS_QUALITY_SCORE_READER_H

#include "libavutil/thread.h"
#include "libavutil/threadmessage.h"

#include "decoder.h"

/** Starts zeroed, and must not move while it runs. */
typedef struct ScoreReader {
    ScoreDecoder *decoder;
    AVThreadMessageQueue *queue;
    pthread_t thread;
    int running;
    int jumped; ///< once stopped, whether the timestamps had to be repaired
} ScoreReader;

/** Takes the decoder, which may be NULL for want of memory. score_reader_stop() follows always. */
int score_reader_start(ScoreReader *reader, ScoreDecoder *decoder);

/** @return AVERROR_EOF at the end */
int score_reader_read(ScoreReader *reader, AVFrame *frame);

/** Adds the decoder's messages to the given ones. */
void score_reader_stop(ScoreReader *reader, ScoreMessages *messages);

#endif /* FFTOOLS_QUALITY_SCORE_READER_H */
