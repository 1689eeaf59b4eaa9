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
 * The flow of frames through a quality filter: from the inputs, in pairs, through the back end to
 * the output.
 */

#include "libavfilter/avfilter_internal.h"

#include "convert.h"
#include "quality.h"

/** Below that of a filter with a frame or a status to handle. */
#define PRIORITY 100

av_cold int ff_quality_init(AVFilterContext *ctx, const QualityBackend *backend)
{
    QualityContext *s = ctx->priv;
    const int ret     = ff_quality_run_init(&s->run);

    s->backend = backend;
    return ret < 0 ? ret : ff_quality_options_check(ctx);
}

int ff_quality_load(AVFilterContext *ctx, enum QualityInput input, AVFrame **frame)
{
    QualityContext *s = ctx->priv;
    AVFrame *loaded;
    int ret;

    if (!ff_quality_is_stand_in(*frame))
        return 0;
    if (!(loaded = av_frame_alloc()))
        return AVERROR(ENOMEM);
    if ((ret = s->loader.load(s->loader.opaque, input, *frame, loaded)) >= 0 &&
        (ret = av_buffer_replace(&loaded->opaque_ref, (*frame)->opaque_ref)) >= 0 &&
        (ret = ff_quality_convert(ctx, &s->inputs.converter, input, &loaded)) >= 0)
        FFSWAP(AVFrame *, *frame, loaded);
    av_frame_free(&loaded);
    return ret;
}

/**
 * Submits jobs while there are frames and room for them.
 *
 * @return 1 if there is nothing to do but wait for the oldest job, 0 if an input must deliver
 */
static int fill_pipeline(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    while (!ff_quality_pipeline_is_full(&s->pipeline)) {
        int ret = ff_quality_inputs_next(&s->inputs);

        /* After the last distorted frame, the rest of the reference is only counted. */
        if (ret == AVERROR_EOF ||
            (ret == AVERROR(EAGAIN) && ff_quality_pairing_is_counting(&s->inputs.pairing))) {
            ff_quality_pipeline_flush(&s->pipeline);
            break;
        }
        if (ret < 0)
            return ret == AVERROR(EAGAIN) ? 0 : ret;
        if ((ret = ff_quality_pipeline_submit(&s->pipeline, &s->inputs.job)) < 0)
            return ret;
    }
    return 1;
}

static int report_job(QualityContext *s, QualityJob *job, QualityEntry *entry)
{
    QualityPipeline *pipeline = &s->pipeline;
    const int scored          = !!job->frames[QUALITY_REFERENCE];
    int ret;

    if (scored && pipeline->new_plan) {
        pipeline->new_plan = 0;
        if ((ret = ff_quality_report_setup(&s->report, &pipeline->ring.plan.setup)) < 0)
            return ret;
    }
    if (scored)
        ff_quality_models_score(&s->models, pipeline->scores);
    return ff_quality_report_frame(&s->report, &job->pair, scored ? pipeline->scores : NULL,
                                   &job->frames[QUALITY_DISTORTED]->metadata, entry);
}

/** Passes on the oldest frame. Only one, so that the next filter can say that it has had enough. */
static int output_frame(AVFilterContext *ctx, int wait)
{
    QualityContext *s = ctx->priv;
    QualityEntry entry;
    QualityJob job;
    int ret = ff_quality_pipeline_collect(&s->pipeline, wait, &job);

    if (ret < 0)
        return ret;
    if ((ret = report_job(s, &job, &entry)) < 0 ||
        (ret = ff_quality_restore(&job.frames[QUALITY_DISTORTED])) < 0 ||
        (ret = ff_quality_run_add(ctx, job.frames[QUALITY_DISTORTED], &entry)) < 0) {
        ff_quality_job_free(&job);
        return ret;
    }
    av_frame_free(&job.frames[QUALITY_REFERENCE]);
    ff_filter_set_ready(ctx, PRIORITY);
    return ff_filter_frame(ctx->outputs[0], job.frames[QUALITY_DISTORTED]);
}

