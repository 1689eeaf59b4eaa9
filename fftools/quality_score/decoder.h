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
 * A file's frames, upright and with the timestamps that ffmpeg would give them.
 *
 * Damage does not stop a decoder; it shows as errors among its messages. A frame's opaque is the
 * position of its packet in the file, which tells it from its twin in a still scene.
 */

#ifndef FFTOOLS_QUALITY_SCORE_DECODER_H
#define FFTOOLS_QUALITY_SCORE_DECODER_H

#include "libavcodec/avcodec.h"

#include "chain.h"
#include "demuxer.h"

/** The frames that are shown from start until before end. */
typedef struct ScoreSpan {
    int64_t start, end;
    int64_t slack; ///< it may start so much later, if a key frame is there
} ScoreSpan;

#define SCORE_WHOLE_FILE ((ScoreSpan){ SCORE_BEGINNING, SCORE_END })

typedef struct ScoreDecoder {
    const ScoreFile *file;
    ScoreSpan span;
    AVBufferRef *device;
    int threads;

    ScoreDemuxer demuxer;
    AVCodecContext *codec;
    AVPacket *packet;
    ScoreChain upright;
    AVFrame *unread; ///< if it has a picture, the next frame

    int64_t packets, frames; ///< so far
    int starts_with_key;
    int sought_start; ///< it has gone to --start, and is yet to decode a frame there
    int cannot_seek;
    int64_t last_pts, last_duration;
    int rotation; ///< of the first frame, as ff_quality_rotation() gives it

    ScoreMessages messages;
} ScoreDecoder;

/**
 * Opens nothing yet, so the work is done by the thread that reads.
 *
 * @param device decodes if it can, and must outlive the decoder; may be NULL
 */
ScoreDecoder *score_decoder_alloc(const ScoreFile *file, ScoreSpan span, AVBufferRef *device,
                                  int threads);

/** @return AVERROR_EOF at the end */
int score_decoder_read(ScoreDecoder *decoder, AVFrame *frame);

/** Adds its messages to the given ones, if any. Accepts NULL. */
void score_decoder_free(ScoreDecoder **decoder, ScoreMessages *messages);

#endif /* FFTOOLS_QUALITY_SCORE_DECODER_H */
