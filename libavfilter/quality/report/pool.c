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

#include "libavutil/error.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "number.h"
#include "pool.h"

int ff_quality_pool_reserve(QualityPool *pool)
{
    /* Doubling, because the keys' arrays grow in turn and small steps would fragment the heap. */
    const size_t needed = (pool->count + 1) * sizeof(*pool->values);
    double *values      = av_fast_realloc(pool->values, &pool->values_size,
                                          needed > pool->values_size ? 2 * needed : needed);

    if (!values)
        return AVERROR(ENOMEM);
    pool->values = values;
    return 0;
}

void ff_quality_pool_add(QualityPool *pool, QualityScore score)
{
    if (pool->values)
        pool->values[pool->count] = score.value;
    pool->min             = pool->count ? FFMIN(pool->min, score.value) : score.value;
    pool->max             = pool->count ? FFMAX(pool->max, score.value) : score.value;
    pool->sum            += score.value;
    pool->reciprocal_sum += score.value == -1 ? INFINITY : 1 / (score.value + 1);
    pool->capped         += !!score.capped;
    pool->count++;
}

double ff_quality_pool_mean(const QualityPool *pool)
{
    return pool->sum / (double)pool->count;
}

double ff_quality_pool_harmonic_mean(const QualityPool *pool)
{
    const double count = (double)pool->count;

    if (fabs(pool->reciprocal_sum) * (QUALITY_NUMBER_LIMIT - 1) <= count)
        return pool->min;
    return count / pool->reciprocal_sum - 1;
}

static int compare_values(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

void ff_quality_pool_sort(QualityPool *pool)
{
    qsort(pool->values, pool->count, sizeof(*pool->values), compare_values);
}

double ff_quality_pool_percentile(const QualityPool *pool, int percent)
{
    const int64_t hundredths = (pool->count - 1) * percent;
    const double below       = pool->values[hundredths / 100];
    const double above       = pool->values[(hundredths + 99) / 100];

    return below + (above - below) * (double)(hundredths % 100) / 100;
}

void ff_quality_pool_uninit(QualityPool *pool)
{
    av_freep(&pool->values);
}
