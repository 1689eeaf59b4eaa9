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

#include "libavutil/common.h"
#include "libavutil/log.h"

#include "metric.h"
#include "setup.h"

static int count_scored_planes(const QualitySetup *setup)
{
    int reads_chroma = 0;

    for (int i = 0; i < QUALITY_NB_METRICS; i++)
        if (setup->params.metrics & 1 << i)
            reads_chroma |= ff_quality_metrics[i]->reads_chroma;
    if (!reads_chroma || setup->params.luma_only)
        return 1;
    return FFMIN(setup->inputs[QUALITY_DISTORTED].nb_planes,
                 setup->inputs[QUALITY_REFERENCE].nb_planes);
}

static int check_min_sizes(void *log_ctx, const QualitySetup *setup)
{
    for (int i = 0; i < QUALITY_NB_METRICS; i++) {
        int width, height;

        if (!(setup->params.metrics & 1 << i))
            continue;
        ff_quality_metrics[i]->min_size(setup, &width, &height);
        if (setup->width[0] < width || setup->height[0] < height) {
            av_log(log_ctx, AV_LOG_ERROR,
                   "%s needs pictures of at least %dx%d, but the reference is %dx%d. "
                   "Choose other metrics with metrics=.\n",
                   ff_quality_metrics[i]->name, width, height, setup->width[0], setup->height[0]);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

static int alloc_resamplers(QualitySetup *setup)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        for (int plane = 0; plane < setup->nb_planes; plane++) {
            const int ret = ff_quality_resampler_alloc(
                &setup->resamplers[input][plane], &setup->inputs[input],
                &setup->inputs[QUALITY_REFERENCE], plane, setup->depth, setup->params.scaler);
            if (ret < 0)
                return ret;
        }
    }
    return 0;
}

int ff_quality_setup_init(void *log_ctx, QualitySetup *setup, const QualityParams *params,
                          const QualityLayout inputs[QUALITY_NB_INPUTS])
{
    const QualityLayout *distorted = &inputs[QUALITY_DISTORTED];
    const QualityLayout *reference = &inputs[QUALITY_REFERENCE];
    const int width = reference->planes[0].width, height = reference->planes[0].height;
    int ret;

    *setup = (QualitySetup){
        .params = *params,
        .inputs = { *distorted, *reference },
        .depth  = FFMAX(distorted->depth, reference->depth),
    };
    if (distorted->planes[0].width > width || distorted->planes[0].height > height) {
        av_log(log_ctx, AV_LOG_ERROR,
               "The distorted input (%dx%d) is larger than the reference (%dx%d). Check the "
               "order of the inputs: the distorted one comes first, the reference second.\n",
               distorted->planes[0].width, distorted->planes[0].height, width, height);
        return AVERROR(EINVAL);
    }

    setup->nb_planes = count_scored_planes(setup);
    for (int plane = 0; plane < setup->nb_planes; plane++) {
        setup->width[plane]  = width >> (plane ? reference->log2_chroma_w : 0);
        setup->height[plane] = height >> (plane ? reference->log2_chroma_h : 0);
    }
    if ((ret = check_min_sizes(log_ctx, setup)) < 0)
        return ret;

    if ((ret = alloc_resamplers(setup)) < 0)
        ff_quality_setup_uninit(setup);
    return ret;
}

void ff_quality_setup_uninit(QualitySetup *setup)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        for (int plane = 0; plane < QUALITY_MAX_PLANES; plane++)
            ff_quality_resampler_free(&setup->resamplers[input][plane]);
    memset(setup, 0, sizeof(*setup));
}
