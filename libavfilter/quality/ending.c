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

#include <stdlib.h>
#include <string.h>

#include "libavutil/mathematics.h"

#include "quality.h"
#include "report/summary.h"

typedef struct WaitingFrame {
    int64_t position;
    QualityEntry entry;
} WaitingFrame;

av_cold int ff_quality_run_init(QualityRun *run)
{
    run->position       = INT64_MIN;
    run->position_limit = run->duration_limit = INT64_MAX;
    if (!(run->waiting = av_fifo_alloc2(1, sizeof(WaitingFrame), AV_FIFO_FLAG_AUTO_GROW)))
        return AVERROR(ENOMEM);
    av_fifo_auto_grow_limit(run->waiting, SIZE_MAX);
    return 0;
}

static int commit_frames(QualityContext *s)
{
    QualityRun *run = &s->run;
    WaitingFrame frame;
    int ret = 0;

    while (ret >= 0 && av_fifo_can_read(run->waiting) > (size_t)run->unconfirmed) {
        av_fifo_peek(run->waiting, &frame, 1, 0);
        if (frame.position > run->position_limit)
            break;
        av_fifo_drain2(run->waiting, 1);
        ret = ff_quality_report_commit(&s->report, &frame.entry);
    }
    return ret;
}

int ff_quality_run_add(AVFilterContext *ctx, AVFrame *frame, const QualityEntry *entry)
{
    QualityRun *run            = &((QualityContext *)ctx->priv)->run;
    const AVRational time_base = ctx->outputs[0]->time_base;
    const int64_t time =
        frame->pts == AV_NOPTS_VALUE ? 0 : av_rescale_q(frame->pts, time_base, AV_TIME_BASE_Q);
    const WaitingFrame waiting = { FFMAX(time, av_sat_add64(run->position, 1)), *entry };
    int ret;

    if (run->tag_frames &&
        (ret = av_dict_set_int(&frame->metadata, "lavfi.report.position", waiting.position, 0)) < 0)
        return ret;
    if ((ret = av_fifo_write(run->waiting, &waiting, 1)) < 0)
        return ret;

    run->period = av_rescale_q(frame->duration, time_base, AV_TIME_BASE_Q);
    if (run->position == INT64_MIN)
        run->start = FFMIN(waiting.position, 0);
    else if (run->period <= 0)
        run->period = av_sat_sub64(waiting.position, run->position);
    run->position    = waiting.position;
    run->unconfirmed = 1;
    return 0;
}

int ff_quality_run_confirm(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    /* While a graph is freed, its links go before its filters. */
    if (ctx->outputs[0] && !ff_outlink_get_status(ctx->outputs[0]))
        s->run.unconfirmed = 0;
    return commit_frames(s);
}

void ff_quality_run_stop(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    /* A run that is cut short has pairs that are still to be checked. */
    if (!s->run.stopped && !s->run.error)
        s->run.error = ff_quality_pairing_check_offset(&s->inputs.pairing, 1);
    ff_quality_pipeline_uninit(&s->pipeline);
    ff_quality_inputs_uninit(&s->inputs);
    ff_quality_uploader_uninit(&s->uploader);
    s->run.stopped = 1;
}

/**
 * Whether a limit on the frames ended the run. The filter works ahead, so it may have seen the end
 * of its inputs as well, or not; that must make no difference.
 */
static int was_cut(const QualityRun *run)
{
    return !run->inputs_ended ||
           (run->position_limit != INT64_MAX && run->position >= run->position_limit);
}

/** Limits are rounded to whole frames, so the last frame may end up to one frame sooner. */
static int filled_duration(const QualityRun *run)
{
    const double end = (double)run->position + 2 * (double)run->period;

    return run->duration_limit != INT64_MAX &&
           end - (double)run->start > (double)run->duration_limit;
}

static int end_report(AVFilterContext *ctx, enum QualityEnding ending)
{
    QualityContext *s  = ctx->priv;
    const int complete = ending == QUALITY_END_OF_INPUT || ending == QUALITY_END_LIMIT;
    const int ret      = ff_quality_report_close(&s->report, complete);

    if (ending == QUALITY_END_FAILED)
        return ret;
    ff_quality_summary_print(&s->report, &s->inputs.pairing, complete);
    if (s->after_summary)
        s->after_summary(ctx);
    return ret < 0 ? ret : ff_quality_summary_judge(&s->report, ending);
}

int ff_quality_run_finish(AVFilterContext *ctx, int interrupted)
{
    QualityContext *s         = ctx->priv;
    QualityRun *run           = &s->run;
    enum QualityEnding ending = QUALITY_END_LIMIT;
    int ret;

    if (run->reported)
        return 0;
    run->reported = 1;
    ff_quality_run_stop(ctx);

    if (interrupted || run->error) {
        run->position_limit = INT64_MAX;
        run->unconfirmed    = 0;
    }
    /* With no limit, only a filter that rejects the last frame can have ended the run early. */
    ret = run->position_limit == INT64_MAX ? commit_frames(s) : ff_quality_run_confirm(ctx);
    if (!run->error)
        run->error = ret;

    if (run->error) {
        ending = QUALITY_END_FAILED;
    } else if (interrupted) {
        ending = QUALITY_END_INTERRUPTED;
    } else if (!was_cut(run)) {
        s->report.counts = s->inputs.pairing.counts;
        ending           = filled_duration(run) ? QUALITY_END_LIMIT : QUALITY_END_OF_INPUT;
    }
    ret = end_report(ctx, ending);
    return run->error ? run->error : ret;
}

int ff_quality_process_command(AVFilterContext *ctx, const char *command, const char *argument,
                               av_unused char *response, av_unused int response_size,
                               av_unused int flags)
{
    QualityContext *s  = ctx->priv;
    QualityRun *run    = &s->run;
    const char *text   = argument ? argument : "";
    const int64_t time = strtoll(text, NULL, 10);

    if (!strcmp(command, "report_optional"))
        return s->options.strict || s->options.gate.nb_conditions ? AVERROR(EINVAL) : 0;
    if (!strcmp(command, "report_defer")) {
        run->deferred       = 1;
        run->position_limit = INT64_MIN;
        return 0;
    }
    if (!run->deferred)
        return AVERROR(ENOSYS);

    if (!strcmp(command, "report_commit")) {
        run->position_limit = time;
        run->tag_frames     = time != INT64_MAX;
        if (run->error || run->reported)
            return 0;
        return run->error = commit_frames(s);
    }
    if (!strcmp(command, "report_reached"))
        return run->stopped || run->position >= time ? 0 : AVERROR(EAGAIN);
    if (!strcmp(command, "report_limit")) {
        run->duration_limit = time;
        return 0;
    }
    if (!strcmp(command, "report_finish")) {
        if (!run->error && !strcmp(text, "failed"))
            run->error = AVERROR_EXTERNAL;
        return ff_quality_run_finish(ctx, !strcmp(text, "interrupted"));
    }
    return AVERROR(ENOSYS);
}

av_cold void ff_quality_uninit(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    /* ffmpeg builds and frees a graph just to learn its pads, which deserves no report. */
    if (s->run.waiting && (s->run.error || s->run.position != INT64_MIN))
        ff_quality_run_finish(ctx, 1);
    ff_quality_run_stop(ctx);
    ff_quality_report_uninit(&s->report);
    ff_quality_options_uninit(ctx);
    av_fifo_freep2(&s->run.waiting);
}
