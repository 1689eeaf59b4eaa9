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
 * A chain of filters for one stream of frames. It is built anew when their size or format changes.
 */

#ifndef FFTOOLS_QUALITY_SCORE_CHAIN_H
#define FFTOOLS_QUALITY_SCORE_CHAIN_H

#include "libavfilter/avfilter.h"

typedef struct ScoreChain {
    const char *filters;     ///< NULL or empty to pass the frames on
    const AVFrame *made_for; ///< if set, frames of another size are an error
    AVRational input_rate, rate;
    AVFrame *input;
    int input_ended, rebuilding;

    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} ScoreChain;

/** score_chain_uninit() follows even a failure. */
int score_chain_init(ScoreChain *chain, const char *filters, AVRational rate);

/** Takes a frame's content, or NULL at the end. Only after score_chain_receive() has asked for it. */
void score_chain_send(ScoreChain *chain, AVFrame *frame);

/** @return AVERROR(EAGAIN) for want of a frame, AVERROR_EOF at the end */
int score_chain_receive(ScoreChain *chain, AVFrame *frame);

/** Accepts a zeroed chain. */
void score_chain_uninit(ScoreChain *chain);

/** Logs why filters cannot be a chain, whatever the frames. */
int score_filters_check(const char *filters);

/** Whether filters treat each frame on its own, so that they can start anywhere. */
int score_filters_are_stateless(const char *filters);

/** Adds a buffer source for frames like the given one. */
int score_add_source(AVFilterContext **source, AVFilterGraph *graph, const AVFrame *like,
                     AVRational rate);

#endif /* FFTOOLS_QUALITY_SCORE_CHAIN_H */
