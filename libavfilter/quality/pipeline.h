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
 * Turns jobs into scores, in order, with several in flight.
 *
 * A frame's motion depends on the frame after it, so with motion a job first waits for the next.
 * It then goes through the ring, and the workers turn its results into a score for each key.
 */

#ifndef AVFILTER_QUALITY_PIPELINE_H
#define AVFILTER_QUALITY_PIPELINE_H

#include "history.h"
#include "ring.h"
#include "workers.h"

typedef struct QualityPipeline {
    QualityRing ring;
    QualityWorkers workers;
    QualityHistory history;

    /** The oldest first. Those that need no further frame have their nb_pairs. */
    QualityJob waiting[MOTION_MAX_LAG + QUALITY_REACH + 1];
    int nb_waiting;
    /**
     * The caller may set this, to at most QUALITY_REACH. A pair waits for the next through so many
     * frames that have no partner, and then goes on as the last of the clip.
     */
    int max_gap;

    QualityScore *scores; ///< of the job last collected, by key
    int new_plan;         ///< set whenever ring.plan is replaced, for the caller to clear
} QualityPipeline;

/** Takes a zeroed pipeline, and features that are complete. uninit() follows even a failure. */
int ff_quality_pipeline_init(QualityPipeline *pipeline, AVFilterContext *ctx,
                             const QualityBackend *backend, const QualityRequest *request);

/** Whether a job must be collected before the next is submitted. */
int ff_quality_pipeline_is_full(const QualityPipeline *pipeline);

/** Takes a job's frames, even if it fails. */
int ff_quality_pipeline_submit(QualityPipeline *pipeline, QualityJob *job);

/** Lets the waiting jobs go on as the last of the clip. */
void ff_quality_pipeline_flush(QualityPipeline *pipeline);

/**
 * Hands back the oldest job. If it has been scored, it still has its reference frame, and
 * pipeline->scores holds the scores of all features.
 *
 * @return AVERROR(EAGAIN) if there is none, if it waits for the next, or if it is not done and
 *         wait is 0
 */
int ff_quality_pipeline_collect(QualityPipeline *pipeline, int wait, QualityJob *job);

/** Drops the jobs in flight. May be called twice. */
void ff_quality_pipeline_uninit(QualityPipeline *pipeline);

#endif /* AVFILTER_QUALITY_PIPELINE_H */
