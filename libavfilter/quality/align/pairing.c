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

#include "libavutil/avutil.h"
#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/mathematics.h"

#include "libavfilter/quality/report/number.h"

#include "content.h"
#include "pairing.h"

/** What rounding to AV_TIME_BASE can add to a difference of differences. */
#define TIME_ROUNDING 4
/** Sums and differences of a few times below this cannot overflow. */
#define TIME_LIMIT (INT64_MAX / 8)
/** Joins 2997/100 to 30000/1001, but not to 30. */
#define RATE_TOLERANCE 1e-4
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

static int timed(const QualityPairing *p, const QualityStamp *a, const QualityStamp *b)
{
    return !p->in_order && a->time != AV_NOPTS_VALUE && b->time != AV_NOPTS_VALUE;
}

/** Makes the search reach just beyond a lag, in reference frames. */
static void widen_search(QualityPairing *p, double lag)
{
    p->reach =
        (int)av_clipd(ceil(lag + 0.5), FFMAX(p->reach, QUALITY_MIN_REACH), QUALITY_MAX_REACH);
}

void ff_quality_pairing_init(QualityPairing *p, const QualityPairingConfig *config)
{
    const AVRational *rates = config->rates;
    double ratio            = 0;

    *p = (QualityPairing){
        .config          = *config,
        .in_order        = config->sync == QUALITY_SYNC_INDEX,
        .probe.distorted = -1,
    };

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        QualityTrack *track = &p->tracks[i];

        track->skip   = FFMAX(i == QUALITY_REFERENCE ? config->offset : -config->offset, 0);
        track->latest = AV_NOPTS_VALUE;
        if (rates[i].num > 0 && rates[i].den > 0)
            track->period = av_rescale(AV_TIME_BASE, rates[i].den, rates[i].num);
    }
    p->cursor = p->tracks[QUALITY_REFERENCE].oldest = p->tracks[QUALITY_REFERENCE].skip;

    if (p->tracks[QUALITY_DISTORTED].period && p->tracks[QUALITY_REFERENCE].period)
        ratio = av_q2d(rates[QUALITY_REFERENCE]) / av_q2d(rates[QUALITY_DISTORTED]);
    p->declared_equal = fabs(ratio - 1) < RATE_TOLERANCE;
    widen_search(p, QUALITY_MOST_OUTPUT_LAG * ratio + 1);
}

static void note_reference_gap(QualityPairing *p, int64_t gap)
{
    if (FFABS(gap - p->tracks[QUALITY_REFERENCE].period) <= QUALITY_TIME_TOLERANCE)
        return;
    p->uneven = 1;
    /* In a burst, each frame may still claim to last as long as an output frame. */
    if (gap && p->tracks[QUALITY_REFERENCE].period)
        widen_search(p, (QUALITY_MOST_OUTPUT_LAG + 1) *
                            (double)p->tracks[QUALITY_DISTORTED].period / (double)gap);
}

static int handle_step_back(QualityPairing *p, enum QualityInput input, int64_t index)
{
    av_log(p->config.log_ctx, p->by_content ? AV_LOG_ERROR : AV_LOG_WARNING,
           "The timestamps of the %s input step back at frame %" PRId64 "; %s.\n",
           input == QUALITY_DISTORTED ? "distorted" : "reference", index,
           p->by_content ? "with differing frame rates, the frames cannot be paired. Make the "
                           "timestamps rise, with setpts=N/FRAME_RATE/TB for example"
                         : "from there on, frames are paired in order");
    p->in_order = 1;
    return p->by_content ? AVERROR_INVALIDDATA : 0;
}

