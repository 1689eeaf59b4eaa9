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

#include <limits.h>

#include "libavutil/mem.h"

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavfilter/quality/quality.h"

#include "chain.h"
#include "comparison.h"

/** Enough for motion's window, and to see that the next part has decoded the same pictures. */
#define OVERLAP 4

static int list_options(const ScoreComparison *c, AVDictionary **options)
{
    const ScoreLog *log = &c->encode->log;
    int ret             = av_dict_copy(options, c->encode->options, 0);

    /* These count frames from the very first. */
    if (c->is_part) {
        av_dict_set(options, "n_subsample", NULL, 0);
        av_dict_set(options, "enable", NULL, 0);
    }
    if (c->in_mid_stream)
        av_dict_set(options, "offset", NULL, 0);
    if (ret < 0 || c->is_part || !log->draft)
        return ret;
    ret = av_dict_set_int(options, "log_fmt", ff_quality_log_format_of_path(log->path),
                          AV_DICT_DONT_OVERWRITE);
    return ret < 0 ? ret : av_dict_set(options, "log_path", log->draft, 0);
}

static int add_filter(ScoreComparison *c)
{
    const QualityText name =
        ff_quality_text(c->route.device ? "quality_%s" : "quality", score_route_backend(&c->route));
    AVDictionary *options = NULL;
    QualityContext *s;
    int ret;

    if (!(c->graph = avfilter_graph_alloc()))
        return AVERROR(ENOMEM);
    c->graph->nb_threads = c->threads;
    if (!(c->filter = avfilter_graph_alloc_filter(c->graph, avfilter_get_by_name(name.text), "q")))
        return AVERROR(ENOMEM);

    if ((ret = list_options(c, &options)) >= 0)
        ret = av_opt_set_dict2(c->filter, &options, AV_OPT_SEARCH_CHILDREN);
    if (ret >= 0 && options) {
        av_log(NULL, AV_LOG_ERROR, "The filter has no option %s; see ffmpeg -h filter=quality.\n",
               av_dict_iterate(options, NULL)->key);
        ret = AVERROR_OPTION_NOT_FOUND;
    }
    av_dict_free(&options);
    if (ret < 0 || (ret = av_buffer_replace(&c->filter->hw_device_ctx, c->route.device)) < 0)
        return ret;

    s                           = c->filter->priv;
    s->loader                   = c->loader;
    s->options.backend_name     = c->backend;
    s->options.all_statistics   = !c->is_part;
    s->options.all_possible     = c->encode->default_metrics;
    s->options.offset_was_found = c->encode->offset_was_found;
    return avfilter_init_dict(c->filter, NULL);
}

int score_check_options(const ScoreEncode *encode)
{
    ScoreComparison c = { encode, .threads = 1 };
    const int ret     = add_filter(&c);

    avfilter_graph_free(&c.graph);
    return ret;
}

static int send_frame(ScoreComparison *c, enum QualityInput input, AVFrame *frame)
{
    return av_buffersrc_add_frame_flags(c->sources[input], frame,
                                        AV_BUFFERSRC_FLAG_NO_CHECK_FORMAT);
}

static int open_graph(ScoreComparison *c)
{
    int ret = (c->output = av_frame_alloc()) ? add_filter(c) : AVERROR(ENOMEM);
    QualityContext *s;

    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++)
        if ((ret = score_add_source(&c->sources[i], c->graph, c->first[i], c->rates[i])) >= 0)
            ret = avfilter_link(c->sources[i], 0, c->filter, i);
    if (ret < 0 ||
        (ret = avfilter_graph_create_filter(&c->sink, avfilter_get_by_name("buffersink"), "out",
                                            NULL, NULL, c->graph)) < 0 ||
        (ret = avfilter_link(c->filter, 0, c->sink, 0)) < 0 ||
        (ret = avfilter_graph_config(c->graph, NULL)) < 0)
        return ret == SCORE_GATE_MISSED ? AVERROR(EINVAL) : ret;

    s = c->filter->priv;
    if (c->in_mid_stream && s->options.sync == QUALITY_SYNC_START)
        s->inputs.pairing.delay = score_frame_time(c->first[QUALITY_DISTORTED]) - c->lead -
                                  score_frame_time(c->first[QUALITY_REFERENCE]);
    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++)
        ret = send_frame(c, i, c->first[i]);
    return ret;
}

