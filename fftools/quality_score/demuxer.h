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
 * The packets of one video stream, with the timestamps that ffmpeg would give them.
 */

#ifndef FFTOOLS_QUALITY_SCORE_DEMUXER_H
#define FFTOOLS_QUALITY_SCORE_DEMUXER_H

#include "libavformat/avformat.h"

#include "request.h"

/** Starts zeroed, and must not move while it is open. */
typedef struct ScoreDemuxer {
    AVFormatContext *format;
    AVStream *stream;
    int (*io_open)(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                   AVDictionary **options);
    int lost_segment;
    int64_t packets_end; ///< the position after the latest packet

    /* In the stream's time base. */
    int64_t shift; ///< added to all timestamps
    int64_t last_dts, next_dts;
    int64_t awaited_key; ///< after a seek, packets are skipped up to this one
    int jumped;          ///< the shift has changed, so a seek would find other timestamps
} ScoreDemuxer;

/** score_demuxer_close() follows even a failure. */
int score_demuxer_open(ScoreDemuxer *demuxer, const ScoreFile *file);

/** Whether it reads a playlist or a manifest. */
int score_demuxer_is_package(const ScoreDemuxer *demuxer);

int score_demuxer_read(ScoreDemuxer *demuxer, AVPacket *packet);

/**
 * Goes to the last key frame that is shown no later than a time, and gives its time. After
 * a failure the position is unknown.
 */
int score_demuxer_seek(ScoreDemuxer *demuxer, int64_t time, int64_t *key_time);

void score_demuxer_close(ScoreDemuxer *demuxer);

#endif /* FFTOOLS_QUALITY_SCORE_DEMUXER_H */
