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
#include <stdlib.h>
#include <string.h>

#include "libavutil/avutil.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "pool.h"

/** Reciprocals need more decimals than scores do. */
#define RECIPROCAL_ONE (QUALITY_SCORE_ONE * QUALITY_SCORE_ONE)
/** A little less than a second, as timestamps are rounded. */
#define WINDOW (AV_TIME_BASE - AV_TIME_BASE / 2000)

const char *const ff_quality_statistic_names[QUALITY_NB_STATISTICS] = {
    "min", "max", "mean", "harmonic_mean", "p1", "p5", "p50", "worst_second",
};

/** In the order of how much a score says about an encode. Statistics cover the first few kinds. */
enum Kind {
    ORDINARY,
    CAPPED,
    BLANK,
    NB_KINDS
};
#define KIND_RANGE 4

/** whole + fraction / one, with 0 <= fraction < one: exact, and too wide to overflow. */
typedef struct Sum {
    int64_t whole, fraction;
} Sum;

typedef struct Totals {
    int64_t count, capped, min, max;
    Sum scores, reciprocals;
} Totals;

typedef struct QualityKeyPool {
    Totals totals[NB_KINDS];
    int64_t *scores; ///< each is value * KIND_RANGE + kind, as a long run keeps millions
} QualityKeyPool;

typedef struct Sample {
    int64_t time, value;
} Sample;

static void add_to_sum(Sum *sum, int64_t whole, int64_t fraction, int64_t one)
{
    fraction      += sum->fraction;
    sum->whole    += whole + fraction / one - (fraction % one < 0);
    sum->fraction  = fraction % one + (fraction % one < 0 ? one : 0);
}

/** Of a sum of scores, rounded to the nearest unit. */
static int64_t mean(Sum sum, int64_t count)
{
    const int64_t whole = sum.whole / count - (sum.whole % count < 0);
    const int64_t rest  = (sum.whole - whole * count) * QUALITY_SCORE_ONE + sum.fraction;

    return whole * QUALITY_SCORE_ONE + (rest + count / 2) / count;
}

static Totals totals_of(QualityFixedScore score)
{
    Totals totals = { 1, !!score.capped, score.value, score.value };

    add_to_sum(&totals.scores, 0, score.value, QUALITY_SCORE_ONE);
    if (score.value > -QUALITY_SCORE_ONE) {
        const double reciprocal =
            (double)QUALITY_SCORE_ONE / (double)(score.value + QUALITY_SCORE_ONE);

        add_to_sum(&totals.reciprocals, (int64_t)reciprocal,
                   llrint((reciprocal - floor(reciprocal)) * (double)RECIPROCAL_ONE),
                   RECIPROCAL_ONE);
    }
    return totals;
}

static void merge_totals(Totals *totals, const Totals *part)
{
    if (!part->count)
        return;
    totals->min     = totals->count ? FFMIN(totals->min, part->min) : part->min;
    totals->max     = totals->count ? FFMAX(totals->max, part->max) : part->max;
    totals->count  += part->count;
    totals->capped += part->capped;
    add_to_sum(&totals->scores, part->scores.whole, part->scores.fraction, QUALITY_SCORE_ONE);
    add_to_sum(&totals->reciprocals, part->reciprocals.whole, part->reciprocals.fraction,
               RECIPROCAL_ONE);
}

av_cold int ff_quality_pool_init(QualityPool *pool, int nb_keys, int keeps_scores)
{
    *pool = (QualityPool){ .keys = av_calloc(nb_keys, sizeof(*pool->keys)) };
    if (!pool->keys)
        return AVERROR(ENOMEM);
    pool->nb_keys      = nb_keys;
    pool->keeps_scores = keeps_scores;
    return 0;
}

/** Unlike av_reallocp_array(), keeps the array if it fails. */
static int grow(int64_t **array, int64_t count)
{
    int64_t *grown = av_realloc_array(*array, count, sizeof(*grown));

    if (!grown)
        return AVERROR(ENOMEM);
    *array = grown;
    return 0;
}

int ff_quality_pool_reserve(QualityPool *pool, int64_t frames)
{
    /* Doubling, because the keys' arrays grow in turn and small steps would fragment the heap. */
    const int64_t capacity = FFMAX3(pool->count + frames, 2 * pool->capacity, 1024);
    int ret;

    if (!pool->keeps_scores || pool->count + frames <= pool->capacity)
        return 0;
    if ((ret = grow(&pool->times, capacity)) < 0)
        return ret;
    for (int i = 0; i < pool->nb_keys; i++)
        if ((ret = grow(&pool->keys[i].scores, capacity)) < 0)
            return ret;
    pool->capacity = capacity;
    return 0;
}

void ff_quality_pool_add(QualityPool *pool, int64_t time, int blank,
                         const QualityFixedScore *scores)
{
    if (pool->keeps_scores)
        pool->times[pool->count] = time;
    for (int i = 0; i < pool->nb_keys; i++) {
        const enum Kind kind = blank ? BLANK : scores[i].capped ? CAPPED : ORDINARY;
        const Totals totals  = totals_of(scores[i]);
        QualityKeyPool *key  = &pool->keys[i];

        merge_totals(&key->totals[kind], &totals);
        if (pool->keeps_scores)
            key->scores[pool->count] = scores[i].value * KIND_RANGE + kind;
    }
    pool->count++;
}

