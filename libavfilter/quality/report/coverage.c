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

#include "libavutil/avutil.h"
#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "coverage.h"

/** FFmpeg's own assumption where nothing is known. */
#define DEFAULT_PERIOD (AV_TIME_BASE / 25)
/** Matroska rounds each end of an interval to milliseconds. */
#define ROUNDING (AV_TIME_BASE / 1000)
/** Longer intervals come from broken timestamps, and could overflow the sums. */
#define LONGEST_INTERVAL (86400LL * AV_TIME_BASE)

av_cold void ff_quality_coverage_init(QualityCoverage *coverage, const AVRational *rates)
{
    *coverage = (QualityCoverage){ 0 };
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        if (rates[i].num > 0 && rates[i].den > 0)
            coverage->periods[i] =
                FFMIN(av_rescale(AV_TIME_BASE, rates[i].den, rates[i].num), LONGEST_INTERVAL);
}

/** The time between two timestamps; 0 if they do not tell. */
static int64_t interval(int64_t from, int64_t to)
{
    const int64_t time = av_sat_sub64(to, from);

    return from == AV_NOPTS_VALUE || to == AV_NOPTS_VALUE || time < 0 || time > LONGEST_INTERVAL
               ? 0
               : time;
}

static int64_t period(const QualityCoverage *coverage, enum QualityInput input)
{
    if (coverage->periods[input])
        return coverage->periods[input];
    return coverage->shortest_interval ? coverage->shortest_interval : DEFAULT_PERIOD;
}

/** The time that so many frames of an input take between two timestamps. */
static int64_t span(const QualityCoverage *coverage, enum QualityInput input, int64_t frames,
                    int64_t from, int64_t to)
{
    const int64_t time = interval(from, to);

    return time || !frames ? time : frames * period(coverage, input);
}

/** Whether the distorted input has the lower frame rate, as far as is known. */
static int drops_frames(const QualityCoverage *coverage, int64_t reference_period)
{
    if (coverage->periods[QUALITY_DISTORTED] && coverage->periods[QUALITY_REFERENCE])
        return coverage->periods[QUALITY_DISTORTED] > coverage->periods[QUALITY_REFERENCE];
    return period(coverage, QUALITY_DISTORTED) > reference_period + ROUNDING;
}

/** @param slack the number of distorted frames that an intact conversion may lack here */
static void add_step(const QualityCoverage *coverage, QualityStep step, int slack,
                     QualityMissing *missing)
{
    const int64_t time      = step.time[QUALITY_REFERENCE];
    const int64_t distorted = period(coverage, QUALITY_DISTORTED);
    const int64_t reference = time / FFMAX(step.frames, 1);
    int64_t longest         = distorted * 3 / 2;

    missing->total_time += time;
    if (step.frames <= 1)
        return;
    /* From 30 to 25 fps, a step is one reference frame or two. */
    if (drops_frames(coverage, reference) && step.time[QUALITY_DISTORTED] <= longest)
        longest = FFMAX(longest, (1 + slack) * distorted + reference + ROUNDING);
    else if (step.time[QUALITY_DISTORTED] > longest)
        longest = 0;
    if (time > longest) {
        missing->frames +=
            step.frames - av_clip64(distorted / FFMAX(reference, 1), 1, step.frames - 1);
        missing->time += time - FFMIN(distorted, time - reference);
    }
}

void ff_quality_coverage_add(QualityCoverage *coverage, const QualityPair *pair)
{
    const QualityPair *latest = &coverage->latest;
    const int64_t *from = latest->time, *to = pair->time;
    const int64_t since = interval(from[QUALITY_DISTORTED], to[QUALITY_DISTORTED]);
    QualityStep step    = { pair->index[QUALITY_REFERENCE] - latest->index[QUALITY_REFERENCE] };

    if (!coverage->pairs++) {
        coverage->first = coverage->latest = *pair;
        coverage->clock = to[QUALITY_DISTORTED] == AV_NOPTS_VALUE ? 0 : to[QUALITY_DISTORTED];
        return;
    }
    if (since && (!coverage->shortest_interval || since < coverage->shortest_interval))
        coverage->shortest_interval = since;
    step.time[QUALITY_DISTORTED] = since ? since : period(coverage, QUALITY_DISTORTED);
    coverage->clock              = av_sat_add64(coverage->clock, step.time[QUALITY_DISTORTED]);

    if (step.frames <= 0) {
        coverage->latest.time[QUALITY_DISTORTED] = to[QUALITY_DISTORTED];
        return;
    }
    step.time[QUALITY_REFERENCE] = span(coverage, QUALITY_REFERENCE, step.frames,
                                        from[QUALITY_REFERENCE], to[QUALITY_REFERENCE]);
    if (coverage->first_step.frames)
        add_step(coverage, step, 0, &coverage->missing);
    else
        coverage->first_step = step;
    coverage->latest = *pair;
}

QualityMissing ff_quality_coverage_missing(const QualityCoverage *coverage,
                                           const QualityCounts *counts)
{
    const QualityPair *first = &coverage->first, *last = &coverage->latest;
    QualityMissing missing = coverage->missing;
    QualityStep head = { 0 }, tail = { 0 };
    int64_t frames, time;

    add_step(coverage, coverage->first_step, 0, &missing);
    if (!counts || !coverage->pairs)
        return missing;

    /* The head is a step from a pair just before the start. */
    frames = first->index[QUALITY_REFERENCE] - counts->skipped[QUALITY_REFERENCE];
    if (frames > 0) {
        time                         = span(coverage, QUALITY_REFERENCE, frames, counts->start,
                                            first->time[QUALITY_REFERENCE]);
        head.frames                  = frames + 1;
        head.time[QUALITY_REFERENCE] = time + time / frames;
        add_step(coverage, head, 1, &missing);
        missing.total_time -= time / frames;
    }

    tail.frames = counts->frames[QUALITY_REFERENCE] - last->index[QUALITY_REFERENCE];
    tail.time[QUALITY_REFERENCE] =
        span(coverage, QUALITY_REFERENCE, tail.frames, last->time[QUALITY_REFERENCE], counts->end);
    add_step(coverage, tail, 1, &missing);
    return missing;
}

int64_t ff_quality_coverage_surplus(const QualityCoverage *coverage)
{
    const int64_t distorted = coverage->periods[QUALITY_DISTORTED];
    const int64_t reference = coverage->periods[QUALITY_REFERENCE];

    /* `-r` can add up to two frames after the end. */
    return distorted && reference && distorted != reference ? 2 : 0;
}
