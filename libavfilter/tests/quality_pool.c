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
 * Tests the pooled statistics, their merging and the writing of numbers on seeded scores.
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avutil.h"
#include "libavutil/lfg.h"

#include "libavfilter/quality/report/number.h"
#include "libavfilter/quality/report/pool.h"

#define CASES      500
#define MAX_FRAMES 200
#define MAX_PARTS  6
#define ONE        QUALITY_SCORE_ONE

typedef struct Frame {
    int64_t time;
    int blank;
    QualityFixedScore score;
} Frame;

typedef struct Result {
    QualityStatistics all, summary;
} Result;

static int below(AVLFG *random, int limit)
{
    return (int)(av_lfg_get(random) % limit);
}

static void check(int ret)
{
    av_assert0(ret >= 0);
}

static void add(QualityPool *pool, const Frame *frame)
{
    check(ff_quality_pool_reserve(pool, 1));
    ff_quality_pool_add(pool, frame->time, frame->blank, &frame->score);
}

static Result finish(QualityPool *pool, int lower_is_better)
{
    Result result;

    check(ff_quality_pool_statistics(pool, 0, lower_is_better, &result.all, &result.summary));
    ff_quality_pool_uninit(pool);
    return result;
}

static Result pooled(const Frame *frames, int count, int keeps_scores, int lower_is_better)
{
    QualityPool pool;

    check(ff_quality_pool_init(&pool, 1, keeps_scores));
    for (int i = 0; i < count; i++)
        add(&pool, &frames[i]);
    av_assert0(keeps_scores || !pool.capacity);
    return finish(&pool, lower_is_better);
}

/** Deals the frames out to parts, some of which may stay empty, and merges those at random. */
static Result pooled_in_parts(AVLFG *random, const Frame *frames, int count, int lower_is_better)
{
    QualityPool parts[MAX_PARTS];
    int nb_parts = 1 + below(random, MAX_PARTS);

    for (int i = 0; i < nb_parts; i++)
        check(ff_quality_pool_init(&parts[i], 1, 1));
    for (int i = count - 1; i >= 0; i--)
        add(&parts[below(random, nb_parts)], &frames[i]);
    while (--nb_parts) {
        check(ff_quality_pool_merge(&parts[below(random, nb_parts)], &parts[nb_parts]));
        ff_quality_pool_uninit(&parts[nb_parts]);
    }
    return finish(parts, lower_is_better);
}

/** Frames at a steady rate, with times rounded to milliseconds in half of the cases. */
static void make_frames(AVLFG *random, Frame *frames, int count, int rate, int64_t range)
{
    const int levels = 1 + below(random, 1000), tick = below(random, 2) ? 1000 : 1;
    const int64_t start = below(random, 1 << 30) - (1 << 29);

    for (int i = 0; i < count; i++)
        frames[i] = (Frame){
            .time        = start + av_rescale(i, AV_TIME_BASE / tick, rate) * tick,
            .score.value = range / levels * below(random, levels) - ONE / 2,
        };
}

/** The value with the given number of others before it in order, found without sorting. */
static double ranked(const Frame *frames, int count, int rank)
{
    double least = INFINITY;

    for (int i = 0; i < count; i++) {
        int not_above = 0;

        for (int j = 0; j < count; j++)
            not_above += frames[j].score.value <= frames[i].score.value;
        if (not_above > rank)
            least = fmin(least, (double)frames[i].score.value);
    }
    return least;
}

static double percentile(const Frame *frames, int count, int percent)
{
    const double rank = (count - 1) * percent / 100.0;
    const double low  = ranked(frames, count, (int)floor(rank));

    return low + (ranked(frames, count, (int)ceil(rank)) - low) * (rank - floor(rank));
}

static double mean(const Frame *frames, int count)
{
    double sum = 0;

    for (int i = 0; i < count; i++)
        sum += (double)frames[i].score.value;
    return sum / count;
}

static int statistics_hold(AVLFG *random)
{
    const int count = 1 + below(random, MAX_FRAMES), rate = 1 + below(random, 120);
    const int lower_is_better = below(random, 2), window = FFMIN(rate, count);
    double expected[QUALITY_NB_STATISTICS], reciprocals  = 0, worst;
    Frame frames[MAX_FRAMES];
    Result result, flat;

    make_frames(random, frames, count, rate, 110 * ONE);
    worst = mean(frames, window);
    for (int i = 0; i + window <= count; i++)
        worst = (lower_is_better ? fmax : fmin)(worst, mean(frames + i, window));
    for (int i = 0; i < count; i++)
        reciprocals += 1 / (double)(frames[i].score.value + ONE);
    expected[QUALITY_MIN]           = ranked(frames, count, 0);
    expected[QUALITY_MAX]           = ranked(frames, count, count - 1);
    expected[QUALITY_MEAN]          = mean(frames, count);
    expected[QUALITY_HARMONIC_MEAN] = count / reciprocals - ONE;
    expected[QUALITY_P1]            = percentile(frames, count, 1);
    expected[QUALITY_P5]            = percentile(frames, count, 5);
    expected[QUALITY_P50]           = percentile(frames, count, 50);
    expected[QUALITY_WORST_SECOND]  = worst;

    result = pooled(frames, count, 1, lower_is_better);
    flat   = pooled(frames, count, 0, lower_is_better);
    for (int i = 0; i < QUALITY_NB_STATISTICS; i++)
        if (fabs((double)result.all.of[i] - expected[i]) > 0.501 ||
            (i <= QUALITY_HARMONIC_MEAN && flat.all.of[i] != result.all.of[i]))
            return 0;
    return result.all.count == count && !memcmp(&result.all, &result.summary, sizeof(result.all));
}

