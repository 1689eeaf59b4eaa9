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
 * 1. pairing.c finds the reference frame that is nearest in time.
 * 2. search.c compares thumbnails around it, and looks ahead for a rule, such as "two frames
 *    later", that explains the pictures much better and goes on doing so.
 * 3. If there is one, that is a shift: pairing.c moves the distorted input's clock by it.
 * 4. offset.c looks much further, at thumbnails alone, and fails the run if the pictures are there.
 * 5. review.c looks back at the end, and fails the run if a faint shift was missed.
 *
 * Take the reference A B C D E F G H. The encode A B D E F G H is shifted by +1 at D, and each
 * picture is paired with its source. A B B B E F G H is back on time after its freeze, so the
 * copies of B are scored against C and D.
 *
 * Frames are asked for one at a time, so the order in which they arrive cannot change the result.
 */

#ifndef AVFILTER_QUALITY_ALIGN_PAIRING_H
#define AVFILTER_QUALITY_ALIGN_PAIRING_H

#include <stdint.h>

#include "libavutil/avutil.h"
#include "libavutil/frame.h"

#include "libavfilter/quality/picture.h"

#include "thumbnail.h"

/** Matroska, the coarsest common container, rounds times to milliseconds. */
#define QUALITY_TIME_TOLERANCE (AV_TIME_BASE / 1000)
/** The largest shift that is followed, in reference frames. */
#define QUALITY_REACH 16
/** The distorted frames that are seen after one before it is paired. */
#define QUALITY_LOOKAHEAD 24
/** The most reference frames that are held. */
#define QUALITY_MAX_HELD  48
#define QUALITY_MAX_RULES 640
#define QUALITY_NB_SMEARS 7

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
    int shift;            ///< that starts here: reference frames left out, or gone back if negative
    int blank;            ///< the reference picture is flat, as in a black leader
    QualityCounts counts; ///< of a run that ends with this frame
} QualityPair;

typedef struct QualityFrame {
    /* As pushed. Times are in AV_TIME_BASE units. */
    AVFrame *frame; ///< NULL once it is no longer needed
    QualityThumbnail thumbnail;
    int64_t pushed_time; ///< or AV_NOPTS_VALUE
    int64_t duration;    ///< or 0
    int disabled;        ///< by the timeline

    QualityMotion motion;
    int64_t time; ///< from the input's origin, or AV_NOPTS_VALUE

    /* Only for distorted frames. */
    int64_t nearest; ///< the reference frame by time; past the last one if the reference has ended
    double phase;    ///< how far after that frame it is, in frames
    int clear;       ///< no other picture comes close to that frame
    double pace;     ///< its change against the reference's: 0 if it stands still, 1 if alike
    int rule;        ///< the last one of the cheapest path that ends here
    int64_t since;   ///< the frame at which that path took it up
    int64_t partner;
    int slipped; ///< frames were left out or put in here, after the start
    double cost; ///< of its pair, or else of the latest before it
} QualityFrame;

typedef struct QualityTrack {
    QualityFrame *frames; ///< the latest, by index modulo size
    int size;             ///< a power of two
    int64_t count;
    int64_t oldest; ///< earlier frames have been freed
    int held;
    int64_t skip;
    double period; ///< by the declared rate, or 0
    int64_t origin, latest;
    int stepped_back, ended;
} QualityTrack;

typedef struct QualityPairingConfig {
    enum QualitySync sync;
    int offset;
    int64_t max_offset; ///< how far to either side an offset is looked for, in AV_TIME_BASE units
    int shortest;       ///< end as soon as nothing more can be paired
    AVRational rates[QUALITY_NB_INPUTS]; ///< as declared; not positive if unknown
    void *log_ctx;
} QualityPairingConfig;

typedef struct QualitySearch {
    int behind, ahead; ///< the reference frames compared, around the nearest
    int phases;        ///< the rules for each of those
    int nb_rules;
    int joined;       ///< it has met a join of chunks, from where frames are expected in order
    int64_t diagonal; ///< reference index less distorted index, where the search started
    QualityThumbnail smeared[QUALITY_NB_SMEARS][3]; ///< of the latest frames, in turn
    double costs[QUALITY_MAX_RULES];                ///< of the cheapest path that ends in each rule
    int64_t since[QUALITY_MAX_RULES];               ///< the frame at which that path took it up
} QualitySearch;

typedef struct QualityPairing {
    QualityPairingConfig config;
    QualityTrack tracks[QUALITY_NB_INPUTS];
    QualityCounts counts;
    QualitySearch search;

    /* Distorted frames: checked <= next <= searched. */
    int64_t checked;  ///< the first one that offset.c has not seen
    int64_t next;     ///< the one to decide on
    int64_t started;  ///< the first one of the search
    int64_t searched; ///< the one to add to it

    int64_t cursor;  ///< the reference frame nearest in time, so far
    int64_t partner; ///< the reference frame of the latest pair, or -1
    double cost;     ///< of that pair
    int64_t delay;   ///< what the shifts have added to distorted times
    int slipped;     ///< some frame has slipped
    int taken;       ///< the cursor is the nearest for an earlier frame
    int same_rate;   ///< as declared
    int uneven;      ///< the reference has departed from its declared rate
    double ratio;    ///< reference frames per distorted frame if the rate was converted, else 0

    /* After a failure, the options that its message advises. */
    int has_right_offset;
    int64_t right_offset;
    int needs_index_sync;
} QualityPairing;

static inline QualityFrame *ff_quality_frame(const QualityPairing *p, enum QualityInput input,
                                             int64_t index)
{
    return &p->tracks[input].frames[index & (p->tracks[input].size - 1)];
}

int ff_quality_pairing_init(QualityPairing *p, const QualityPairingConfig *config);

/** Frees the frames; the counts stay. Accepts a zeroed pairing, and may be called twice. */
void ff_quality_pairing_uninit(QualityPairing *p);

/** Takes over the frame that was asked for, even on failure. Only sync=start needs thumbnails. */
int ff_quality_pairing_push(QualityPairing *p, enum QualityInput input, const QualityFrame *frame);

void ff_quality_pairing_end(QualityPairing *p, enum QualityInput input);

/** Returns an enum QualityPairingStep or an error. A pair's frames stay until the next call. */
int ff_quality_pairing_next(QualityPairing *p, QualityPair *pair);

/**
 * Fails if the decided frames have much better partners beyond the reach.
 *
 * @param all whether to judge even those for which more frames should be waited for
 */
int ff_quality_pairing_check_offset(QualityPairing *p, int all);

/** Whether the distorted input is over and only the reference's frames are still counted. */
int ff_quality_pairing_is_counting(const QualityPairing *p);

/** The frames of an input that are in no pair, those skipped by the offset aside. */
int64_t ff_quality_unpaired(const QualityCounts *counts, enum QualityInput input);

#endif /* AVFILTER_QUALITY_ALIGN_PAIRING_H */
