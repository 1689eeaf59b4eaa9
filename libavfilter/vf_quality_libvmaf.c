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

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/internal.h"

#include "avfilter.h"
#include "filters.h"
#include "quality/quality.h"

typedef struct LibvmafContext {
    QualityContext quality;
    enum QualityStatistic pool;
} LibvmafContext;

extern const FFFilter ff_vf_quality, ff_vf_quality_cuda;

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

static av_cold int init_as(AVFilterContext *ctx, const FFFilter *filter)
{
    LibvmafContext *s = ctx->priv;
    QualityOptions *o = &s->quality.options;
    const int ret     = parse_pool(ctx, o->text.pool, &s->pool);

    s->quality.after_summary = print_scores;
    o->libvmaf_fields        = 1;
    o->metrics               = o->text.model ? 0 : 1 << QUALITY_METRIC_vmaf;
    /* Programs that run several of these at once rely on the limit. */
    if (o->n_threads)
        ctx->nb_threads = o->n_threads;
    return ret < 0 ? ret : filter->init(ctx);
}

AVFILTER_DEFINE_CLASS_EXT(libvmaf, "libvmaf", ff_quality_libvmaf_options);

#if CONFIG_LIBVMAF_FILTER
static av_cold int init(AVFilterContext *ctx)
{
    return init_as(ctx, &ff_vf_quality);
}

const FFFilter ff_vf_libvmaf = {
    .p.name        = "libvmaf",
    .p.description = NULL_IF_CONFIG_SMALL("Calculate VMAF with the quality filter, not libvmaf."),
    .p.priv_class  = &libvmaf_class,
    .init          = init,
    QUALITY_FILTER_COMMON_EXT(LibvmafContext, AVFILTER_FLAG_SLICE_THREADS),
};
#endif

#if CONFIG_LIBVMAF_CUDA_FILTER
static av_cold int init_cuda(AVFilterContext *ctx)
{
    return init_as(ctx, &ff_vf_quality_cuda);
}

const FFFilter ff_vf_libvmaf_cuda = {
    .p.name = "libvmaf_cuda",
    .p.description =
        NULL_IF_CONFIG_SMALL("Calculate VMAF with the quality_cuda filter, not libvmaf."),
    .p.priv_class   = &libvmaf_class,
    .init           = init_cuda,
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    QUALITY_FILTER_COMMON_EXT(LibvmafContext, AVFILTER_FLAG_SLICE_THREADS),
};
#endif
