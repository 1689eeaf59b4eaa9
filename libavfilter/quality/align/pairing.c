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

#include <math.h>

#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/report/number.h"

#include "search.h"

/** Sums and differences of a few times below this cannot overflow. */
#define TIME_LIMIT (INT64_MAX / 16)
/** Joins 2997/100 to 30000/1001, but not to 30. */
#define RATE_TOLERANCE 1e-4
/** At higher rates, or unknown ones, max_offset stands for as many frames as at this one. */
#define MAX_RATE 150
/** Surplus reference frames after which a user may wonder why the run goes on. */
#define LONG_TAIL 1000
/** Surplus reference frames after which the count is given up, as the input may be endless. */
#define LONGEST_TAIL 10000

/** Returned by helpers that need no further frame. */
#define READY QUALITY_DECIDED

static int has(const QualityPairing *p, enum QualityInput input, int64_t index)
{
    return index < p->tracks[input].count;
}

/** Whether it is still open if a frame exists. */
static int awaits(const QualityPairing *p, enum QualityInput input, int64_t index)
{
    return !has(p, input, index) && !p->tracks[input].ended;
}

static int timed(const QualityFrame *a, const QualityFrame *b)
{
    return a->time != AV_NOPTS_VALUE && b->time != AV_NOPTS_VALUE;
}

/** How long after a reference frame a distorted one is shown. */
static int64_t after(const QualityPairing *p, const QualityFrame *distorted,
                     const QualityFrame *reference)
{
    return distorted->time + p->delay - reference->time;
}

static void release_before(QualityTrack *track, int64_t index)
{
    while (track->oldest < FFMIN(index, track->count))
        ff_quality_release(track, track->oldest++);
}

av_cold int ff_quality_pairing_init(QualityPairing *p, const QualityPairingConfig *config)
{
    QualityTrack *tracks = p->tracks;
    double period, size;

    *p = (QualityPairing){
        .config = *config, .partner = -1, .cost = INFINITY, .search.diagonal = config->offset
    };
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        tracks[i].skip   = FFMAX(i == QUALITY_REFERENCE ? config->offset : -config->offset, 0);
        tracks[i].origin = config->sync == QUALITY_SYNC_PTS ? 0 : AV_NOPTS_VALUE;
        tracks[i].latest = AV_NOPTS_VALUE;
        if (config->rates[i].num > 0 && config->rates[i].den > 0)
            tracks[i].period = AV_TIME_BASE / av_q2d(config->rates[i]);
    }
    period = fmax(fmin(tracks[0].period, tracks[1].period), (double)AV_TIME_BASE / MAX_RATE);
    size   = config->sync != QUALITY_SYNC_START ? 2 * QUALITY_MAX_HELD
                                                : 2 * (double)config->max_offset / period + 1024;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        tracks[i].size = 1 << av_ceil_log2((int)size);
        if (!(tracks[i].frames = av_malloc_array(tracks[i].size, sizeof(QualityFrame))))
            return AVERROR(ENOMEM);
    }
    p->same_rate = fabs(tracks[0].period - tracks[1].period) < RATE_TOLERANCE * tracks[0].period;
    p->cursor    = tracks[QUALITY_REFERENCE].skip;
    p->checked   = tracks[QUALITY_DISTORTED].skip;
    ff_quality_search_start(p, p->checked);
    return 0;
}

av_cold void ff_quality_pairing_uninit(QualityPairing *p)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        release_before(&p->tracks[i], INT64_MAX);
        av_freep(&p->tracks[i].frames);
    }
}

static int handle_step_back(QualityPairing *p, enum QualityInput input, int64_t index)
{
    av_log(p->config.log_ctx, p->ratio ? AV_LOG_ERROR : AV_LOG_WARNING,
           "The timestamps of the %s input step back at frame %" PRId64 "; %s.\n",
           input == QUALITY_DISTORTED ? "distorted" : "reference", index,
           p->ratio ? "with differing frame rates, the frames cannot be paired. Make the "
                      "timestamps rise, with setpts=N/FRAME_RATE/TB for example"
                    : "from there on, frames are paired in order");
    p->tracks[input].stepped_back = 1;
    return p->ratio ? AVERROR_INVALIDDATA : 0;
}

