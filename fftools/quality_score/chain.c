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

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"

#include "chain.h"

int score_add_source(AVFilterContext **source, AVFilterGraph *graph, const AVFrame *like,
                     AVRational rate)
{
    AVBufferSrcParameters *p = av_buffersrc_parameters_alloc();
    int ret                  = AVERROR(ENOMEM);

    if (p && (*source = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), "in"))) {
        p->format              = like->format;
        p->width               = like->width;
        p->height              = like->height;
        p->sample_aspect_ratio = like->sample_aspect_ratio;
        p->color_space         = like->colorspace;
        p->color_range         = like->color_range;
        p->alpha_mode          = like->alpha_mode;
        p->hw_frames_ctx       = like->hw_frames_ctx;
        p->time_base           = like->time_base;
        p->frame_rate          = rate;
        ret                    = av_buffersrc_parameters_set(*source, p);
    }
    av_free(p);
    return ret < 0 ? ret : avfilter_init_dict(*source, NULL);
}

int score_filters_are_stateless(const char *filters)
{
    static const char stateless[] = "colorspace,crop,format,hflip,null,pad,rotate,scale,setdar,"
                                    "setparams,setsar,transpose,vflip";
    AVFilterGraph *graph          = filters ? avfilter_graph_alloc() : NULL;
    AVFilterGraphSegment *segment = NULL;
    int all = graph && avfilter_graph_segment_parse(graph, filters, 0, &segment) >= 0 &&
              segment->nb_chains == 1;

    for (size_t i = 0; all && i < segment->chains[0]->nb_filters; i++)
        all = av_match_name(segment->chains[0]->filters[i]->filter_name, stateless);
    avfilter_graph_segment_free(&segment);
    avfilter_graph_free(&graph);
    return all || !filters;
}

int score_chain_init(ScoreChain *chain, const char *filters, AVRational rate)
{
    *chain = (ScoreChain){ filters, NULL, rate, rate, av_frame_alloc() };
    return chain->input ? 0 : AVERROR(ENOMEM);
}

/** Adds filters to a graph, and gives their open ends. */
static int parse(AVFilterGraph *graph, const char *filters, AVFilterInOut **in, AVFilterInOut **out)
{
    const int ret = graph ? avfilter_graph_parse2(graph, filters, in, out) : AVERROR(ENOMEM);

    if (ret < 0 || (*in && !(*in)->next && *out && !(*out)->next))
        return ret;
    av_log(NULL, AV_LOG_ERROR, "The filters '%s' must have one input and one output.\n", filters);
    return AVERROR(EINVAL);
}

int score_filters_check(const char *filters)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFilterInOut *in = NULL, *out = NULL;
    const int ret = parse(graph, filters, &in, &out);

    avfilter_inout_free(&in);
    avfilter_inout_free(&out);
    avfilter_graph_free(&graph);
    return ret;
}

static int build(ScoreChain *chain)
{
    AVFilterInOut *in = NULL, *out = NULL;
    int ret;

    chain->graph = avfilter_graph_alloc();
    if ((ret = parse(chain->graph, chain->filters, &in, &out)) >= 0 &&
        (ret = score_add_source(&chain->source, chain->graph, chain->input, chain->input_rate)) >=
            0 &&
        (ret = avfilter_graph_create_filter(&chain->sink, avfilter_get_by_name("buffersink"), "out",
                                            NULL, NULL, chain->graph)) >= 0 &&
        (ret = avfilter_link(chain->source, 0, in->filter_ctx, in->pad_idx)) >= 0 &&
        (ret = avfilter_link(out->filter_ctx, out->pad_idx, chain->sink, 0)) >= 0 &&
        (ret = avfilter_graph_config(chain->graph, NULL)) >= 0)
        chain->rate = av_buffersink_get_frame_rate(chain->sink);
    avfilter_inout_free(&in);
    avfilter_inout_free(&out);
    return ret;
}

static int fits(const AVFrame *frame, const AVFilterLink *link)
{
    return frame->width == link->w && frame->height == link->h && frame->format == link->format &&
           frame->colorspace == link->colorspace && frame->color_range == link->color_range;
}

void score_chain_send(ScoreChain *chain, AVFrame *frame)
{
    if (frame)
        av_frame_move_ref(chain->input, frame);
    chain->input_ended = !frame;
}

/** Gives the graph the waiting frame, or ends it. */
static int feed(ScoreChain *chain)
{
    int ret;

    if (!chain->input->buf[0])
        return av_buffersrc_add_frame(chain->source, NULL);
    if (chain->made_for && (chain->input->width != chain->made_for->width ||
                            chain->input->height != chain->made_for->height)) {
        av_log(NULL, AV_LOG_ERROR,
               "The size changes to %dx%d, for which the crop that was found is wrong. Give one "
               "for any size, such as crop=iw:ih*3/4.\n",
               chain->input->width, chain->input->height);
        return AVERROR_INVALIDDATA;
    }
    if (chain->graph)
        chain->rebuilding = !fits(chain->input, chain->source->outputs[0]);
    else if ((ret = build(chain)) < 0)
        return ret;
    return av_buffersrc_add_frame(chain->source, chain->rebuilding ? NULL : chain->input);
}

int score_chain_receive(ScoreChain *chain, AVFrame *frame)
{
    for (;;) {
        int ret = chain->graph ? av_buffersink_get_frame(chain->sink, frame) : AVERROR(EAGAIN);

        if (ret >= 0)
            frame->time_base = av_buffersink_get_time_base(chain->sink);
        if (ret == AVERROR_EOF && chain->rebuilding) {
            avfilter_graph_free(&chain->graph);
            chain->rebuilding = 0;
        } else if (ret != AVERROR(EAGAIN)) {
            return ret;
        }

        if (!chain->input->buf[0] && !(chain->input_ended && chain->graph))
            return chain->input_ended ? AVERROR_EOF : AVERROR(EAGAIN);
        if (!chain->filters || !*chain->filters) {
            av_frame_move_ref(frame, chain->input);
            return 0;
        }
        if ((ret = feed(chain)) < 0)
            return ret;
    }
}

void score_chain_uninit(ScoreChain *chain)
{
    avfilter_graph_free(&chain->graph);
    av_frame_free(&chain->input);
}