/** Whether any filter has a frame or a status to handle, such as the frame last passed on. */
static int graph_is_busy(const AVFilterGraph *graph)
{
    for (unsigned i = 0; i < graph->nb_filters; i++)
        if (fffilterctx(graph->filters[i])->ready > PRIORITY)
            return 1;
    return 0;
}

/** Whether a link is at most so many filters downstream. Graphs can have cycles. */
static int leads_to(const AVFilterContext *ctx, const AVFilterLink *link, unsigned steps)
{
    for (unsigned i = 0; steps && i < ctx->nb_outputs; i++) {
        if (ctx->outputs[i] == link || leads_to(ctx->outputs[i]->dst, link, steps - 1))
            return 1;
    }
    return 0;
}

/**
 * The input for which another quality filter waits while its reference frames pile up, or NULL.
 * Links have no back pressure: reading on through a shared reference would queue all of it there.
 */
static AVFilterLink *find_lagging_input(const AVFilterContext *ctx)
{
    for (unsigned i = 0; i < ctx->graph->nb_filters; i++) {
        const AVFilterContext *other = ctx->graph->filters[i];
        AVFilterLink *distorted;

        if (!(other->filter->flags & AVFILTER_FLAG_REPORTS) ||
            other->nb_inputs != QUALITY_NB_INPUTS)
            continue;
        distorted = other->inputs[QUALITY_DISTORTED];
        if (ff_inlink_queued_frames(other->inputs[QUALITY_REFERENCE]) &&
            !ff_inlink_queued_frames(distorted) && !ff_outlink_get_status(distorted) &&
            !leads_to(ctx, distorted, ctx->graph->nb_filters))
            return distorted;
    }
    return NULL;
}

static void request_frame(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;
    AVFilterLink *lagging   = NULL;

    if (ff_quality_pairing_is_counting(&s->inputs.pairing))
        lagging = find_lagging_input(ctx);
    ff_inlink_request_frame(lagging ? lagging : ctx->inputs[s->inputs.wanted]);
}

/** Closes the inputs and the output. Unless the caller has deferred the report, it is due now. */
static int close_links(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;
    AVFilterLink *outlink   = ctx->outputs[0];
    const int closed        = ff_outlink_get_status(outlink);
    int ret;

    ff_quality_run_stop(ctx);
    if (s->run.error)
        return s->run.error;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        ff_inlink_set_status(ctx->inputs[i], AVERROR_EOF);

    if (!s->run.deferred) {
        /* An error must not overtake the frames that have been passed on. */
        if (!closed && !ff_outlink_frame_wanted(outlink))
            return 0;
        if ((ret = ff_quality_run_finish(ctx, 0)) < 0)
            return ret;
    }
    if (!closed)
        ff_outlink_set_status(outlink, AVERROR_EOF, s->inputs.end_pts);
    return 0;
}

static int step(AVFilterContext *ctx)
{
    QualityContext *s     = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    int ret;

    if (s->run.stopped)
        return close_links(ctx);
    if (s->run.unconfirmed && graph_is_busy(ctx->graph)) {
        ff_filter_set_ready(ctx, PRIORITY);
        return 0;
    }
    if ((ret = ff_quality_run_confirm(ctx)) < 0)
        return ret;
    if (ff_outlink_get_status(outlink))
        return close_links(ctx);

    if ((ret = fill_pipeline(ctx)) < 0)
        return ret;
    if ((ret = output_frame(ctx, ret)) != AVERROR(EAGAIN))
        return ret;

    if (s->inputs.ended) {
        s->run.inputs_ended = 1;
        return close_links(ctx);
    }
    if (ff_outlink_frame_wanted(outlink))
        request_frame(ctx);
    return 0;
}

int ff_quality_activate(AVFilterContext *ctx)
{
    QualityRun *run = &((QualityContext *)ctx->priv)->run;

    if (!run->error)
        run->error = step(ctx);
    return run->error;
}