int ff_quality_pairing_push(QualityPairing *p, enum QualityInput input, int64_t time,
                            int64_t duration)
{
    QualityTrack *track          = &p->tracks[input];
    const int64_t index          = track->count++;
    QualityStamp *added          = ff_quality_stamp(p, input, index);
    const QualityStamp *previous = ff_quality_stamp(p, input, FFMAX(index - 1, 0));

    *added = (QualityStamp){
        .pushed_time = time,
        .time        = AV_NOPTS_VALUE,
        .duration    = duration > 0 && duration < TIME_LIMIT ? duration : track->period,
    };
    if (time <= -TIME_LIMIT || time >= TIME_LIMIT)
        time = AV_NOPTS_VALUE;
    if (input == QUALITY_REFERENCE) {
        if (index == track->skip)
            p->counts.start = time;
        p->counts.end = time == AV_NOPTS_VALUE ? time : time + added->duration;
    }
    if (index == track->skip && p->config.sync == QUALITY_SYNC_START)
        track->origin = time;
    if (index < track->skip || p->in_order || track->origin == AV_NOPTS_VALUE)
        return 0;

    if (time == AV_NOPTS_VALUE) {
        /* Order says little where the rates differ; a guess is enough to centre the search. */
        if (p->by_content && previous->time != AV_NOPTS_VALUE && previous->time < TIME_LIMIT)
            added->time = previous->time + previous->duration;
        return 0;
    }

    added->time = time - track->origin;
    if (track->latest != AV_NOPTS_VALUE) {
        if (added->time < track->latest)
            return handle_step_back(p, input, index);
        if (!added->duration)
            added->duration = added->time - track->latest;
        if (input == QUALITY_REFERENCE && previous->time == track->latest)
            note_reference_gap(p, added->time - previous->time);
    }
    track->latest = added->time;
    return 0;
}

void ff_quality_pairing_end(QualityPairing *p, enum QualityInput input)
{
    p->tracks[input].ended = 1;
}

/** Whether a frame that is the given time ahead of its picture starts after a reference frame. */
static int is_after(const QualityStamp *distorted, const QualityStamp *reference, int64_t lag)
{
    const int64_t margin = FFMIN(distorted->duration, reference->duration) / 2;

    return distorted->time - lag - reference->time >
           FFMAX(reference->duration - margin, QUALITY_TIME_TOLERANCE);
}

static int is_before(const QualityStamp *distorted, const QualityStamp *reference)
{
    return reference->time - distorted->time >
           FFMAX(reference->duration / 2, QUALITY_TIME_TOLERANCE);
}

/** Whether the frame at the cursor, judged alone, is too early for a distorted frame. */
static int cursor_is_spent(QualityPairing *p, const QualityStamp *distorted)
{
    const QualityStamp *current = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);

    return timed(p, distorted, current) ? is_after(distorted, current, 0) : p->cursor_taken;
}

static int next_is_nearer(QualityPairing *p, const QualityStamp *distorted)
{
    const QualityStamp *current = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);
    const QualityStamp *next    = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor + 1);

    if (!timed(p, distorted, current) || !timed(p, distorted, next))
        return cursor_is_spent(p, distorted);
    /* Frames with equal timestamps are used in turn. */
    if (next->time == current->time)
        return p->cursor_taken || is_after(distorted, current, 0);
    return FFABS(next->time - distorted->time) + TIME_ROUNDING <
           FFABS(current->time - distorted->time);
}

/** Moves the cursor to the reference frame that is nearest in time, or next in order. */
static int seek(QualityPairing *p, const QualityStamp *distorted)
{
    QualityTrack *track = &p->tracks[QUALITY_REFERENCE];

    while (1) {
        const QualityStamp *current = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);

        /* No later frame can be nearer, so none is waited for. */
        if (!p->cursor_taken && (!timed(p, distorted, current) || current->time >= distorted->time))
            return READY;
        if (awaits(p, QUALITY_REFERENCE, p->cursor + 1))
            return QUALITY_NEED_REFERENCE;
        if (!has(p, QUALITY_REFERENCE, p->cursor + 1) || !next_is_nearer(p, distorted))
            return READY;

        p->cursor++;
        p->cursor_taken = 0;
        track->oldest   = FFMAX(track->oldest, p->cursor - (p->by_content ? p->reach : 1));
    }
}