int ff_quality_pairing_push(QualityPairing *p, enum QualityInput input, const QualityFrame *frame)
{
    QualityTrack *track          = &p->tracks[input];
    const int64_t index          = track->count;
    QualityFrame *added          = ff_quality_frame(p, input, index);
    const QualityFrame *previous = ff_quality_frame(p, input, FFMAX(index - 1, 0));
    int64_t time                 = frame->pushed_time;

    release_before(track, index + 1 - track->size);
    *added      = *frame;
    added->time = AV_NOPTS_VALUE;
    if (added->duration <= 0 || added->duration >= TIME_LIMIT)
        added->duration = llrint(track->period);
    if (p->config.sync == QUALITY_SYNC_START)
        ff_quality_motion_measure(&added->motion, &added->thumbnail, &previous->thumbnail,
                                  &ff_quality_frame(p, input, FFMAX(index - 2, 0))->thumbnail);
    track->count++;
    track->held++;
    if (time <= -TIME_LIMIT || time >= TIME_LIMIT)
        time = AV_NOPTS_VALUE;
    if (input == QUALITY_REFERENCE) {
        if (index == track->skip)
            p->counts.start = time;
        p->counts.end = time == AV_NOPTS_VALUE ? time : time + added->duration;
    }
    if (index == track->skip && p->config.sync == QUALITY_SYNC_START)
        track->origin = time;
    if (index < track->skip || track->origin == AV_NOPTS_VALUE || track->stepped_back)
        return 0;

    if (time == AV_NOPTS_VALUE) {
        /* Order says little where the rates differ; a guess is enough to centre the search. */
        if (p->ratio && previous->time != AV_NOPTS_VALUE && previous->time < TIME_LIMIT)
            added->time = previous->time + previous->duration;
        return 0;
    }

    time -= track->origin;
    if (track->latest != AV_NOPTS_VALUE) {
        if (time < track->latest)
            return handle_step_back(p, input, index);
        if (!added->duration)
            added->duration = time - track->latest;
        p->uneven |= input == QUALITY_REFERENCE && previous->time == track->latest &&
                     fabs((double)(time - track->latest) - track->period) > QUALITY_TIME_TOLERANCE;
    }
    track->latest = added->time = time;
    return 0;
}

void ff_quality_pairing_end(QualityPairing *p, enum QualityInput input)
{
    p->tracks[input].ended = 1;
}

/** Whether the frame at the cursor, judged alone, is too early for a distorted frame. */
static int cursor_is_spent(const QualityPairing *p, const QualityFrame *distorted)
{
    const QualityFrame *current = REFERENCE(p, p->cursor);
    const int64_t margin        = FFMIN(distorted->duration, current->duration) / 2;

    if (!timed(distorted, current))
        return p->taken;
    return after(p, distorted, current) > FFMAX(current->duration - margin, QUALITY_TIME_TOLERANCE);
}

static int next_is_nearer(const QualityPairing *p, const QualityFrame *distorted)
{
    const QualityFrame *current = REFERENCE(p, p->cursor);
    const QualityFrame *next    = REFERENCE(p, p->cursor + 1);

    if (!timed(distorted, current) || !timed(distorted, next))
        return cursor_is_spent(p, distorted);
    /* Frames with equal timestamps are used in turn. */
    if (next->time == current->time)
        return p->taken || cursor_is_spent(p, distorted);
    return FFABS(after(p, distorted, next)) + QUALITY_TIME_ROUNDING <
           FFABS(after(p, distorted, current));
}

