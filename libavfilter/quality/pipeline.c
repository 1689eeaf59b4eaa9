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

#include <string.h>

#include "libavfilter/filters.h"

#include "notes.h"
#include "pipeline.h"
#include "quality.h"

/** In QualityJob.nb_pairs. */
#define NOT_KNOWN (-1)

av_cold int ff_quality_pipeline_init(QualityPipeline *pipeline, AVFilterContext *ctx,
                                     const QualityBackend *backend, const QualityRequest *request)
{
    const int ret = ff_quality_workers_init(&pipeline->workers, request->features,
                                            ff_filter_get_nb_threads(ctx));

    if (ret < 0)
        return ret;
    ff_quality_ring_init(&pipeline->ring, ctx, backend, request);
    return ff_quality_history_init(&pipeline->history, ctx, backend, request->features);
}

static int can_start(const QualityPipeline *pipeline)
{
    return pipeline->nb_waiting && pipeline->waiting[0].nb_pairs != NOT_KNOWN;
}

static int has_idle_thread(const QualityPipeline *pipeline)
{
    return pipeline->workers.count < pipeline->workers.nb_threads;
}

int ff_quality_pipeline_is_full(const QualityPipeline *pipeline)
{
    return can_start(pipeline) ||
           (ff_quality_ring_is_full(&pipeline->ring) && !has_idle_thread(pipeline));
}

/** Moves the oldest job of the ring on to the workers. */
static int hand_over(QualityPipeline *pipeline, int wait)
{
    const int64_t *results;
    QualityJob job;
    const int ret = ff_quality_ring_collect(&pipeline->ring, wait, &job, &results);

    return ret < 0
               ? ret
               : ff_quality_workers_submit(&pipeline->workers, &job, &pipeline->ring.plan, results);
}

/** Moves jobs to the ring while it takes them. */
static int start_jobs(QualityPipeline *pipeline)
{
    while (can_start(pipeline)) {
        int ret;

        if (ff_quality_ring_is_full(&pipeline->ring) && has_idle_thread(pipeline) &&
            (ret = hand_over(pipeline, 1)) < 0)
            return ret;
        pipeline->ring.plan_is_held = pipeline->workers.count;
        ret = ff_quality_ring_submit(&pipeline->ring, &pipeline->waiting[0]);
        if (ret < 0)
            return ret == AVERROR(EAGAIN) ? 0 : ret;
        pipeline->new_plan |= ret;
        pipeline->nb_waiting--;
        memmove(pipeline->waiting, pipeline->waiting + 1,
                pipeline->nb_waiting * sizeof(QualityJob));
    }
    return 0;
}

/** Lets those jobs go on that at least so many pairs have followed. */
static void release_jobs(QualityPipeline *pipeline, int nb_later_pairs)
{
    const int64_t nb_pairs = pipeline->history.nb_frames;

    for (QualityJob *job = pipeline->waiting; job < pipeline->waiting + pipeline->nb_waiting; job++)
        if (job->nb_pairs == NOT_KNOWN && job->number + nb_later_pairs < nb_pairs)
            job->nb_pairs = nb_pairs;
}

void ff_quality_pipeline_flush(QualityPipeline *pipeline)
{
    release_jobs(pipeline, 0);
}

static size_t size_of_scores(const QualityPipeline *pipeline)
{
    return pipeline->ring.request.features->nb_keys * sizeof(QualityScore);
}

/** Gives a job its scores if they have been noted, and else its pictures. */
static int use_notes(const QualityPipeline *pipeline, QualityJob *job)
{
    int ret = 0;

    job->noted = ff_quality_find_note(job->frames[QUALITY_DISTORTED], QUALITY_NOTE_SCORES,
                                      job->frames[QUALITY_REFERENCE], size_of_scores(pipeline));
    for (int i = 0; i < QUALITY_NB_INPUTS && !job->noted && ret >= 0; i++)
        ret = ff_quality_load(pipeline->ring.ctx, i, &job->frames[i]);
    return ret;
}

/*
 * The next frame's difference is submitted before a pair, not after it. That also matters to
 * Vulkan, which runs the work on one frame in order: the pairs need not wait for each other.
 */
int ff_quality_pipeline_submit(QualityPipeline *pipeline, QualityJob *job)
{
    QualityHistory *history = &pipeline->history;
    QualityJob *added       = &pipeline->waiting[pipeline->nb_waiting++];
    int ret;

    ff_quality_job_move(added, job);
    added->number   = history->nb_frames;
    added->nb_pairs = added->frames[QUALITY_REFERENCE] ? NOT_KNOWN : history->nb_frames;

    if (added->frames[QUALITY_REFERENCE]) {
        if ((ret = ff_quality_history_add(history, added->frames[QUALITY_REFERENCE])) < 0)
            return ret;
        if (added->unscored)
            av_frame_free(&added->frames[QUALITY_REFERENCE]);
        else if ((ret = use_notes(pipeline, added)) < 0)
            return ret;
        release_jobs(pipeline, history->lag);
    }
    if (!can_start(pipeline) && pipeline->nb_waiting > history->lag + pipeline->max_gap)
        ff_quality_pipeline_flush(pipeline);
    return start_jobs(pipeline);
}

int ff_quality_pipeline_collect(QualityPipeline *pipeline, int wait, QualityJob *job)
{
    const AVFrame *reference;
    int ret = start_jobs(pipeline);

    if (ret < 0 || (!pipeline->workers.count && (ret = hand_over(pipeline, wait)) < 0))
        return ret;
    while (ret >= 0 && has_idle_thread(pipeline))
        ret = hand_over(pipeline, 0);
    if ((ret < 0 && ret != AVERROR(EAGAIN)) ||
        (ret = ff_quality_workers_collect(&pipeline->workers, wait, job, &pipeline->scores)) < 0)
        return ret;

    if ((reference = job->frames[QUALITY_REFERENCE]))
        ret = ff_quality_note(job->frames[QUALITY_DISTORTED], QUALITY_NOTE_SCORES, reference,
                              pipeline->scores, size_of_scores(pipeline));
    if (ret >= 0)
        ret = ff_quality_history_score(&pipeline->history, job->number, job->nb_pairs,
                                       reference ? pipeline->scores : NULL);
    if (ret < 0)
        ff_quality_job_free(job);
    return ret;
}

av_cold void ff_quality_pipeline_uninit(QualityPipeline *pipeline)
{
    ff_quality_workers_uninit(&pipeline->workers);
    ff_quality_ring_uninit(&pipeline->ring);
    ff_quality_history_uninit(&pipeline->history);
    while (pipeline->nb_waiting)
        ff_quality_job_free(&pipeline->waiting[--pipeline->nb_waiting]);
}