/** Whether the next frames of the inputs are further apart in time than allowed. */
static int next_frames_part(QualityPairing *p, int64_t allowed)
{
    const QualityStamp *distorted = ff_quality_stamp(p, QUALITY_DISTORTED, p->next + 1);
    const QualityStamp *reference = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor + 1);

    return has(p, QUALITY_DISTORTED, p->next + 1) && timed(p, distorted, reference) &&
           FFABS(distorted->time - reference->time) > FFMAX(allowed, QUALITY_TIME_TOLERANCE);
}

/** Whether the nearest timestamps drop or repeat a reference frame, here or next. */
static int leaves_step(QualityPairing *p)
{
    const QualityStamp *current = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);
    const QualityStamp *next    = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor + 1);

    if (!timed(p, current, next))
        return 0;
    return p->cursor - p->tracks[QUALITY_REFERENCE].skip != p->counts.pairs ||
           next_frames_part(p, (next->time - current->time) / 2 - QUALITY_TIME_TOLERANCE);
}

/**
 * Declared rates are only guesses for variable-rate video, so the timestamps have the last word.
 * Rates declared different count as equal while the frames fall on the same times. Rates declared
 * equal count as different once an uneven reference no longer has one frame for each.
 */
static int compare_rates(QualityPairing *p)
{
    if (p->config.sync != QUALITY_SYNC_START || p->by_content || p->in_order)
        return READY;
    if (awaits(p, QUALITY_REFERENCE, p->cursor + 1))
        return QUALITY_NEED_REFERENCE;
    if (!has(p, QUALITY_REFERENCE, p->cursor + 1) || (p->declared_equal && !p->uneven))
        return READY;
    if (awaits(p, QUALITY_DISTORTED, p->next + 1))
        return QUALITY_NEED_DISTORTED;

    p->by_content = p->declared_equal ? leaves_step(p) : next_frames_part(p, 0);
    return READY;
}

/** Pictures that run ahead of their timestamps use up the reference before its time is over. */
static int reference_ended_early(QualityPairing *p)
{
    const QualityTrack *track = &p->tracks[QUALITY_REFERENCE];
    const QualityStamp *last  = ff_quality_stamp(p, QUALITY_REFERENCE, track->count - 1);

    return track->ended && last->paired &&
           -p->lags[0] > last->duration / 2 + QUALITY_TIME_TOLERANCE;
}

static int choose_by_content(QualityPairing *p, const QualityStamp *distorted, int64_t *chosen)
{
    const QualityStamp *nearest = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);
    const int64_t lag           = FFMAX3(p->lags[0], p->lags[1], 0);
    int past_end, ret;

    if (awaits(p, QUALITY_REFERENCE, p->cursor + p->reach))
        return QUALITY_NEED_REFERENCE;

    if (reference_ended_early(p))
        return READY;

    /* A conversion that lags shows the reference's last pictures after the reference has ended. */
    past_end = !has(p, QUALITY_REFERENCE, p->cursor + 1) && cursor_is_spent(p, distorted);
    if (past_end &&
        (nearest->paired || !timed(p, distorted, nearest) || is_after(distorted, nearest, lag)))
        return READY;

    if ((ret = ff_quality_content_find(p, chosen)) < 0)
        return ret;
    if (timed(p, distorted, ff_quality_stamp(p, QUALITY_REFERENCE, *chosen))) {
        p->lags[1] = p->lags[0];
        p->lags[0] = distorted->time - ff_quality_stamp(p, QUALITY_REFERENCE, *chosen)->time;
    }
    return READY;
}

/** Leaves *chosen alone if no reference frame belongs to the distorted one. */
static int choose(QualityPairing *p, const QualityStamp *distorted, int64_t *chosen)
{
    const QualityStamp *nearest;
    int ret;

    if (!has(p, QUALITY_REFERENCE, p->cursor))
        return awaits(p, QUALITY_REFERENCE, p->cursor) ? QUALITY_NEED_REFERENCE : READY;
    if ((ret = seek(p, distorted)) != READY || (ret = compare_rates(p)) != READY)
        return ret;
    if (p->by_content)
        return choose_by_content(p, distorted, chosen);

    nearest = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor);
    if (!has(p, QUALITY_REFERENCE, p->cursor + 1) && cursor_is_spent(p, distorted))
        return READY;
    if (timed(p, distorted, nearest) && is_before(distorted, nearest) &&
        p->cursor == p->tracks[QUALITY_REFERENCE].skip)
        return READY;

    *chosen = p->cursor;
    return READY;
}