/** Finds the reference frame that is nearest in time, or next in order. */
static int find_nearest(QualityPairing *p, QualityFrame *distorted)
{
    const QualityFrame *current;

    distorted->nearest = -1;
    if (!has(p, QUALITY_REFERENCE, p->cursor))
        return awaits(p, QUALITY_REFERENCE, p->cursor) ? QUALITY_NEED_REFERENCE : READY;

    for (;; p->cursor++, p->taken = 0) {
        current = REFERENCE(p, p->cursor);
        /* No later frame can be nearer, so none is waited for. */
        if (!p->taken && (!timed(distorted, current) || after(p, distorted, current) <= 0))
            break;
        if (awaits(p, QUALITY_REFERENCE, p->cursor + 1))
            return QUALITY_NEED_REFERENCE;
        if (!has(p, QUALITY_REFERENCE, p->cursor + 1) || !next_is_nearer(p, distorted))
            break;
    }

    if (timed(distorted, current) && p->cursor == p->tracks[QUALITY_REFERENCE].skip &&
        -after(p, distorted, current) > FFMAX(current->duration / 2, QUALITY_TIME_TOLERANCE))
        return READY;
    distorted->nearest = p->cursor;
    distorted->phase   = 0;
    if (timed(distorted, current) && current->duration)
        distorted->phase =
            fmin((double)after(p, distorted, current) / (double)current->duration, INT_MAX);
    if (!has(p, QUALITY_REFERENCE, p->cursor + 1) && cursor_is_spent(p, distorted)) {
        distorted->nearest  = timed(distorted, current)
                                  ? p->cursor + FFMAX(lrint(distorted->phase), 1)
                                  : FFMAX(p->searched + p->search.diagonal, p->cursor + 1);
        distorted->phase   -= (double)(distorted->nearest - p->cursor) * timed(distorted, current);
    }
    distorted->phase = av_clipd(distorted->phase, -0.5, 0.5);
    return READY;
}

/**
 * Declared rates are only guesses for variable-rate video, so the timestamps have the last word.
 * Rates declared different count as equal while the frames fall on the same times. Rates declared
 * equal count as different once an uneven reference no longer has one frame for each.
 */
static int is_converted(const QualityPairing *p)
{
    const QualityFrame *current   = REFERENCE(p, p->cursor);
    const QualityFrame *reference = REFERENCE(p, p->cursor + 1);
    const QualityFrame *distorted = DISTORTED(p, p->searched + 1);
    int64_t allowed               = QUALITY_TIME_TOLERANCE;

    if (!has(p, QUALITY_REFERENCE, p->cursor + 1) || !timed(current, reference))
        return 0;
    if (!has(p, QUALITY_DISTORTED, p->searched + 1))
        return !p->same_rate && !p->counts.pairs && p->searched == p->started;
    if (!timed(distorted, reference))
        return 0;
    if (p->same_rate && p->cursor != p->searched + p->search.diagonal)
        return 1;
    if (p->same_rate)
        allowed = FFMAX((reference->time - current->time) / 2 - allowed, allowed);
    return FFABS(after(p, distorted, reference)) > allowed;
}

static void start_conversion(QualityPairing *p)
{
    double periods[QUALITY_NB_INPUTS];

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const QualityFrame *frame = ff_quality_frame(p, i, p->tracks[i].count - 1);

        periods[i] = p->tracks[i].period ? p->tracks[i].period : (double)FFMAX(frame->duration, 1);
    }
    p->ratio  = periods[QUALITY_DISTORTED] / periods[QUALITY_REFERENCE];
    p->cursor = FFMIN(DISTORTED(p, p->next)->nearest, p->cursor);
    p->taken  = 0;
    ff_quality_search_start(p, p->next);
}

/** Adds one distorted frame to the search. */
static int search_frame(QualityPairing *p)
{
    QualityFrame *distorted = DISTORTED(p, p->searched);
    const int ret           = find_nearest(p, distorted);

    if (ret != READY)
        return ret;
    if (p->config.sync == QUALITY_SYNC_START && distorted->nearest >= 0) {
        if (awaits(p, QUALITY_REFERENCE,
                   p->cursor + (p->same_rate || p->ratio ? p->search.ahead : 1)))
            return QUALITY_NEED_REFERENCE;
        if (!p->ratio && (!p->same_rate || p->uneven)) {
            if (awaits(p, QUALITY_DISTORTED, p->searched + 1))
                return QUALITY_NEED_DISTORTED;
            if (is_converted(p)) {
                start_conversion(p);
                return READY;
            }
        }
        if (awaits(p, QUALITY_REFERENCE, p->cursor + p->search.ahead))
            return QUALITY_NEED_REFERENCE;
        ff_quality_search_add(p);
    }
    p->taken |= distorted->nearest >= 0;
    p->searched++;
    return READY;
}

