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
 * Looks for pictures that lie beyond the search's reach. Only their thumbnails are left by then,
 * so all that can be done is to fail, and to name the offset.
 */

#include <math.h>

#include "libavutil/log.h"

#include "search.h"

/** One frame in so many is looked up. Twice as many frames are then judged together. */
#define STRIDE 24
/** In slow scenes, the closest picture can be so far from the right one. */
#define SLACK 12
/** What must be saved on the frame that is looked up, and on the pictures and motion of all. */
#define HINT          0.4
#define PICTURE_PROOF 25
#define MOTION_PROOF  7
#define MAX_SAVING    3
/** A smeared frame can look so many frames late, and so can its twin in a scene that repeats. */
#define SMEAR_LAG 2
/** Motion tells neighbouring offsets apart better than pictures do. */
#define MERIT(d) ((d).picture + 60 * (d).motion)

/** An offset is not for the whole video if so many frames are clearly better without it. */
#define FRAMES_IN_PLACE 5
#define CLEAR_SAVING    1

/** Pairs that run parallel to one pair: by time, or frame after frame. */
typedef struct Diagonal {
    int64_t distorted, reference;
    int in_order;
    double picture, motion; ///< what they save against the pairs that were made
} Diagonal;

int ff_quality_refuse_rates(QualityPairing *p)
{
    p->needs_index_sync = 1;
    av_log(p->config.log_ctx, AV_LOG_ERROR,
           "The pictures drift away from their timestamps: the distorted input claims %.5g fps "
           "and the reference %.5g fps, but one is not a rate conversion of the other. If they "
           "hold the same frames, set sync=index, or put -framerate with the true rate before a "
           "raw input. sync=pts trusts the timestamps.\n",
           av_q2d(p->config.rates[QUALITY_DISTORTED]), av_q2d(p->config.rates[QUALITY_REFERENCE]));
    return AVERROR_INVALIDDATA;
}

static int64_t partner_on(const QualityPairing *p, const Diagonal *d, int64_t distorted)
{
    return d->reference +
           (d->in_order ? distorted - d->distorted
                        : DISTORTED(p, distorted)->nearest - DISTORTED(p, d->distorted)->nearest);
}

/** Whether earlier frames were clearly right where they were, as they are before a cut. */
static int began_in_place(const QualityPairing *p, const Diagonal *d)
{
    const QualityTrack *track = &p->tracks[QUALITY_DISTORTED];
    const double good         = ff_quality_cost(p, d->distorted, d->reference) + CLEAR_SAVING;
    int count                 = 0;

    for (int64_t n = FFMAX(track->skip, track->count - track->size); n < d->distorted; n++) {
        const QualityFrame *frame = DISTORTED(p, n);

        count += frame->partner >= 0 && !ff_quality_thumbnail_is_blank(&frame->thumbnail) &&
                 frame->cost < good &&
                 frame->cost + 2 * CLEAR_SAVING < ff_quality_cost(p, n, partner_on(p, d, n));
    }
    return count >= FRAMES_IN_PLACE;
}

static int refuse(QualityPairing *p, const Diagonal *d)
{
    const double ratio  = p->ratio && !p->same_rate ? p->ratio : 1;
    const double frames = (double)d->reference - (double)d->distorted * ratio;

    if (d->in_order && !p->same_rate && d->reference == d->distorted + p->config.offset)
        return ff_quality_refuse_rates(p);
    p->has_right_offset = !began_in_place(p, d);
    p->right_offset     = llrint(frames < 0 ? frames / ratio : frames);
    av_log(p->config.log_ctx, AV_LOG_ERROR,
           "Distorted frame %" PRId64 " shows reference frame %" PRId64
           ", which is too far away to "
           "follow. If the whole video is shifted like that, set offset=%" PRId64
           "; if a part was cut out "
           "or put in, trim the inputs to match. sync=pts trusts the timestamps.\n",
           d->distorted, d->reference, p->right_offset);
    return AVERROR_INVALIDDATA;
}

static void add_savings(const QualityPairing *p, Diagonal *d, int64_t first, int64_t end)
{
    for (int64_t n = first + 1; n < end; n++) {
        const QualityFrame *frame = DISTORTED(p, n);
        const int64_t partner     = partner_on(p, d, n);
        int64_t made[3], parallel[3];

        if (ff_quality_known(p, partner) != partner ||
            ff_quality_thumbnail_is_blank(&frame->thumbnail))
            continue;
        d->picture +=
            av_clipd(frame->cost - ff_quality_cost(p, n, partner), -MAX_SAVING, MAX_SAVING);
        for (int age = 0; age < 3; age++) {
            made[age]     = DISTORTED(p, FFMAX(n - age, first))->partner;
            parallel[age] = partner_on(p, d, FFMAX(n - age, first));
        }
        d->motion += ff_quality_step_cost(p, n, made) - ff_quality_step_cost(p, n, parallel);
    }
}

/** Replaces best if the frames from first on prove a better diagonal. */
static void find_diagonal(const QualityPairing *p, int64_t first, int stride, int range,
                          Diagonal *best)
{
    const int64_t end         = FFMIN(first + 2 * stride, p->next);
    const int64_t sample      = first + FFMIN(end - first, stride) / 2;
    const QualityFrame *frame = DISTORTED(p, sample);
    const int64_t last        = ff_quality_known(p, frame->nearest + range);
    double least              = frame->cost - HINT;
    int64_t closest           = -1;

    for (int lag = 1; lag <= SMEAR_LAG && lag <= frame->partner; lag++)
        least = fmin(least, ff_quality_cost(p, sample, frame->partner - lag) - HINT);
    for (int64_t i = ff_quality_known(p, frame->nearest - range); i <= last; i++) {
        const double cost = ff_quality_cost(p, sample, i);

        if (cost < least) {
            least   = cost;
            closest = i;
        }
    }
    if (closest < 0 ||
        (frame->partner >= 0 && FFABS(closest - frame->partner) <= QUALITY_REACH - 4))
        return;

    for (int in_order = 0; in_order <= !!p->ratio; in_order++) {
        for (int64_t i = closest - SLACK; i <= closest + SLACK; i++) {
            Diagonal d = { sample, i, in_order };

            add_savings(p, &d, first, end);
            /* A freeze is closer to an old picture too, but it does not move like one. */
            if (d.picture > PICTURE_PROOF && d.motion > MOTION_PROOF && MERIT(d) > MERIT(*best))
                *best = d;
        }
    }
}

int ff_quality_pairing_check_offset(QualityPairing *p, int all)
{
    const QualityTrack *track = &p->tracks[QUALITY_REFERENCE];
    const int most            = track->size / 2 - 128;
    const double frames       = track->period ? (double)p->config.max_offset / track->period : most;
    const int range           = (int)fmin(frames + p->search.behind, most);
    const int stride          = (int)av_clipd(most / (4 * p->ratio + 1), 2, STRIDE);
    Diagonal best             = { 0 };

    if (p->config.sync != QUALITY_SYNC_START || track->count <= track->skip)
        return 0;
    /* Once it has found one, it goes through all frames for the best. */
    for (; p->checked < p->next; p->checked += stride) {
        const int64_t end = p->checked + 2 * stride;

        if (!all && !best.picture && p->next < p->checked + most &&
            (p->next <= end ||
             DISTORTED(p, p->next - 1)->nearest <= DISTORTED(p, end)->nearest + range))
            break;
        find_diagonal(p, p->checked, stride, range, &best);
    }
    return best.picture ? refuse(p, &best) : 0;
}