static void announce_start(const QualityPairing *p)
{
    const int64_t distorted = p->tracks[QUALITY_DISTORTED].origin;
    const int64_t reference = p->tracks[QUALITY_REFERENCE].origin;

    if (distorted != AV_NOPTS_VALUE && reference != AV_NOPTS_VALUE &&
        FFABS(distorted - reference) > QUALITY_TIME_TOLERANCE)
        av_log(p->config.log_ctx, AV_LOG_WARNING,
               "The starts were aligned: the distorted input begins at %s s, the reference at "
               "%s s. If one lacks leading frames, use offset or sync=pts.\n",
               ff_quality_fixed(distorted, 6).text, ff_quality_fixed(reference, 6).text);
}

static void count_frames(QualityPairing *p, enum QualityInput input, int64_t frames)
{
    p->counts.frames[input]  = FFMAX(p->counts.frames[input], frames);
    p->counts.skipped[input] = FFMIN(p->counts.frames[input], p->tracks[input].skip);
}

static void count_pair(QualityPairing *p, const QualityStamp *distorted, int64_t index)
{
    QualityStamp *reference = ff_quality_stamp(p, QUALITY_REFERENCE, index);

    if (!p->counts.pairs++)
        announce_start(p);
    p->counts.repeated += reference->paired;
    p->counts.moved    += index != p->cursor;
    p->counts.in_order += !timed(p, distorted, reference);
    count_frames(p, QUALITY_REFERENCE, index + 1);
    reference->paired = p->cursor_taken = 1;
}

static int conclude(QualityPairing *p)
{
    const int ret = ff_quality_content_conclude(p);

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
    track->oldest = FFMAX(track->oldest, track->count);
    return QUALITY_NEED_REFERENCE;
}

int ff_quality_pairing_is_counting(const QualityPairing *p)
{
    return p->tracks[QUALITY_DISTORTED].ended && !has(p, QUALITY_DISTORTED, p->next);
}

int ff_quality_pairing_next(QualityPairing *p, QualityPair *pair)
{
    const QualityStamp *distorted = ff_quality_stamp(p, QUALITY_DISTORTED, p->next);
    int64_t chosen                = -1;
    int ret;

    if ((ret = ff_quality_content_finish_probe(p)) < 0)
        return ret;
    if (ff_quality_pairing_is_counting(p))
        return count_tail(p);
    if (!has(p, QUALITY_DISTORTED, p->next))
        return QUALITY_NEED_DISTORTED;

    if (p->next >= p->tracks[QUALITY_DISTORTED].skip) {
        if ((ret = choose(p, distorted, &chosen)) != READY)
            return ret;
        if (chosen >= 0)
            count_pair(p, distorted, chosen);
        else if (p->config.shortest && p->tracks[QUALITY_REFERENCE].ended &&
                 !has(p, QUALITY_REFERENCE, p->cursor + 1))
            return conclude(p);
    }

    count_frames(p, QUALITY_DISTORTED, p->next + 1);
    *pair = (QualityPair){
        .index  = { p->next, chosen },
        .time   = { distorted->pushed_time,
                    chosen < 0 ? AV_NOPTS_VALUE
                               : ff_quality_stamp(p, QUALITY_REFERENCE, chosen)->pushed_time },
        .counts = p->counts,
    };
    p->tracks[QUALITY_DISTORTED].oldest = ++p->next;
    return QUALITY_DECIDED;
}

int64_t ff_quality_unpaired(const QualityCounts *counts, enum QualityInput input)
{
    const int64_t paired = counts->pairs - (input == QUALITY_REFERENCE ? counts->repeated : 0);

    return counts->frames[input] - counts->skipped[input] - paired;
}
