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

#include <string.h>

#include "libavutil/mem.h"

#include "quality.h"

/** The CPU scores pairs 0, 8, 64, 512 and so on too, which costs next to nothing. */
#define CHECK_GROWTH 8

struct QualityScorer {
    AVFilterContext *ctx;
    QualityFallback *fallback;
    const QualityPlan *plan;
    QualityScorer *gpu, *cpu;
    int64_t nb_collected, next_check; ///< in pairs from the GPU
    QualityPicture pictures[QUALITY_MAX_SLOTS][QUALITY_NB_INPUTS];
    uint8_t *results; ///< of each slot; they must outlast the GPU's scorer
};

static av_cold int open_inner(const QualityScorer *s, const QualityBackend *backend,
                              QualityScorer **inner,
                              const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    if (!(*inner = av_mallocz(backend->scorer_size)))
        return AVERROR(ENOMEM);
    return backend->init(*inner, s->ctx, s->plan, pictures);
}

static void close_inner(const QualityBackend *backend, QualityScorer **inner)
{
    if (*inner)
        backend->uninit(*inner);
    av_freep(inner);
}

static av_cold void give_up_gpu(const QualityScorer *s, const char *reason)
{
    QualityContext *filter = s->ctx->priv;

    av_log(s->ctx, AV_LOG_WARNING,
           "The GPU failed (%s), so the CPU takes over, with the same scores. backend=cpu does "
           "not try the GPU.\n",
           reason);
    s->fallback->failed            = 1;
    filter->backend                = &ff_quality_cpu_backend;
    filter->report.config.settings = ff_quality_options_for_report(s->ctx).settings;
}

static av_cold int init(QualityScorer *s, AVFilterContext *ctx, const QualityPlan *plan,
                        const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    int ret;

    s->ctx      = ctx;
    s->fallback = &((QualityContext *)ctx->priv)->fallback;
    s->plan     = plan;
    if (!(s->results = av_malloc_array(s->fallback->gpu->nb_slots, plan->sizes[QUALITY_RESULTS])))
        return AVERROR(ENOMEM);
    if (!s->fallback->failed && (ret = open_inner(s, s->fallback->gpu, &s->gpu, pictures)) < 0)
        give_up_gpu(s, av_err2str(ret));
    return open_inner(s, &ff_quality_cpu_backend, &s->cpu, pictures);
}

static int submit(QualityScorer *s, int slot, const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    int ret;

    memcpy(s->pictures[slot], pictures, sizeof(s->pictures[slot]));
    if (!s->fallback->failed && (ret = s->fallback->gpu->submit(s->gpu, slot, pictures)) < 0)
        give_up_gpu(s, av_err2str(ret));
    return 0;
}

/** The CPU has one slot, so it starts on a pair only when that is asked for. */
static int score_on_cpu(const QualityScorer *s, int slot, const int64_t **results)
{
    const int ret = ff_quality_cpu_backend.submit(s->cpu, 0, s->pictures[slot]);

    return ret < 0 ? ret : ff_quality_cpu_backend.collect(s->cpu, 0, 1, results);
}

static int check_on_cpu(const QualityScorer *s, int slot, const int64_t *results)
{
    const int64_t *expected;
    const int ret = score_on_cpu(s, slot, &expected);

    if (ret < 0 || !memcmp(results, expected, s->plan->sizes[QUALITY_RESULTS]))
        return ret;
    if (!s->nb_collected) {
        give_up_gpu(s, "its results differ from the CPU's");
        return 0;
    }
    av_log(s->ctx, AV_LOG_ERROR,
           "The GPU's results differ from the CPU's, so earlier scores may be wrong too. Set "
           "backend=cpu.\n");
    return AVERROR_EXTERNAL;
}

/** Returns 0 without results if the GPU has been given up. */
static int collect_from_gpu(QualityScorer *s, int slot, int wait, const int64_t **results)
{
    int ret = s->fallback->gpu->collect(s->gpu, slot, wait, results);

    if (ret == AVERROR(EAGAIN))
        return ret;
    if (ret < 0) {
        give_up_gpu(s, av_err2str(ret));
        return 0;
    }
    if (s->nb_collected == s->next_check) {
        ret           = check_on_cpu(s, slot, *results);
        s->next_check = FFMAX(s->next_check, 1) * CHECK_GROWTH;
    }
    s->nb_collected++;
    return ret;
}

static int collect(QualityScorer *s, int slot, int wait, const int64_t **results)
{
    const size_t size    = s->plan->sizes[QUALITY_RESULTS];
    const int64_t *inner = NULL;
    int ret;

    if (!s->fallback->failed && (ret = collect_from_gpu(s, slot, wait, &inner)) < 0)
        return ret;
    if (s->fallback->failed) {
        /* This waits until the device has done with the frames. */
        close_inner(s->fallback->gpu, &s->gpu);
        if ((ret = score_on_cpu(s, slot, &inner)) < 0)
            return ret;
    }
    *results = memcpy(s->results + slot * size, inner, size);
    return 0;
}

static av_cold void uninit(QualityScorer *s)
{
    close_inner(s->fallback->gpu, &s->gpu);
    close_inner(&ff_quality_cpu_backend, &s->cpu);
    av_freep(&s->results);
}

av_cold const QualityBackend *ff_quality_fallback_init(QualityFallback *fallback,
                                                       const QualityBackend *gpu)
{
    fallback->gpu     = gpu;
    fallback->backend = (QualityBackend){
        .name        = gpu->name,
        .hw_format   = AV_PIX_FMT_NONE,
        .nb_slots    = gpu->nb_slots,
        .scorer_size = sizeof(QualityScorer),
        .driver      = gpu->driver,
        .transfer    = gpu->transfer,
        .init        = init,
        .submit      = submit,
        .collect     = collect,
        .uninit      = uninit,
    };
    return &fallback->backend;
}