/** Also with scores whose sums pass 64 bits, equal times, and frames of every kind. */
static int parts_merge_exactly(AVLFG *random)
{
    const int count = 1 + below(random, MAX_FRAMES), lower_is_better = below(random, 2);
    const int64_t ranges[] = { ONE, 110 * ONE, (ONE - 1) * ONE, -(ONE - 1) * ONE };
    const int rarity       = 1 + below(random, 8);
    Frame frames[MAX_FRAMES];
    Result whole, merged;

    make_frames(random, frames, count, 1 + below(random, 120), ranges[below(random, 4)]);
    for (int i = 0; i < count; i++) {
        frames[i].blank        = !below(random, 2 * rarity);
        frames[i].score.capped = !below(random, rarity);
        if (i && !below(random, 10))
            frames[i].time = frames[i - 1].time;
    }
    whole  = pooled(frames, count, 1, lower_is_better);
    merged = pooled_in_parts(random, frames, count, lower_is_better);
    return !memcmp(&whole, &merged, sizeof(whole)) &&
           fabs((double)whole.all.of[QUALITY_MEAN] - mean(frames, count)) < 1e5;
}

/** Whatever its top scores, a blank or capped leader improves no statistic of what follows. */
static int leader_does_not_help(AVLFG *random)
{
    const int count = 2 + below(random, MAX_FRAMES - 1), blank = below(random, 2);
    const int leader = 1 + below(random, blank ? count - 1 : count / 2);
    Frame frames[MAX_FRAMES];
    Result with, without;

    make_frames(random, frames, count, 25, 50 * ONE);
    for (int i = 0; i < leader; i++) {
        frames[i].blank = blank;
        frames[i].score = (QualityFixedScore){ (2000 + below(random, 50)) * ONE, !blank };
    }
    with    = pooled(frames, count, 1, 0);
    without = pooled(frames + leader, count - leader, 1, 0);
    return !memcmp(&with.summary, &without.all, sizeof(with.summary)) && with.all.count == count;
}

static int summary_is(const char *what, Frame a, Frame b, enum QualityStatistic statistic,
                      double expected)
{
    const Result result = pooled((const Frame[]){ a, a, b }, 3, 1, 0);
    const int right     = result.summary.of[statistic] == ff_quality_score_units(expected);

    if (!right)
        printf("wrong for %s\n", what);
    return right;
}

static int examples_hold(void)
{
#define SCORE(value)  ((Frame){ .score = { (value) * ONE } })
#define CAPPED(value) ((Frame){ .score = { (value) * ONE, 1 } })
#define BLANK(value)  ((Frame){ .blank = 1, .score = { (value) * ONE } })
    return summary_is("a harmonic mean", SCORE(3), SCORE(0), QUALITY_HARMONIC_MEAN, 1) &&
           summary_is("a score of -1", SCORE(5), SCORE(-1), QUALITY_HARMONIC_MEAN, -1) &&
           summary_is("a score below -1", SCORE(1), SCORE(-3), QUALITY_HARMONIC_MEAN, -3) &&
           summary_is("a lossless encode", CAPPED(60), CAPPED(60), QUALITY_MEAN, 60) &&
           summary_is("a nearly lossless one", CAPPED(60), SCORE(30), QUALITY_MEAN, 50) &&
           summary_is("a blank video", BLANK(40), BLANK(10), QUALITY_MEAN, 30) &&
           summary_is("a mostly blank one", BLANK(60), SCORE(30), QUALITY_MEAN, 30) &&
           summary_is("damage to a blank frame", SCORE(40), BLANK(10), QUALITY_MIN, 10);
}

static int written_as(QualityNumber number, const char *expected)
{
    if (strcmp(number.text, expected) != 0)
        printf("%s was written as %s\n", expected, number.text);
    return !strcmp(number.text, expected);
}

static int agrees_with_printf(AVLFG *random)
{
    const double value = ((double)av_lfg_get(random) - 1e9) / 3e7;
    char expected[32];

    snprintf(expected, sizeof(expected), "%.9f", value);
    return written_as(ff_quality_number(value, 9), expected);
}

int main(void)
{
    int right = examples_hold() && written_as(ff_quality_number(-1e-12, 9), "0.000000000") &&
                written_as(ff_quality_number(-0.25, 6), "-0.250000") &&
                written_as(ff_quality_number(0.9999999996, 9), "1.000000000") &&
                written_as(ff_quality_fixed(0, 0), "0") &&
                written_as(ff_quality_fixed(INT64_MIN, 6), "-9223372036854.775808");

    for (unsigned seed = 0; right && seed < CASES; seed++) {
        AVLFG random;

        av_lfg_init(&random, seed);
        if (!(right = statistics_hold(&random) && parts_merge_exactly(&random) &&
                      leader_does_not_help(&random) && agrees_with_printf(&random)))
            printf("wrong for seed %u\n", seed);
    }
    return !right;
}
