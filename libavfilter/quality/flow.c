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
 * The life of a quality filter: frames go from the feed through the ring to the
 * report and the output, and a run ends complete, interrupted or failed.
 */

#include <string.h>

#include "libavfilter/avfilter_internal.h"

#include "quality.h"
#include "siblings.h"
#include "report/summary.h"
#include "align/tags.h"

/** Below that of a filter with a frame or a status to handle. */
#define PRIORITY 100

av_cold int ff_quality_init(AVFilterContext *ctx, const QualityBackend *backend)
{
    QualityContext *s = ctx->priv;

    s->backend = backend;
    ff_quality_ring_init(&s->ring, ctx, backend,
                         &(QualityRequest){ &s->features, s->options.scaler });
    ff_quality_report_init(&s->report, ctx, backend->name, &s->features, &s->options);
    return ff_quality_options_check(ctx);
}

/**
 * Submits jobs while there are frames and room for them.
 *
 * @return 1 if there is nothing to do but wait for the oldest job, 0 if an input must deliver
 */
static int fill_ring(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    while (!ff_quality_ring_is_full(&s->ring)) {
        const AVFrame *distorted, *reference;
        int ret = ff_quality_feed_next(&s->feed);

        if (ret == AVERROR(EAGAIN))
            return ff_quality_pairing_is_counting(&s->feed.pairing);
        if (ret < 0)
            return ret == AVERROR_EOF ? 1 : ret;

        distorted = s->feed.job.frames[QUALITY_DISTORTED];
        reference = s->feed.job.frames[QUALITY_REFERENCE];
        ret       = ff_quality_ring_submit(&s->ring, &s->feed.job);
        if (ret < 0)
            return ret == AVERROR(EAGAIN) ? 1 : ret;
        if (ret) {
            ff_quality_tags_check_aspect(ctx, distorted, reference);
            if ((ret = ff_quality_report_setup(&s->report, &s->ring.plan.setup)) < 0)
                return ret;
        }
    }
    return 1;
}

/** Passes on the oldest frame. Only one, so that the next filter can say that it has had enough. */
static int output_frame(AVFilterContext *ctx, int wait)
{
    QualityContext *s      = ctx->priv;
    const int64_t *results = NULL;
    QualityJob job;
    int ret = ff_quality_ring_collect(&s->ring, wait, &job, &results);

    if (ret < 0)
        return ret;
    if ((ret = ff_quality_report_frame(&s->report, &s->ring.plan, &job, results)) < 0) {
        ff_quality_job_free(&job);
        return ret;
    }
    av_frame_free(&job.frames[QUALITY_REFERENCE]);
    ff_filter_set_ready(ctx, PRIORITY);
    return ff_filter_frame(ctx->outputs[0], job.frames[QUALITY_DISTORTED]);
}

/** The input of a trim filter, such as the one that -t adds, if the output leads straight to one. */
static AVFilterLink *link_to_trim(const AVFilterContext *ctx)
{
    AVFilterLink *link = ctx->outputs[0];

    /* While the graph is freed, the links go one by one. */
    for (; link && link->dst->nb_inputs == 1 && link->dst->nb_outputs == 1;
         link = link->dst->outputs[0])
        if (!strcmp(link->dst->filter->name, "trim"))
            return link;
    return NULL;
}

/** Whether a filter on the way to trim is due to run before this one would at PRIORITY. */
static int trim_is_behind(const AVFilterContext *ctx)
{
    const AVFilterLink *last = link_to_trim(ctx);

    for (AVFilterLink *link = ctx->outputs[0]; last && link->src != last->dst;
         link               = link->dst->outputs[0])
        if (fffilterctx(link->dst)->ready > PRIORITY)
            return 1;
    return 0;
}

/** Counts the frame last passed on, unless it was the one that told trim that the time is up. */
static int commit_frame(AVFilterContext *ctx)
{
    QualityContext *s  = ctx->priv;
    AVFilterLink *trim = s->report.entry.pending ? link_to_trim(ctx) : NULL;

    if (trim && ff_outlink_get_status(trim))
        s->report.entry.pending = 0;
    return ff_quality_report_commit(&s->report);
}

static void request_frame(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;
    AVFilterLink *lagging   = NULL;

    if (ff_quality_pairing_is_counting(&s->feed.pairing))
        lagging = ff_quality_siblings_lagging_input(ctx);
    ff_inlink_request_frame(lagging ? lagging : ctx->inputs[s->feed.wanted]);
}

