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
 * The frames in flight on a back end, in order.
 */

#ifndef AVFILTER_QUALITY_RING_H
#define AVFILTER_QUALITY_RING_H

#include "backend.h"
#include "align/pairing.h"

/** A distorted frame and, if it is paired, its reference. It owns both. */
typedef struct QualityJob {
    AVFrame *frames[QUALITY_NB_INPUTS];
    QualityPair pair;
    int unscored; ///< n_subsample or enable skips the pair, though motion needs its reference

    /* Set by the pipeline. */
    int64_t number;            ///< of the pair, from 0
    int64_t nb_pairs;          ///< in the clip, as far as the job's motion depends on it
    const QualityScore *noted; ///< the features' scores, if the back end need not measure them
} QualityJob;

typedef struct QualityRing {
    AVFilterContext *ctx;
    const QualityBackend *backend;
    QualityRequest request;
    int nb_slots; ///< the back end's; may be lowered before the first job

    /* Made for the first pair, and again when the pictures change shape or device. */
    QualityPlan plan;
    int plan_is_held;      ///< by the caller, for jobs that it has collected
    QualityScorer *scorer; ///< NULL if the plan has no passes
    const void *devices[QUALITY_NB_INPUTS];

    QualityJob jobs[QUALITY_MAX_SLOTS]; ///< by slot
    int oldest, count;
} QualityRing;

void ff_quality_job_free(QualityJob *job);

/** Leaves from without frames. */
void ff_quality_job_move(QualityJob *to, QualityJob *from);

void ff_quality_ring_init(QualityRing *ring, AVFilterContext *ctx, const QualityBackend *backend,
                          const QualityRequest *request);

static inline int ff_quality_ring_is_full(const QualityRing *ring)
{
    return ring->count == ring->nb_slots;
}

/**
 * Starts on a job. The ring takes its frames, or leaves them for the caller to free on failure.
 *
 * @return 1 if ring->plan is new, else 0; AVERROR(EAGAIN) if a job must be collected first
 */
int ff_quality_ring_submit(QualityRing *ring, QualityJob *job);

/**
 * Hands back the oldest job and, if it has a reference, its results. ring->plan explains
 * them, and they last until the next job is submitted.
 *
 * @return AVERROR(EAGAIN) if there is none, or if it is not done and wait is 0
 */
int ff_quality_ring_collect(QualityRing *ring, int wait, QualityJob *job, const int64_t **results);

/** Drops the jobs in flight. Accepts a zeroed ring, and may be called twice. */
void ff_quality_ring_uninit(QualityRing *ring);

#endif /* AVFILTER_QUALITY_RING_H */
