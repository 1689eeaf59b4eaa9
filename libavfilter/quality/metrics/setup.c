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

#include "libavutil/common.h"
#include "libavutil/log.h"

#include "setup.h"

int ff_quality_reads_chroma(const QualityFeatureSet *features)
{
    for (int i = 0; i < features->nb_keys; i++)
        if (features->keys[i].chroma != QUALITY_LUMA_ONLY)
            return 1;
    return 0;
}

static int check_min_size(void *log_ctx, const QualitySetup *setup, const QualityFeature *feature)
{
    int width = 0, height = 0;

    if (feature->type->min_size)
        feature->type->min_size(setup, feature, &width, &height);
    if (setup->width[0] >= width && setup->height[0] >= height)
        return feature->type->check_size ? feature->type->check_size(log_ctx, setup, feature) : 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "%s needs pictures of at least %dx%d, but the reference is %dx%d. "
           "Leave it out of metrics= or feature=, or choose a model without it.\n",
           feature->type->name, width, height, setup->width[0], setup->height[0]);
    return AVERROR(EINVAL);
}

/** One instance has one score, which would change for whatever asks for fewer bits. */
static int check_depth(void *log_ctx, const QualitySetup *setup, const QualityFeature *feature)
{
    const int depth = ff_quality_feature_depth(setup, feature);

    if (!feature->depth_conflict || depth == setup->depth)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "A model with CAMBI needs %s of the scaled encode in %d bits, but another model or "
           "feature= needs it, with the same options, in %d. Measure them in separate filters.\n",
           feature->type->name, depth, setup->depth);
    return AVERROR(EINVAL);
}

int ff_quality_setup_init(void *log_ctx, QualitySetup *setup, const QualityRequest *request,
                          const QualityLayout inputs[QUALITY_NB_INPUTS])
{
    const QualityLayout *distorted = &inputs[QUALITY_DISTORTED];
    const QualityLayout *reference = &inputs[QUALITY_REFERENCE];
    const int width = reference->planes[0].width, height = reference->planes[0].height;
    int ret = 0;

    *setup = (QualitySetup){
        .request = *request,
        .inputs  = { *distorted, *reference },
        .depth   = FFMAX(distorted->depth, reference->depth),
    };
    setup->nb_planes = ff_quality_reads_chroma(request->features)
                           ? FFMIN(distorted->nb_planes, reference->nb_planes)
                           : 1;
    for (int plane = 0; plane < setup->nb_planes; plane++) {
        setup->width[plane]  = width >> (plane ? reference->log2_chroma_w : 0);
        setup->height[plane] = height >> (plane ? reference->log2_chroma_h : 0);
    }
    for (int i = 0; i < request->features->nb_features && ret >= 0; i++) {
        const QualityFeature *feature = request->features->features[i];

        if ((ret = check_min_size(log_ctx, setup, feature)) >= 0)
            ret = check_depth(log_ctx, setup, feature);
    }
    return ret;
}

int ff_quality_is_scaled(const QualitySetup *setup, enum QualityInput input)
{
    const QualityPlaneLayout *luma = &setup->inputs[input].planes[0];

    return luma->width != setup->width[0] || luma->height != setup->height[0];
}

int ff_quality_feature_depth(const QualitySetup *setup, const QualityFeature *feature)
{
    const int is_scaled = ff_quality_is_scaled(setup, QUALITY_DISTORTED);

    return FFMAX(setup->depth, is_scaled ? feature->min_scaled_depth : 0);
}

void ff_quality_size_for_planes(const QualitySetup *setup, int side, int *width, int *height)
{
    const QualityLayout *reference = &setup->inputs[QUALITY_REFERENCE];

    *width  = setup->nb_planes > 1 ? side << reference->log2_chroma_w : side;
    *height = setup->nb_planes > 1 ? side << reference->log2_chroma_h : side;
}
