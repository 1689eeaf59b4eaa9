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
 * Tests the pooled statistics and the writing of numbers on seeded scores.
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/lfg.h"

#include "libavfilter/quality/report/number.h"
#include "libavfilter/quality/report/pool.h"

#define CASES      500
#define MAX_SCORES 300

static QualityPool pool_of(const double *values, int count)
{
    QualityPool pool = { 0 };

    for (int i = 0; i < count; i++) {
        const int ret = ff_quality_pool_reserve(&pool);

        av_assert0(!ret);
        ff_quality_pool_add(&pool, (QualityScore){ values[i], values[i] >= 100 });
    }
    ff_quality_pool_sort(&pool);
    return pool;
}

static int close_to(double a, double b)
{
    return fabs(a - b) < 1e-11;
}

/** The value with the given number of others before it in order, found without sorting. */
static double ranked(const double *values, int count, int rank)
{
    double least = INFINITY;

    for (int i = 0; i < count; i++) {
        int not_above = 0;

        for (int j = 0; j < count; j++)
            not_above += values[j] <= values[i];
        if (not_above > rank)
            least = fmin(least, values[i]);
    }
    return least;
}

static int statistics_hold(AVLFG *random)
{
    const int count       = 1 + (int)(av_lfg_get(random) % MAX_SCORES),
              percent     = (int)(av_lfg_get(random) % 101);
    const unsigned levels = 1 + av_lfg_get(random) % 1000;
    const double rank     = (count - 1) * percent / 100.0;
    double values[MAX_SCORES], sum = 0, reciprocals = 0, below, above;
    int capped = 0, right;
    QualityPool pool;

    for (int i = 0; i < count; i++) {
        values[i]    = (av_lfg_get(random) % levels) * 110.0 / levels - 0.5;
        sum         += values[i];
        reciprocals += 1 / (values[i] + 1);
        capped      += values[i] >= 100;
    }
    below = ranked(values, count, (int)floor(rank));
    above = ranked(values, count, (int)ceil(rank));

    pool  = pool_of(values, count);
    right = pool.count == count && pool.capped == capped && pool.min == ranked(values, count, 0) &&
            pool.max == ranked(values, count, count - 1) &&
            close_to(ff_quality_pool_mean(&pool), sum / count) &&
            close_to(ff_quality_pool_harmonic_mean(&pool), count / reciprocals - 1) &&
            close_to(ff_quality_pool_percentile(&pool, percent),
                     below + (above - below) * (rank - floor(rank)));
    ff_quality_pool_uninit(&pool);
    return right;
}

static int harmonic_mean_is(double a, double b, double expected)
{
    QualityPool pool = pool_of((const double[]){ a, b }, 2);
    const int right  = close_to(ff_quality_pool_harmonic_mean(&pool), expected);

    if (!right)
        printf("the harmonic mean of %g and %g is not %g\n", a, b, expected);
    ff_quality_pool_uninit(&pool);
    return right;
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
    int right = harmonic_mean_is(0, 2, 0.5) && harmonic_mean_is(-1, 5, -1) &&
                harmonic_mean_is(-3, 1, -3) && harmonic_mean_is(-4.5, -4.5, -4.5) &&
                written_as(ff_quality_number(-1e-12, 9), "0.000000000") &&
                written_as(ff_quality_number(-0.25, 6), "-0.250000") &&
                written_as(ff_quality_number(0.9999999996, 9), "1.000000000") &&
                written_as(ff_quality_fixed(0, 0), "0") &&
                written_as(ff_quality_fixed(INT64_MIN, 6), "-9223372036854.775808");

    for (unsigned seed = 0; right && seed < CASES; seed++) {
        AVLFG random;

        av_lfg_init(&random, seed);
        if (!(right = statistics_hold(&random) && agrees_with_printf(&random)))
            printf("wrong for seed %u\n", seed);
    }
    return !right;
}
