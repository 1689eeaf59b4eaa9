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
 * Turns results into scores, in order. A feature with a slow_score() takes the host as long as a
 * pair takes a GPU, so then several pairs are scored at once, on threads of their own.
 */

#ifndef AVFILTER_QUALITY_WORKERS_H
#define AVFILTER_QUALITY_WORKERS_H

#include "libavutil/executor.h"
#include "libavutil/thread.h"

#include "ring.h"

#define QUALITY_MAX_WORKERS 4

typedef struct QualityTask {
    AVTask task;
    QualityJob job;
    const QualityPlan *plan;
    int64_t *results; ///< a copy, for another thread
    unsigned results_size;
    QualityScore *scores;
    int status; ///< AVERROR(EAGAIN) until it is done
} QualityTask;

typedef struct QualityWorkers {
    int nb_threads; ///< 0 if the caller's own thread scores
    AVExecutor *executor;
    int has_lock, has_condition;
    AVMutex lock; ///< guards the tasks' status
    AVCond task_done;

    QualityTask tasks[QUALITY_MAX_WORKERS];
    int oldest, count;
} QualityWorkers;

/** Takes a zeroed structure. uninit() follows even a failure. */
int ff_quality_workers_init(QualityWorkers *workers, const QualityFeatureSet *features,
                            int max_threads);

/**
 * Takes a job, even if it fails, and scores it if it has a reference. There must be an idle
 * thread, or no job at all. The plan must last until the job is collected; the results need not.
 */
int ff_quality_workers_submit(QualityWorkers *workers, QualityJob *job, const QualityPlan *plan,
                              const int64_t *results);

/**
 * Hands back the oldest job, of which there must be one. Its scores last until the next submit().
 *
 * @return AVERROR(EAGAIN) if it is not done and wait is 0
 */
int ff_quality_workers_collect(QualityWorkers *workers, int wait, QualityJob *job,
                               QualityScore **scores);

/** Waits for the threads, and drops the jobs. May be called twice. */
void ff_quality_workers_uninit(QualityWorkers *workers);

#endif /* AVFILTER_QUALITY_WORKERS_H */
