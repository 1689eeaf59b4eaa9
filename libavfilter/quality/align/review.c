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
 * Judges the pairs with hindsight, from the thumbnails that are left at the end.
 *
 * The search follows only clear shifts, so that it never changes an aligned video. Less evidence
 * will do if a shift makes the inputs end together, or if other frames are known to have slipped.
 * It is too late to follow such a shift, so the run fails.
 *
 * This is a Viterbi search too, over how far each frame's true partner is from the one it got.
 */

#include <math.h>

#include "libavutil/log.h"

#include "search.h"

#define NB_PATHS (2 * QUALITY_REACH + 1)

/* Encoders keep old pictures, so it says little if an earlier one is closer. */
#define STALE_WEIGHT 0.3
#define FIRST_WEIGHT 6 ///< of the first picture, which cannot be stale
#define MAX_SAVING   2
/** What a black frame saves if it has no partner, and so is a leader instead of a fault. */
#define LEADER_SAVING 3
/** A shift is far more common at the start than at any one frame after it. */
#define START_DISCOUNT 2.5
/** Wrong pairs that hardly move a mean, as a share of all. */
#define FEW 0.03

/** How much evidence it takes. */
typedef struct Standard {
    double price;     ///< of a shift
    double end_price; ///< of not ending together
    double margin;    ///< by which the pairs that were made must lose
    double toll;      ///< for each frame that departs from them
} Standard;

/* Where frames have slipped; and where none has, but the distorted input ends later or sooner. */
static const Standard slipped = { 1.5, 3, 0.3, 0.02 };
static const Standard longer  = { 8, 8, 6, 0.026 };
static const Standard shorter = { 8, 8, 4, 0 };

typedef struct Path {
    double cost;
    int64_t departures, since; ///< the frames with another partner, and the first of them
    int shift;                 ///< of that one
} Path;

/** What a frame costs more if it and the two before it show pictures so much later. */
static double extra_cost(const QualityPairing *p, int64_t distorted, int64_t first, int shift)
{
    const QualityFrame *frame = DISTORTED(p, distorted);
    int64_t made[3], other[3];
    double picture;

    if (frame->partner + shift < p->tracks[QUALITY_REFERENCE].skip &&
        ff_quality_thumbnail_is_blank(&frame->thumbnail) &&
        !ff_quality_thumbnail_is_blank(ff_quality_shown(p, frame->partner)))
        return -LEADER_SAVING;
    if (ff_quality_known(p, frame->partner) != frame->partner ||
        ff_quality_known(p, frame->partner + shift) != frame->partner + shift)
        return 0;
    for (int age = 0; age < 3; age++) {
        made[age]  = frame->slipped ? frame->partner - age
                                    : DISTORTED(p, FFMAX(distorted - age, first))->partner;
        other[age] = made[age] + shift;
    }
    picture = ff_quality_cost(p, distorted, other[0]) - frame->cost;
    if (distorted == p->tracks[QUALITY_DISTORTED].skip)
        picture *= FIRST_WEIGHT;
    else if ((picture < 0) == (shift < 0))
        picture *= STALE_WEIGHT;
    return ff_quality_liveliness(frame) *
           av_clipd(picture + ff_quality_step_cost(p, distorted, other) -
                        ff_quality_step_cost(p, distorted, made),
                    -MAX_SAVING, 2 * MAX_SAVING);
}

/** Returns the cheapest path, with its cost against that of the pairs that were made. */
static Path find_path(const QualityPairing *p, const Standard *standard, int64_t end_shift)
{
    const QualityTrack *track = &p->tracks[QUALITY_DISTORTED];
    const int64_t first       = FFMAX(track->skip, track->count - track->size);
    Path paths[NB_PATHS], best = { 0 };

    for (int i = 0; i < NB_PATHS; i++)
        paths[i] = (Path){ i == QUALITY_REACH ? 0 : INFINITY };
    for (int64_t n = first; n < track->count; n++) {
        Path entry = best;

        if (DISTORTED(p, n)->partner < 0)
            continue;
        /* A shift that was followed may have had another size. */
        if (!DISTORTED(p, n)->slipped)
            entry.cost += standard->price - (n == track->skip) * START_DISCOUNT;
        best.cost = INFINITY;
        for (int shift = -QUALITY_REACH; shift <= QUALITY_REACH; shift++) {
            Path *path = &paths[QUALITY_REACH + shift];

            if (!p->slipped && shift && shift != end_shift)
                continue;
            if (entry.cost < path->cost)
                *path = entry;
            if (shift && !path->departures++) {
                path->since = n;
                path->shift = shift;
            }
            if (shift)
                path->cost += extra_cost(p, n, first, shift) + standard->toll;
            if (path->cost < best.cost)
                best = *path;
        }
    }
    if (FFABS(end_shift) > QUALITY_REACH)
        return best;
    best.cost += standard->end_price;
    if (!p->slipped || paths[QUALITY_REACH + end_shift].cost < best.cost)
        best = paths[QUALITY_REACH + end_shift];
    best.cost -= end_shift ? standard->end_price : 0;
    return best;
}

int ff_quality_review(const QualityPairing *p)
{
    const int64_t last  = p->tracks[QUALITY_DISTORTED].count - 1;
    const int64_t count = p->tracks[QUALITY_REFERENCE].count;
    const Standard *standard;
    int64_t end_shift;
    Path path;

    if (p->config.sync != QUALITY_SYNC_START || p->ratio || !p->counts.pairs ||
        !p->tracks[QUALITY_REFERENCE].ended || !ff_quality_pairing_is_counting(p))
        return 0;
    end_shift = count - 1 - DISTORTED(p, last)->nearest;
    if (!p->slipped && (!end_shift || FFABS(end_shift) > QUALITY_REACH))
        return 0;
    standard = p->slipped ? &slipped : end_shift < 0 ? &longer : &shorter;
    path     = find_path(p, standard, end_shift);
    if (path.cost >= -standard->margin || (double)path.departures <= FEW * (double)p->counts.pairs)
        return 0;

    av_log(p->config.log_ctx, AV_LOG_ERROR,
           "By frame %" PRId64 " the pictures seem to have shifted by %+d, but too faintly to "
           "follow. If the inputs hold the same frames up to their ends, set "
           "sync=index:offset=%" PRId64 "; if frames were dropped or repeated on the way, edit "
           "the reference to match. sync=pts trusts the timestamps.\n",
           path.since, path.shift, count - 1 - last);
    return AVERROR_INVALIDDATA;
}