/** Whether p->next has been searched, and later frames cannot or may not say more about it. */
static int is_settled(const QualityPairing *p)
{
    const QualityFrame *frame = DISTORTED(p, p->next);

    return p->searched > p->next &&
           (p->config.sync != QUALITY_SYNC_START || frame->nearest < 0 ||
            (frame->clear && !frame->rule) || p->searched > p->next + QUALITY_LOOKAHEAD ||
            p->tracks[QUALITY_REFERENCE].held >= QUALITY_MAX_HELD);
}

static int look_ahead(QualityPairing *p)
{
    QualityTrack *reference = &p->tracks[QUALITY_REFERENCE];
    int ret                 = READY;

    while (ret == READY && !is_settled(p) && has(p, QUALITY_DISTORTED, p->searched))
        ret = search_frame(p);
    if (ret == READY && !is_settled(p) && awaits(p, QUALITY_DISTORTED, p->searched))
        return QUALITY_NEED_DISTORTED;

    if (ret == QUALITY_NEED_REFERENCE && p->searched == p->next) {
        const int behind = p->config.sync == QUALITY_SYNC_START ? p->search.behind : 0;

        release_before(reference, FFMAX(p->cursor - behind, reference->skip));
        if (reference->held >= QUALITY_MAX_HELD) {
            if (awaits(p, QUALITY_DISTORTED, p->next + QUALITY_OVERLAP - 1))
                return QUALITY_NEED_DISTORTED;
            ff_quality_search_thin(p);
        }
    }
    return ret;
}

/** Moves the distorted input's clock, so that a frame is on time for its partner. */
static void follow_shift(QualityPairing *p, QualityFrame *distorted, int64_t partner)
{
    const QualityFrame *reference = REFERENCE(p, partner);

    if (timed(distorted, reference))
        p->delay = reference->time - distorted->time;
    if (p->same_rate)
        p->ratio = 0;
    distorted->slipped  = p->counts.pairs > 1 && partner - p->next != p->search.diagonal;
    p->slipped         |= distorted->slipped;
    p->cursor           = partner;
    p->taken            = 1;
    p->search.diagonal  = partner - p->next;
    ff_quality_search_start(p, p->next + 1);
}

static void count_frames(QualityPairing *p, enum QualityInput input, int64_t frames)
{
    p->counts.frames[input]  = FFMAX(p->counts.frames[input], frames);
    p->counts.skipped[input] = FFMIN(p->counts.frames[input], p->tracks[input].skip);
}

static void announce_start(const QualityPairing *p)
{
    const int64_t distorted = p->tracks[QUALITY_DISTORTED].origin;
    const int64_t reference = p->tracks[QUALITY_REFERENCE].origin;

    if (distorted != AV_NOPTS_VALUE && reference != AV_NOPTS_VALUE &&
        FFABS(distorted - reference) > QUALITY_TIME_TOLERANCE)
        av_log(p->config.log_ctx, AV_LOG_WARNING,
               "The starts were aligned: the distorted input begins at %s s, the reference at "
               "%s s. If those times are right, use sync=pts.\n",
               ff_quality_fixed(distorted, 6).text, ff_quality_fixed(reference, 6).text);
}