int ff_quality_pool_merge(QualityPool *pool, const QualityPool *part)
{
    const int64_t kept = pool->keeps_scores ? part->count : 0;
    const int ret      = ff_quality_pool_reserve(pool, kept);

    if (ret < 0)
        return ret;
    if (kept)
        memcpy(pool->times + pool->count, part->times, kept * sizeof(*part->times));
    for (int i = 0; i < pool->nb_keys; i++) {
        const QualityKeyPool *from = &part->keys[i];
        QualityKeyPool *to         = &pool->keys[i];

        for (int kind = 0; kind < NB_KINDS; kind++)
            merge_totals(&to->totals[kind], &from->totals[kind]);
        if (kept)
            memcpy(to->scores + pool->count, from->scores, kept * sizeof(*from->scores));
    }
    pool->count += part->count;
    return 0;
}

static int64_t harmonic_mean(const Totals *totals)
{
    const Sum sum = totals->reciprocals;
    double value;

    if (totals->min <= -QUALITY_SCORE_ONE)
        return totals->min;
    value =
        (double)totals->count / ((double)sum.whole + (double)sum.fraction / (double)RECIPROCAL_ONE);
    return av_clip64(llrint((value - 1) * QUALITY_SCORE_ONE), totals->min, totals->max);
}

static int64_t worse(int64_t a, int64_t b, int lower_is_better)
{
    return lower_is_better ? FFMAX(a, b) : FFMIN(a, b);
}

/**
 * The samples are in the order of their times. A window that is only the end of an earlier one,
 * as at the end of the video, is shorter than a second and does not count.
 */
static int64_t worst_second(const Sample *samples, int64_t count, int lower_is_better)
{
    int64_t worst = lower_is_better ? INT64_MIN : INT64_MAX;
    Sum sum       = { 0 };

    for (int64_t first = 0, end = 0; end < count; first++) {
        const int64_t earlier_end = end;

        while (end < count && av_sat_sub64(samples[end].time, samples[first].time) < WINDOW)
            add_to_sum(&sum, 0, samples[end++].value, QUALITY_SCORE_ONE);
        if (end > earlier_end)
            worst = worse(worst, mean(sum, end - first), lower_is_better);
        add_to_sum(&sum, 0, -samples[first].value, QUALITY_SCORE_ONE);
    }
    return worst;
}

/** The samples are in the order of their values. */
static int64_t percentile(const Sample *samples, int64_t count, int percent)
{
    const int64_t hundredths = (count - 1) * percent;
    const int64_t below      = samples[hundredths / 100].value;
    const int64_t above      = samples[(hundredths + 99) / 100].value;

    return below + av_rescale(above - below, hundredths % 100, 100);
}

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN(((const Sample *)a)->time, ((const Sample *)b)->time);
}

static int compare_values(const void *a, const void *b)
{
    return FFDIFFSIGN(((const Sample *)a)->value, ((const Sample *)b)->value);
}

/** Covers the scores of the kinds up to the given one, of which there must be some. */
static int statistics_up_to(const QualityPool *pool, const QualityKeyPool *key, enum Kind last,
                            int lower_is_better, QualityStatistics *statistics)
{
    Totals totals = { 0 };
    int64_t count = 0;
    int in_order  = 1;
    Sample *samples;

    for (int kind = 0; kind <= last; kind++)
        merge_totals(&totals, &key->totals[kind]);
    *statistics = (QualityStatistics){
        .of     = { totals.min, totals.max, mean(totals.scores, FFMAX(totals.count, 1)),
                    harmonic_mean(&totals) },
        .count  = totals.count,
        .capped = totals.capped,
    };
    if (!pool->keeps_scores)
        return 0;

    if (!(samples = av_calloc(totals.count, sizeof(*samples))))
        return AVERROR(ENOMEM);
    for (int64_t i = 0; i < pool->count; i++) {
        const int64_t kind = key->scores[i] & (KIND_RANGE - 1);

        in_order &= !i || pool->times[i - 1] <= pool->times[i];
        if (kind <= last)
            samples[count++] = (Sample){ pool->times[i], (key->scores[i] - kind) / KIND_RANGE };
    }
    if (!in_order)
        qsort(samples, count, sizeof(*samples), compare_times);
    statistics->of[QUALITY_WORST_SECOND] = worst_second(samples, count, lower_is_better);

    qsort(samples, count, sizeof(*samples), compare_values);
    statistics->of[QUALITY_P1]  = percentile(samples, count, 1);
    statistics->of[QUALITY_P5]  = percentile(samples, count, 5);
    statistics->of[QUALITY_P50] = percentile(samples, count, 50);
    av_free(samples);
    return 0;
}

int ff_quality_pool_statistics(const QualityPool *pool, int key, int lower_is_better,
                               QualityStatistics *all, QualityStatistics *summary)
{
    const QualityKeyPool *scores = &pool->keys[key];
    const int64_t ordinary       = scores->totals[ORDINARY].count;
    const int64_t capped         = scores->totals[CAPPED].count;
    const enum Kind last         = capped > ordinary ? CAPPED : ORDINARY;
    const int64_t count          = ordinary + (last == CAPPED ? capped : 0);
    int ret                      = statistics_up_to(pool, scores, BLANK, lower_is_better, all);

    if (ret < 0)
        return ret;
    *summary = *all;
    if (!count || count == pool->count)
        return 0;
    if ((ret = statistics_up_to(pool, scores, last, lower_is_better, summary)) < 0)
        return ret;
    for (int i = 0; i < QUALITY_NB_STATISTICS; i++)
        summary->of[i] = worse(summary->of[i], all->of[i], lower_is_better);
    return 0;
}

av_cold void ff_quality_pool_uninit(QualityPool *pool)
{
    for (int i = 0; i < pool->nb_keys; i++)
        av_free(pool->keys[i].scores);
    av_free(pool->keys);
    av_free(pool->times);
    *pool = (QualityPool){ 0 };
}
