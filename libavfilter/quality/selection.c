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

#include "libavutil/attributes.h"
#include "libavutil/hwcontext.h"
#include "libavutil/log.h"

#include "libavfilter/filters.h"

#include "colour.h"
#include "metrics/setup.h"
#include "metrics/ssim.h"
#include "metrics/vif.h"
#include "selection.h"

static av_cold int add_metric(void *log_ctx, const QualityOptions *o, QualityFeatureSet *features,
                              const QualityFeatureType *type)
{
    QualityFeature feature = ff_quality_feature(type);
    int ret;

    if (type == &ff_quality_vif)
        feature.parameters[VIF_GAIN_LIMIT] = o->vif_gain_limit;
    if (type == &ff_quality_ssim)
        feature.parameters[SSIM_SCALE] = o->ssim_scale;
    if (o->text.feature &&
        (ret = ff_quality_feature_adjust(log_ctx, &feature, o->text.feature)) < 0)
        return ret;
    return ff_quality_features_add(log_ctx, features, &feature, QUALITY_ALL_OUTPUTS, 1);
}

av_cold int ff_quality_select(void *log_ctx, const QualityOptions *o, QualityFeatureSet *features,
                              QualityModelSet *models)
{
    static const QualityFeatureType *const types[] = {
#define X(name, help) [QUALITY_METRIC_##name] = &ff_quality_##name,
        QUALITY_METRICS(X)
#undef X
    };
    const char *model = o->text.model && *o->text.model         ? o->text.model
                        : o->metrics & 1 << QUALITY_METRIC_vmaf ? "version=" QUALITY_DEFAULT_MODEL
                                                                : "";
    int ret;

    /* In the order of a log's columns. */
    for (int i = 0; i < FF_ARRAY_ELEMS(types); i++)
        if (o->metrics & 1 << i && (ret = add_metric(log_ctx, o, features, types[i])) < 0)
            return ret;
    if ((o->text.feature &&
         (ret = ff_quality_features_add_list(log_ctx, features, o->text.feature)) < 0) ||
        (ret = ff_quality_models_add(log_ctx, models, features, model, !!o->log_path)) < 0)
        return ret;

    if (!features->nb_keys) {
        av_log(log_ctx, AV_LOG_ERROR,
               "There is nothing to measure: metrics=, model= and feature= name nothing.\n");
        return AVERROR(EINVAL);
    }
    return ff_quality_features_check_names(log_ctx, features);
}

/** The layout that the frames of a link will have when they are scored. */
static av_cold int describe_link(AVFilterLink *link, QualityLayout *layout)
{
    const AVBufferRef *frames = ff_filter_link(link)->hw_frames_ctx;
    AVFrame *frame            = av_frame_alloc();
    QualityPicture picture;
    int ret;

    if (!frame)
        return AVERROR(ENOMEM);
    frame->width  = link->w;
    frame->height = link->h;
    frame->format = ff_quality_planar_format(
        frames ? ((const AVHWFramesContext *)frames->data)->sw_format : link->format, 8);
    ret = ff_quality_describe(link->dst, frame, layout, &picture);
    av_frame_free(&frame);
    return ret;
}

/** A log context whose errors are shown only with -v verbose. */
typedef struct QuietLog {
    const AVClass *class;
    int level_offset;
} QuietLog;

static const AVClass quiet_class = {
    .class_name              = "metrics=all",
    .item_name               = av_default_item_name,
    .version                 = LIBAVUTIL_VERSION_INT,
    .log_level_offset_offset = offsetof(QuietLog, level_offset),
};

/** Sets one metric up as a run would. */
static av_cold int try_metric(const QualityOptions *o, int metric,
                              const QualityLayout inputs[QUALITY_NB_INPUTS])
{
    QuietLog quiet             = { &quiet_class, AV_LOG_VERBOSE - AV_LOG_ERROR };
    QualityOptions alone       = *o;
    QualityFeatureSet features = { 0 };
    QualityModelSet models     = { 0 };
    QualitySetup setup;
    int ret;

    alone.metrics    = 1 << metric;
    alone.text.model = alone.text.feature = NULL;
    if ((ret = ff_quality_select(&quiet, &alone, &features, &models)) >= 0)
        ret = ff_quality_setup_init(&quiet, &setup, &(QualityRequest){ &features, o->scaler },
                                    inputs);
    ff_quality_models_uninit(&models);
    ff_quality_features_uninit(&features);
    return ret;
}

av_cold int ff_quality_select_possible(AVFilterContext *ctx, QualityOptions *o)
{
    const AVFilterLink *reference = ctx->inputs[QUALITY_REFERENCE];
    QualityLayout inputs[QUALITY_NB_INPUTS];
    int impossible = 0, ret;

    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        if ((ret = describe_link(ctx->inputs[i], &inputs[i])) < 0)
            return ret;
    for (int i = 0; i < QUALITY_NB_METRICS; i++) {
        if (o->metrics & 1 << i && (ret = try_metric(o, i, inputs)) < 0) {
            if (ret != AVERROR(EINVAL))
                return ret;
            impossible |= 1 << i;
        }
    }
    if (impossible == o->metrics)
        return 0;

    for (int i = 0; i < QUALITY_NB_METRICS; i++)
        if (impossible & 1 << i)
            av_log(ctx, AV_LOG_WARNING,
                   "The run leaves out %s, which cannot be measured at %dx%d.\n",
                   ff_quality_option_name("metrics", 1 << i), reference->w, reference->h);
    o->metrics &= ~impossible;
    return !!impossible;
}
