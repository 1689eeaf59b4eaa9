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

#include "loader.h"
#include "probe.h"

static void close_decoder(ScoreLoader *l)
{
    score_decoder_free(&l->decoder, NULL);
    score_chain_uninit(&l->chain);
}

static int position_before(ScoreLoader *l, int64_t time)
{
    int part = l->cuts->nb_parts;
    ScoreSpan span;

    do
        span = score_part_span(l->cuts, --part, l->source, l->lead);
    while (part && span.start + span.slack > time);
    if (l->decoder && l->position < time && l->position >= span.start)
        return 0;

    close_decoder(l);
    l->decoder = score_decoder_alloc(l->file, span, NULL, score_decoder_threads(1));
    return l->decoder ? score_chain_init(&l->chain, l->filters, l->file->rate) : AVERROR(ENOMEM);
}

static int read_frame(ScoreLoader *l, AVFrame *frame)
{
    int ret;

    av_frame_unref(frame);
    while ((ret = score_chain_receive(&l->chain, frame)) == AVERROR(EAGAIN) &&
           (ret = score_decoder_read(l->decoder, frame)) >= 0)
        score_chain_send(&l->chain, frame);
    l->decoded++;
    return ret;
}

int score_loader_load(ScoreLoader *l, const AVFrame *stand_in, AVFrame *frame)
{
    AVFrame **slot;
    int ret;

    for (int i = 0; i < FF_ARRAY_ELEMS(l->recent); i++)
        if (l->recent[i] && l->recent[i]->pts == stand_in->pts)
            return av_frame_ref(frame, l->recent[i]);

    ret = position_before(l, score_frame_time(stand_in));
    while (ret >= 0 && (ret = read_frame(l, frame)) >= 0 && frame->pts < stand_in->pts)
        continue;
    if (ret < 0 || frame->pts != stand_in->pts || frame->opaque != stand_in->opaque)
        return AVERROR_INVALIDDATA;

    l->position = score_frame_time(frame);
    slot        = &l->recent[l->loaded++ % FF_ARRAY_ELEMS(l->recent)];
    av_frame_free(slot);
    return (*slot = av_frame_clone(frame)) ? 0 : AVERROR(ENOMEM);
}

void score_loader_close(ScoreLoader *l)
{
    close_decoder(l);
    for (int i = 0; i < FF_ARRAY_ELEMS(l->recent); i++)
        av_frame_free(&l->recent[i]);
}
