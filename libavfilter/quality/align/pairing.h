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
 * Which reference frame belongs to each distorted frame.
 *
 * It knows frames only by index and time, and asks for each one when it needs
 * it, so the order in which they arrive cannot change the result.
 */

#ifndef AVFILTER_QUALITY_ALIGN_PAIRING_H
#define AVFILTER_QUALITY_ALIGN_PAIRING_H

#include <stdint.h>

#include "libavutil/avutil.h"
#include "libavutil/rational.h"

#include "libavfilter/quality/picture.h"

#include "cadence.h"
#include "drift.h"

/** Matroska, the coarsest common container, rounds times to milliseconds. */
#define QUALITY_TIME_TOLERANCE (AV_TIME_BASE / 1000)
/** More than the frames of one input that are ever needed at once. */
#define QUALITY_WINDOW 64

enum QualitySync {
    QUALITY_SYNC_START,
    QUALITY_SYNC_PTS,
    QUALITY_SYNC_INDEX,
};

enum QualityPairingStep {
    QUALITY_NEED_DISTORTED = QUALITY_DISTORTED, ///< push or end that input, then ask again
    QUALITY_NEED_REFERENCE = QUALITY_REFERENCE,
    QUALITY_DECIDED, ///< on the next distorted frame
    QUALITY_ENDED,
};

typedef struct QualityCounts {
    int64_t frames[QUALITY_NB_INPUTS];
    int64_t skipped[QUALITY_NB_INPUTS]; ///< by the offset
    int64_t pairs;
    int64_t repeated; ///< pairs whose reference frame was in an earlier pair
    int64_t moved;    ///< pairs whose reference frame is not the nearest in time
    int64_t in_order; ///< pairs made without timestamps

    /* Of the reference, and only in the final counts. Times are as pushed, or AV_NOPTS_VALUE. */
    int64_t start; ///< of its first frame after the offset
    int64_t end;   ///< of its last counted frame
    int uncounted; ///< it goes on past the frames that were counted
} QualityCounts;

typedef struct QualityPair {
    int64_t index[QUALITY_NB_INPUTS]; ///< the reference's is -1 for an unpaired frame
    int64_t time[QUALITY_NB_INPUTS];  ///< as pushed
    QualityCounts counts;             ///< of a run that ends with this frame
    int blank;                        ///< the reference picture is flat, as in a black leader
} QualityPair;

typedef struct QualityStamp {
    int64_t pushed_time;
    int64_t time; ///< on the common axis, or AV_NOPTS_VALUE
    int64_t duration;
    int paired;
} QualityStamp;

typedef struct QualityTrack {
    QualityStamp stamps[QUALITY_WINDOW];
    int64_t oldest; ///< earlier frames are no longer needed
    int64_t count;
    int64_t skip;
    int64_t period; ///< by the declared rate, or 0
    int64_t origin, latest;
    int ended;
} QualityTrack;

typedef struct QualityPairingConfig {
    enum QualitySync sync;
    int offset;
    int shortest;                        ///< end as soon as nothing more can be paired
    AVRational rates[QUALITY_NB_INPUTS]; ///< as declared; not positive if unknown

    /** Fills in how far a distorted frame is from each of count reference frames. */
    int (*measure)(void *opaque, int64_t distorted, int64_t first_reference, int count,
                   double *distances);
    /** Keeps one frame for measure() beyond its time, in place of the one kept before. */
    int (*keep)(void *opaque, enum QualityInput input, int64_t index);
    void *opaque;
    void *log_ctx;
} QualityPairingConfig;

/** A comparison of the nth frames, for which the earlier one is kept until the other comes. */
typedef struct QualityProbe {
    int64_t distorted; ///< -1 if none is under way
    double closest;    ///< what the search for that frame has found; negative before it
} QualityProbe;

typedef struct QualityPairing {
    QualityPairingConfig config;
    QualityTrack tracks[QUALITY_NB_INPUTS];
    QualityCounts counts;

    int64_t next;   ///< the distorted frame to decide on
    int64_t cursor; ///< the reference frame nearest in time, so far
    int cursor_taken;
    int in_order; ///< timestamps are not used

    int declared_equal; ///< the rates
    int uneven;         ///< the reference has departed from its declared rate
    int by_content;     ///< the rates have proved to differ
    int reach;
    int64_t lags[2]; ///< how far the latest two reference frames were before their partners
    QualityCadences cadences;
    QualityDrift drift;
    QualityProbe probe;
} QualityPairing;

static inline QualityStamp *ff_quality_stamp(QualityPairing *p, enum QualityInput input,
                                             int64_t index)
{
    return &p->tracks[input].stamps[index % QUALITY_WINDOW];
}

void ff_quality_pairing_init(QualityPairing *p, const QualityPairingConfig *config);

/**
 * Adds the frame that was asked for. Times are in AV_TIME_BASE units; a missing time is
 * AV_NOPTS_VALUE, a missing duration 0.
 */
int ff_quality_pairing_push(QualityPairing *p, enum QualityInput input, int64_t time,
                            int64_t duration);

void ff_quality_pairing_end(QualityPairing *p, enum QualityInput input);

/**
 * Returns an enum QualityPairingStep or an error. A decision's frames may be dropped, like all
 * those before tracks[].oldest, as soon as the caller has taken what it needs.
 */
int ff_quality_pairing_next(QualityPairing *p, QualityPair *pair);

/** Whether the distorted input is over and only the reference's frames are still counted. */
int ff_quality_pairing_is_counting(const QualityPairing *p);

/** The frames of an input that are in no pair, those skipped by the offset aside. */
int64_t ff_quality_unpaired(const QualityCounts *counts, enum QualityInput input);

#endif /* AVFILTER_QUALITY_ALIGN_PAIRING_H */
