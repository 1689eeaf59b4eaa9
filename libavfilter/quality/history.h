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
 * The latest reference frames and the differences between them, from which motion is scored.
 *
 * As in libvmaf, the clip is the sequence of pairs: a reference frame that is in no pair is not
 * part of it, and one that is in two pairs is there twice.
 */

#ifndef AVFILTER_QUALITY_HISTORY_H
#define AVFILTER_QUALITY_HISTORY_H

#include "metrics/motion.h"
#include "ring.h"
#include "workers.h"

/** More than the frames from the oldest one still to be scored to the newest, with their windows. */
#define QUALITY_HISTORY_SIZE                                                                       \
    (QUALITY_MAX_SLOTS + QUALITY_MAX_WORKERS + MOTION_BEFORE + 2 * MOTION_AFTER + 2)

/** The differences between frames that are a given number apart. */
typedef struct QualityDifferences {
    QualityRing ring; ///< unused, with no back end, if no feature asks for this distance
    double of[QUALITY_HISTORY_SIZE]; ///< by the later frame's number, modulo the size
} QualityDifferences;

typedef struct QualityHistory {
    const QualityFeatureSet *features;
    QualityFeatureSet difference;
    int lag; ///< the greatest that a feature asks for; 0 without motion
    int64_t nb_frames;
    AVFrame *earlier[MOTION_MAX_LAG];               ///< the latest first
    QualityDifferences differences[MOTION_MAX_LAG]; ///< for a lag of 1, 2
} QualityHistory;

/** Takes a zeroed history. uninit() follows even a failure. */
int ff_quality_history_init(QualityHistory *history, AVFilterContext *ctx,
                            const QualityBackend *backend, const QualityFeatureSet *features);

/** Starts to measure the next frame, which stays the caller's. */
int ff_quality_history_add(QualityHistory *history, const AVFrame *reference);

/**
 * Fills in the motion keys of a frame, waiting for the differences if it must.
 *
 * @param nb_frames as for ff_quality_motion_score(); that many must have been added
 * @param scores    NULL to let go of the frames up to this one without scoring it
 */
int ff_quality_history_score(QualityHistory *history, int64_t frame, int64_t nb_frames,
                             QualityScore *scores);

/** May be called twice. */
void ff_quality_history_uninit(QualityHistory *history);

#endif /* AVFILTER_QUALITY_HISTORY_H */
