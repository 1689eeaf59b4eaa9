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
 * The quality filters under the names libvmaf and libvmaf_cuda, for builds without libvmaf.
 * They take the options of vf_libvmaf.c and print its lines.
 */

#include "config_components.h"

#include <stdlib.h>

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/internal.h"

#include "avfilter.h"
#include "filters.h"
#include "quality/quality.h"

/**
 * A GPU scores all but tiny pictures faster, but takes up to half a second longer to start. A clip
 * of 500 pairs repays that if one takes the CPU a millisecond, in which a thread scores about so
 * many pixels. Threads beyond MAX_THREADS are not counted on to add speed.
 */
#define PIXELS_PER_THREAD 100000
#define MAX_THREADS       16

typedef struct LibvmafContext {
    QualityContext quality;
    enum QualityStatistic pool;
} LibvmafContext;

static av_cold void print_scores(AVFilterContext *ctx)
{
    const LibvmafContext *s       = ctx->priv;
    const QualityModelSet *models = &s->quality.models;

    for (int i = 0; i < models->nb_models; i++) {
        const QualityStatistics *all =
            &ff_quality_report_column(&s->quality.report, models->models[i]->first_key)->all;

        if (all->count)
            av_log(ctx, AV_LOG_INFO, "VMAF score: %s\n",
                   ff_quality_number((double)all->of[s->pool] / QUALITY_SCORE_ONE, 6).text);
    }
}

static av_cold int parse_pool(AVFilterContext *ctx, const char *name, enum QualityStatistic *pool)
{
    static const enum QualityStatistic choices[] = { QUALITY_MEAN, QUALITY_MIN,
                                                     QUALITY_HARMONIC_MEAN };

    for (int i = 0; i < FF_ARRAY_ELEMS(choices); i++) {
        *pool = choices[i];
        if (!name || !av_strcasecmp(name, ff_quality_statistic_names[*pool]))
            return 0;
    }
    av_log(ctx, AV_LOG_ERROR, "pool must be mean, min or harmonic_mean, not '%s'.\n", name);
    return AVERROR(EINVAL);
}

static av_cold int gpu_is_faster(AVFilterContext *ctx)
{
    const AVFilterLink *reference = ctx->inputs[QUALITY_REFERENCE];
    const int threads =
        ctx->thread_type & AVFILTER_THREAD_SLICE ? ff_filter_get_nb_threads(ctx) : 1;

    return (int64_t)reference->w * reference->h / FFMIN(threads, MAX_THREADS) >= PIXELS_PER_THREAD;
}

/** Leaves a discrete GPU in ctx->hw_device_ctx, or nothing. A lesser one may not beat the CPU. */
static av_cold void find_gpu(AVFilterContext *ctx)
{
    AVBufferRef **device = &ctx->hw_device_ctx;

    if (*device && ff_quality_gpu_kind(*device) == QUALITY_GPU_DISCRETE)
        return;
    av_buffer_unref(device);
    /* Job schedulers withhold GPUs with this variable, which Vulkan ignores. */
    if (ff_quality_gpu_open(device, AV_HWDEVICE_TYPE_CUDA, 0, QUALITY_GPU_DISCRETE) < 0 &&
        !getenv("CUDA_VISIBLE_DEVICES"))
        ff_quality_gpu_open(device, AV_HWDEVICE_TYPE_VULKAN, 0, QUALITY_GPU_DISCRETE);
}

static av_cold const QualityBackend *backend_of(const AVBufferRef *device)
{
    return ff_quality_gpu_backend(((const AVHWDeviceContext *)device->data)->type);
}

static av_cold int choose_backend(AVFilterContext *ctx)
{
    QualityContext *s         = ctx->priv;
    const AVBufferRef *holder = ff_quality_input_device(ctx);

    if (holder && backend_of(holder)) {
        s->backend = backend_of(holder);
    } else if (!holder && gpu_is_faster(ctx)) {
        find_gpu(ctx);
        if (ctx->hw_device_ctx)
            s->backend = ff_quality_fallback_init(&s->fallback, backend_of(ctx->hw_device_ctx));
    }
    av_log(ctx, AV_LOG_VERBOSE, "Chose backend=%s\n", s->backend->name);
    return 0;
}

/** @param own what backend=auto stands for, if the filter's name says so */
static av_cold int init_as(AVFilterContext *ctx, int own)
{
    LibvmafContext *s = ctx->priv;
    QualityOptions *o = &s->quality.options;
    const int type    = o->backend == QUALITY_ANY_BACKEND ? own : o->backend;
    const QualityBackend *backend =
        type > AV_HWDEVICE_TYPE_NONE ? ff_quality_gpu_backend(type) : &ff_quality_cpu_backend;
    const int ret = parse_pool(ctx, o->text.pool, &s->pool);

    if (!backend) {
        av_log(ctx, AV_LOG_ERROR, "This build lacks that back end. Leave out backend=.\n");
        return AVERROR(ENOSYS);
    }
    if (type == QUALITY_ANY_BACKEND)
        s->quality.choose_backend = choose_backend;
    s->quality.after_summary = print_scores;
    o->libvmaf_fields        = 1;
    o->metrics               = o->text.model ? 0 : 1 << QUALITY_METRIC_vmaf;
    /* Programs that run several of these at once rely on the limit. */
    if (o->n_threads)
        ctx->nb_threads = o->n_threads;
    return ret < 0 ? ret : ff_quality_init(ctx, backend);
}

AVFILTER_DEFINE_CLASS_EXT(libvmaf, "libvmaf", ff_quality_libvmaf_options);

#if CONFIG_LIBVMAF_FILTER
static av_cold int init(AVFilterContext *ctx)
{
    return init_as(ctx, QUALITY_ANY_BACKEND);
}

const FFFilter ff_vf_libvmaf = {
    .p.name         = "libvmaf",
    .p.description  = NULL_IF_CONFIG_SMALL("Calculate VMAF with the quality filters, not libvmaf."),
    .p.priv_class   = &libvmaf_class,
    .init           = init,
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    QUALITY_FILTER_COMMON_EXT(LibvmafContext, AVFILTER_FLAG_SLICE_THREADS | AVFILTER_FLAG_HWDEVICE),
};
#endif

#if CONFIG_LIBVMAF_CUDA_FILTER
static av_cold int init_cuda(AVFilterContext *ctx)
{
    return init_as(ctx, AV_HWDEVICE_TYPE_CUDA);
}

const FFFilter ff_vf_libvmaf_cuda = {
    .p.name = "libvmaf_cuda",
    .p.description =
        NULL_IF_CONFIG_SMALL("Calculate VMAF with the quality_cuda filter, not libvmaf."),
    .p.priv_class   = &libvmaf_class,
    .init           = init_cuda,
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    QUALITY_FILTER_COMMON_EXT(LibvmafContext, AVFILTER_FLAG_SLICE_THREADS | AVFILTER_FLAG_HWDEVICE),
};
#endif
