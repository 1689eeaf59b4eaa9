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

#include "libavutil/mem.h"

#include "workers.h"

static int goes_first(const AVTask *queued, const AVTask *added)
{
    return 1;
}

static int is_ready(const AVTask *task, void *opaque)
{
    return 1;
}

static int run_task(AVTask *started, void *local, void *opaque)
{
    QualityWorkers *workers = opaque;
    QualityTask *task       = (QualityTask *)started;
    const int status        = ff_quality_plan_score(task->plan, task->results, task->scores);

    ff_mutex_lock(&workers->lock);
    task->status = status;
    ff_cond_signal(&workers->task_done);
    ff_mutex_unlock(&workers->lock);
    return 0;
}

av_cold int ff_quality_workers_init(QualityWorkers *workers, const QualityFeatureSet *features,
                                    int max_threads)
{
    const AVTaskCallbacks callbacks = { .user_data          = workers,
                                        .local_context_size = 1,
                                        .priority_higher    = goes_first,
                                        .ready              = is_ready,
                                        .run                = run_task };
    int ret;

    for (int i = 0; i < QUALITY_MAX_WORKERS; i++)
        if (!(workers->tasks[i].scores = av_calloc(features->nb_keys, sizeof(QualityScore))))
            return AVERROR(ENOMEM);

    if ((ret = ff_mutex_init(&workers->lock, NULL)))
        return AVERROR(ret);
    workers->has_lock = 1;
    if ((ret = ff_cond_init(&workers->task_done, NULL)))
        return AVERROR(ret);
    workers->has_condition = 1;

    for (int i = 0; i < features->nb_features; i++)
        if (features->features[i]->type->slow_score && max_threads > 1)
            workers->nb_threads = FFMIN(max_threads, QUALITY_MAX_WORKERS);
    if (workers->nb_threads &&
        !(workers->executor = av_executor_alloc(&callbacks, workers->nb_threads)))
        return AVERROR(ENOMEM);
    return 0;
}

int ff_quality_workers_submit(QualityWorkers *workers, QualityJob *job, const QualityPlan *plan,
                              const int64_t *results)
{
    QualityTask *task = &workers->tasks[(workers->oldest + workers->count++) % QUALITY_MAX_WORKERS];

    ff_quality_job_move(&task->job, job);
    task->status = 0;
    if (!task->job.frames[QUALITY_REFERENCE])
        return 0;
    if (job->noted) {
        memcpy(task->scores, job->noted,
               plan->setup.request.features->nb_keys * sizeof(*task->scores));
        return 0;
    }
    if (!workers->executor || !results)
        return ff_quality_plan_score(plan, results, task->scores);

    av_fast_malloc(&task->results, &task->results_size, plan->sizes[QUALITY_RESULTS]);
    if (!task->results)
        return AVERROR(ENOMEM);
    memcpy(task->results, results, plan->sizes[QUALITY_RESULTS]);
    task->plan   = plan;
    task->status = AVERROR(EAGAIN);
    av_executor_execute(workers->executor, &task->task);
    return 0;
}

int ff_quality_workers_collect(QualityWorkers *workers, int wait, QualityJob *job,
                               QualityScore **scores)
{
    QualityTask *task = &workers->tasks[workers->oldest];
    int status;

    ff_mutex_lock(&workers->lock);
    while ((status = task->status) == AVERROR(EAGAIN) && wait)
        ff_cond_wait(&workers->task_done, &workers->lock);
    ff_mutex_unlock(&workers->lock);
    if (status < 0)
        return status;

    ff_quality_job_move(job, &task->job);
    *scores         = task->scores;
    workers->oldest = (workers->oldest + 1) % QUALITY_MAX_WORKERS;
    workers->count--;
    return 0;
}

av_cold void ff_quality_workers_uninit(QualityWorkers *workers)
{
    av_executor_free(&workers->executor);
    if (workers->has_condition)
        ff_cond_destroy(&workers->task_done);
    if (workers->has_lock)
        ff_mutex_destroy(&workers->lock);
    for (int i = 0; i < QUALITY_MAX_WORKERS; i++) {
        ff_quality_job_free(&workers->tasks[i].job);
        av_free(workers->tasks[i].results);
        av_free(workers->tasks[i].scores);
    }
    memset(workers, 0, sizeof(*workers));
}