int score_comparison_send(ScoreComparison *c, enum QualityInput input, AVFrame *frame,
                          AVRational rate)
{
    if (c->graph)
        return send_frame(c, input, frame);
    if (!frame) {
        av_log(NULL, AV_LOG_ERROR, "The %s has no frames to score.\n",
               input == QUALITY_DISTORTED ? "encode" : "source");
        return AVERROR_INVALIDDATA;
    }
    if (!(c->first[input] = av_frame_alloc()))
        return AVERROR(ENOMEM);
    av_frame_move_ref(c->first[input], frame);
    c->rates[input] = rate;
    return c->first[!input] ? open_graph(c) : 0;
}

static int is_beyond_part(const ScoreComparison *c, const AVFrame *frame)
{
    const int64_t pts[QUALITY_NB_INPUTS] = { frame->pts, ff_quality_noted_partner(frame) };

    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        if (pts[i] == AV_NOPTS_VALUE ||
            av_rescale_q(pts[i], c->filter->inputs[i]->time_base, AV_TIME_BASE_Q) < c->until[i])
            return 0;
    return 1;
}

int score_comparison_next(ScoreComparison *c)
{
    int ret;

    if (!c->graph)
        return c->first[QUALITY_DISTORTED] ? QUALITY_REFERENCE : QUALITY_DISTORTED;
    while ((ret = av_buffersink_get_frame(c->sink, c->output)) >= 0) {
        c->overlap += c->is_part && is_beyond_part(c, c->output);
        av_frame_unref(c->output);
        if (c->overlap == OVERLAP)
            return SCORE_PART_DONE;
    }
    return ret == AVERROR(EAGAIN) ? (int)((QualityContext *)c->filter->priv)->inputs.wanted : ret;
}

static int copy_scores(const QualityReport *report, ScoreResult *result)
{
    result->frames_scored   = report->scored;
    result->frames_unpaired = ff_quality_unpaired(&report->counts, QUALITY_DISTORTED) +
                              ff_quality_unpaired(&report->counts, QUALITY_REFERENCE);
    if (!(result->columns = av_calloc(report->nb_columns, sizeof(*result->columns))))
        return AVERROR(ENOMEM);
    for (int i = 0; report->scored && i < report->nb_columns; i++) {
        const QualityKey *key = report->columns[i].key;
        char *name;

        if (!key->name)
            continue;
        if (!(name = av_strdup(key->name)))
            return AVERROR(ENOMEM);
        result->columns[result->nb_columns++] =
            (ScoreColumn){ name, key->in_summary, key->scale, report->columns[i].summary };
    }
    return 0;
}

void score_comparison_finish(ScoreComparison *c, int status, ScoreResult *result)
{
    ScoreMessages *outer;
    int ret;

    result->status  = status == AVERROR_EOF ? 0 : status;
    result->backend = c->backend ? c->backend : score_route_backend(&c->route);
    result->parts   = 1;
    if (c->sink) {
        const QualityContext *s = c->filter->priv;
        const QualityPairing *p = &s->inputs.pairing;

        result->frames_read = p->counts.frames[QUALITY_DISTORTED];
        result->advice = (ScoreAdvice){ p->has_right_offset && !s->options.strict, p->right_offset,
                                        p->needs_index_sync, s->inputs.check.fields.remedy,
                                        s->inputs.check.fields.combed };
        if (score_was_scored(result) && (ret = copy_scores(&s->report, result)) < 0)
            result->status = ret;
    }

    /* A filter that is freed in mid-run says that it was interrupted. */
    outer = score_messages_mute();
    avfilter_graph_free(&c->graph);
    score_messages_route(outer);
    av_frame_free(&c->output);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_frame_free(&c->first[i]);
}
