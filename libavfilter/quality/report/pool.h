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
 * The statistics of a run's keys.
 *
 * Scores are pooled as the integers that the log shows, in units of 1 / QUALITY_SCORE_ONE. So
 * frames can be added, and pools merged, in any order without changing a digit.
 */

#ifndef AVFILTER_QUALITY_REPORT_POOL_H
#define AVFILTER_QUALITY_REPORT_POOL_H

#include <stdint.h>

#include "number.h"

enum QualityStatistic {
    QUALITY_MIN,
    QUALITY_MAX,
    QUALITY_MEAN,
    QUALITY_HARMONIC_MEAN, ///< n / sum(1 / (x + 1)) - 1; the minimum if a score is -1 or less
    /* The rest need a pool that keeps its scores. */
    QUALITY_P1, ///< percentiles interpolate linearly between the two closest ranks
    QUALITY_P5,
    QUALITY_P50,
    QUALITY_WORST_SECOND, ///< the worst mean over any one second
    QUALITY_NB_STATISTICS,
};

/** As in logs and gates. */
extern const char *const ff_quality_statistic_names[QUALITY_NB_STATISTICS];

typedef struct QualityStatistics {
    int64_t of[QUALITY_NB_STATISTICS];
    int64_t count;  ///< of the scores that they cover
    int64_t capped; ///< among those
} QualityStatistics;

typedef struct QualityFixedScore {
    int64_t value; ///< below QUALITY_NUMBER_LIMIT * QUALITY_SCORE_ONE in magnitude
    int capped;
} QualityFixedScore;

typedef struct QualityPool {
    struct QualityKeyPool *keys;
    int nb_keys;
    int keeps_scores; ///< if not, its size does not depend on the number of frames
    int64_t *times;
    int64_t count, capacity; ///< in frames
} QualityPool;

int ff_quality_pool_init(QualityPool *pool, int nb_keys, int keeps_scores);

/** Makes room for more frames, so that adding them cannot fail. */
int ff_quality_pool_reserve(QualityPool *pool, int64_t frames);

/**
 * Adds a frame for which there is room.
 *
 * @param time   in AV_TIME_BASE units, on an axis that all pools to be merged share
 * @param blank  whether the reference picture is flat, as in a black leader
 * @param scores one for each key
 */
void ff_quality_pool_add(QualityPool *pool, int64_t time, int blank,
                         const QualityFixedScore *scores);

/** Adds the frames of another pool, which was initialised with the same arguments. */
int ff_quality_pool_merge(QualityPool *pool, const QualityPool *part);

/**
 * Works out a key's statistics. The pool must hold a frame.
 *
 * @param all     over all frames, as libvmaf pools them
 * @param summary The same, except that a few frames with meaningless top scores cannot improve
 *                them. Blank frames are left out unless there are no others, and capped scores
 *                unless they are most of the rest, which makes the encode nearly lossless. Where
 *                leaving them out would hide damage, the value in `all` stands.
 */
int ff_quality_pool_statistics(const QualityPool *pool, int key, int lower_is_better,
                               QualityStatistics *all, QualityStatistics *summary);

void ff_quality_pool_uninit(QualityPool *pool);

#endif /* AVFILTER_QUALITY_REPORT_POOL_H */
