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

#include "reader.h"

#define FRAMES_AHEAD 4
/**
 * More than the filter looks ahead. One program may be writing both inputs, and cannot go on with
 * the one that the filter waits for while the other's pipe is full.
 */
#define FRAMES_AHEAD_IN_PIPE 64

static void free_frame(void *message)
{
    av_frame_free(message);
}

static void *run(void *opaque)
{
    ScoreReader *reader = opaque;
    int ret             = 0;

    while (ret >= 0) {
        AVFrame *frame = av_frame_alloc();

        ret = frame ? score_decoder_read(reader->decoder, frame) : AVERROR(ENOMEM);
        if (ret < 0 || (ret = av_thread_message_queue_send(reader->queue, &frame, 0)) < 0)
            av_frame_free(&frame);
    }
    av_thread_message_queue_set_err_recv(reader->queue, ret);
    return NULL;
}

int score_reader_start(ScoreReader *reader, ScoreDecoder *decoder)
{
    int ret;

    *reader = (ScoreReader){ decoder };
    if (!decoder)
        return AVERROR(ENOMEM);
    ret = av_thread_message_queue_alloc(
        &reader->queue, decoder->file->can_reread ? FRAMES_AHEAD : FRAMES_AHEAD_IN_PIPE,
        sizeof(AVFrame *));
    if (ret < 0)
        return ret;
    av_thread_message_queue_set_free_func(reader->queue, free_frame);
    ret             = pthread_create(&reader->thread, NULL, run, reader);
    reader->running = !ret;
    return AVERROR(ret);
}

int score_reader_read(ScoreReader *reader, AVFrame *frame)
{
    AVFrame *next;
    const int ret = av_thread_message_queue_recv(reader->queue, &next, 0);

    if (ret < 0)
        return ret;
    av_frame_unref(frame);
    av_frame_move_ref(frame, next);
    av_frame_free(&next);
    return 0;
}

void score_reader_stop(ScoreReader *reader, ScoreMessages *messages)
{
    if (reader->running) {
        av_thread_message_queue_set_err_send(reader->queue, AVERROR_EXIT);
        pthread_join(reader->thread, NULL);
        reader->running = 0;
        reader->jumped  = reader->decoder->demuxer.jumped;
    }
    av_thread_message_queue_free(&reader->queue);
    score_decoder_free(&reader->decoder, messages);
}