static void make_pair(QualityPairing *p, QualityMatch match, QualityPair *pair)
{
    QualityFrame *distorted       = DISTORTED(p, p->next);
    const QualityFrame *reference = REFERENCE(p, match.reference);

    if (!p->counts.pairs++ && !match.shift)
        announce_start(p);
    p->counts.repeated += match.reference == p->partner;
    p->counts.moved    += match.reference != ff_quality_known(p, distorted->nearest);
    p->counts.in_order += !timed(distorted, reference);
    count_frames(p, QUALITY_REFERENCE, match.reference + 1);

    p->partner = distorted->partner = pair->index[QUALITY_REFERENCE] = match.reference;
    pair->time[QUALITY_REFERENCE]                                    = reference->pushed_time;
    pair->blank = ff_quality_thumbnail_is_blank(&reference->thumbnail);
    pair->shift = match.shift;
    p->cost     = ff_quality_cost(p, p->next, match.reference);
    if (match.shift)
        follow_shift(p, distorted, match.reference);
}

static int conclude(QualityPairing *p)
{
    int ret = ff_quality_pairing_check_offset(p, 1);

    if (ret >= 0)
        ret = ff_quality_review(p);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        count_frames(p, i, p->tracks[i].count);
    p->counts.uncounted = !p->tracks[QUALITY_REFERENCE].ended;
    return ret < 0 ? ret : QUALITY_ENDED;
}

/** Reads the rest of the reference; under shortest, only enough to know if there is a rest. */
static int count_tail(QualityPairing *p)
{
    QualityTrack *track = &p->tracks[QUALITY_REFERENCE];
    const int64_t tail  = track->count - FFMAX(p->counts.frames[QUALITY_REFERENCE], track->skip);

    if (track->ended || tail >= (p->config.shortest ? 1 : LONGEST_TAIL))
        return conclude(p);
    if (tail == LONG_TAIL && track->oldest < track->count)
        av_log(p->config.log_ctx, AV_LOG_INFO,
               "The distorted input has ended. Counting up to %d more frames of the "
               "reference, which shortest=1 would skip.\n",
               LONGEST_TAIL - LONG_TAIL);
    release_before(track, track->count);
    return QUALITY_NEED_REFERENCE;
}

int ff_quality_pairing_is_counting(const QualityPairing *p)
{
    return p->tracks[QUALITY_DISTORTED].ended && !has(p, QUALITY_DISTORTED, p->next);
}

int ff_quality_pairing_next(QualityPairing *p, QualityPair *pair)
{
    QualityFrame *distorted = DISTORTED(p, p->next);
    QualityMatch match      = { .reference = -1 };
    int ret;

    release_before(&p->tracks[QUALITY_DISTORTED], p->next);
    release_before(&p->tracks[QUALITY_REFERENCE], p->partner);
    if ((ret = ff_quality_pairing_check_offset(p, 0)) < 0)
        return ret;
    if (ff_quality_pairing_is_counting(p))
        return count_tail(p);
    if (!has(p, QUALITY_DISTORTED, p->next))
        return QUALITY_NEED_DISTORTED;

    if (p->next >= p->tracks[QUALITY_DISTORTED].skip) {
        if ((ret = look_ahead(p)) != READY)
            return ret;
        match.reference = distorted->nearest;
        if (p->config.sync == QUALITY_SYNC_START && distorted->nearest >= 0)
            match = ff_quality_search_match(p);
        if (match.misstated)
            return ff_quality_refuse_rates(p);
        if (p->config.shortest && !has(p, QUALITY_REFERENCE, FFMAX(match.reference, p->cursor)))
            return conclude(p);
    }

    *pair              = (QualityPair){ .index = { p->next, -1 },
                                        .time  = { distorted->pushed_time, AV_NOPTS_VALUE } };
    distorted->partner = -1;
    if (match.reference >= p->tracks[QUALITY_REFERENCE].skip &&
        has(p, QUALITY_REFERENCE, match.reference))
        make_pair(p, match, pair);
    distorted->cost = p->cost;
    count_frames(p, QUALITY_DISTORTED, ++p->next);
    pair->counts = p->counts;
    return QUALITY_DECIDED;
}

int64_t ff_quality_unpaired(const QualityCounts *counts, enum QualityInput input)
{
    const int64_t paired = counts->pairs - (input == QUALITY_REFERENCE ? counts->repeated : 0);

    return counts->frames[input] - counts->skipped[input] - paired;
}