/** Frees the frames, ends the log, prints the summary and reaches a verdict. */
static void finish(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    ff_quality_ring_uninit(&s->ring);
    ff_quality_feed_uninit(&s->feed);
    s->finished = 1;
    s->verdict  = commit_frame(ctx);
    if (!s->verdict)
        s->verdict = ff_quality_report_close(&s->report, !s->interrupted && !s->error);
    /* ffmpeg builds and frees a graph just to learn its pads. */
    if (s->error || (s->interrupted && !s->feed.pairing.tracks[QUALITY_DISTORTED].count))
        return;

    ff_quality_summary_print(&s->report, &s->feed.pairing, !s->interrupted);
    if (s->interrupted)
        ff_quality_summary_waive(&s->report);
    else if (!s->verdict)
        s->verdict = ff_quality_summary_judge(&s->report);
}

/** Ends the output, or fails once the frames already passed on have been taken. */
static int wind_up(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;
    AVFilterLink *outlink   = ctx->outputs[0];
    const int closed        = ff_outlink_get_status(outlink);

    if (!s->finished)
        finish(ctx);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        ff_inlink_set_status(ctx->inputs[i], AVERROR_EOF);

    if (ff_quality_siblings_must_fail(ctx))
        return closed || ff_outlink_frame_wanted(outlink) ? ff_quality_siblings_take_verdict(ctx)
                                                          : 0;
    if (!closed)
        ff_outlink_set_status(outlink, AVERROR_EOF, s->feed.end_pts);
    return 0;
}

static int step(AVFilterContext *ctx)
{
    QualityContext *s     = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    int ret;

    if (s->report.entry.pending && trim_is_behind(ctx)) {
        ff_filter_set_ready(ctx, PRIORITY);
        return 0;
    }
    if ((ret = commit_frame(ctx)) < 0)
        return ret;
    if (s->finished || ff_outlink_get_status(outlink))
        return wind_up(ctx);

    if ((ret = fill_ring(ctx)) < 0)
        return ret;
    if ((ret = output_frame(ctx, ret)) != AVERROR(EAGAIN))
        return ret;

    if (s->feed.ended) {
        s->report.counts = s->feed.pairing.counts;
        return wind_up(ctx);
    }
    if (ff_outlink_frame_wanted(outlink))
        request_frame(ctx);
    return 0;
}

int ff_quality_activate(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    if (!s->error)
        s->error = step(ctx);
    return s->error;
}

static int refuse_rebuild(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    av_log(ctx, AV_LOG_ERROR,
           "An input changes its size, format or tags in mid-stream, and scoring cannot go on in a "
           "rebuilt filter graph. Put -reinit_filter 0 before each -i%s.\n",
           s->backend->hw_format == AV_PIX_FMT_NONE
               ? ""
               : ", decode in software and use the quality filter");
    s->error = AVERROR(EINVAL);
    return s->error;
}

/**
 * Through these ffmpeg says what the links cannot.
 *
 * rebuild:   The graph is to be replaced, which would lose the frames that wait in it and
 *            overwrite the log.
 * interrupt: The run is being cut short; an end of input is not the end of the video.
 * idle:      Fails while the filter still has work, for which the run then goes on.
 * finish:    The graph will not run again. This is the last chance to fail.
 */
int ff_quality_process_command(AVFilterContext *ctx, const char *command,
                               av_unused const char *argument, av_unused char *response,
                               av_unused int response_size, av_unused int flags)
{
    QualityContext *s = ctx->priv;

    if (!strcmp(command, "rebuild"))
        return refuse_rebuild(ctx);
    if (!strcmp(command, "interrupt")) {
        s->interrupted = 1;
        return 0;
    }
    if (!strcmp(command, "idle"))
        return s->finished ? 0 : AVERROR(EBUSY);
    if (strcmp(command, "finish") != 0)
        return AVERROR(ENOSYS);

    if (!s->finished)
        finish(ctx);
    return ff_quality_siblings_must_fail(ctx) ? ff_quality_siblings_take_verdict(ctx) : 0;
}

av_cold void ff_quality_uninit(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    s->interrupted = 1;
    if (!s->finished)
        finish(ctx);
    else if (s->verdict)
        ff_quality_summary_waive(&s->report);
    ff_quality_report_uninit(&s->report);
    ff_quality_features_uninit(&s->features);
}
