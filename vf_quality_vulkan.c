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
 * Full-reference quality metrics with Vulkan.
 */

#include "libavutil/time.h"

#include "quality/quality.h"
#include "quality/vulkan/runner.h"
#include "quality/vulkan/self_test.h"
#include "quality/vulkan/transfer.h"

typedef struct VulkanScorer {
    QualityUploader *uploader;
    QualityVkDevice device;
    QualityVkPipelines pipelines;
    QualityVkRunner runner;
} VulkanScorer;

static av_cold int init_scorer(QualityScorer *scorer, AVFilterContext *ctx, const QualityPlan *plan,
                               const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    VulkanScorer *s = (VulkanScorer *)scorer;
    AVBufferRef *device;
    int64_t start;
    int ret;

    s->uploader = &((QualityContext *)ctx->priv)->uploader;
    device      = ff_quality_device_of(s->uploader, &pictures[QUALITY_DISTORTED]);
    if ((ret = ff_quality_vk_device_init(&s->device, ctx, device)) < 0 ||
        (ret = ff_quality_vk_pipelines_init(&s->device, &s->pipelines)) < 0 ||
        (ret = ff_quality_vk_runner_init(&s->runner, &s->device, &s->pipelines, plan,
                                         QUALITY_VK_SLOTS)) < 0)
        return ret;

    start = av_gettime_relative();
    if ((ret = ff_quality_vk_self_test(&s->device, &s->pipelines, &plan->setup, pictures)) < 0)
        return ret;
    av_log(ctx, AV_LOG_VERBOSE, "The self-test passed in %.1f ms\n",
           (double)(av_gettime_relative() - start) / 1000);
    return 0;
}

static int submit(QualityScorer *scorer, int slot, const QualityPicture given[QUALITY_NB_INPUTS])
{
    VulkanScorer *s = (VulkanScorer *)scorer;
    QualityPicture pictures[QUALITY_NB_INPUTS];
    const int ret = ff_quality_upload(s->uploader, s->runner.plan->setup.inputs, given, pictures);

    return ret < 0 ? ret : ff_quality_vk_runner_submit(&s->runner, slot, pictures);
}

static int collect(QualityScorer *scorer, int slot, int wait, const int64_t **results)
{
    return ff_quality_vk_runner_collect(&((VulkanScorer *)scorer)->runner, slot, wait, results);
}

static av_cold void uninit_scorer(QualityScorer *scorer)
{
    VulkanScorer *s = (VulkanScorer *)scorer;

    ff_quality_vk_runner_uninit(&s->runner);
    ff_quality_vk_pipelines_uninit(&s->device, &s->pipelines);
    ff_quality_vk_device_uninit(&s->device);
}

const QualityBackend ff_quality_vulkan_backend = {
    .name        = "vulkan",
    .hw_format   = AV_PIX_FMT_VULKAN,
    .nb_slots    = QUALITY_VK_SLOTS,
    .scorer_size = sizeof(VulkanScorer),
    .driver      = &ff_quality_vk_driver,
    .transfer    = &ff_quality_vk_transfer,
    .init        = init_scorer,
    .submit      = submit,
    .collect     = collect,
    .uninit      = uninit_scorer,
};

static av_cold int init(AVFilterContext *ctx)
{
    return ff_quality_init(ctx, &ff_quality_vulkan_backend);
}

AVFILTER_DEFINE_CLASS_EXT(quality_vulkan, "quality_vulkan", ff_quality_options);

const FFFilter ff_vf_quality_vulkan = {
    .p.name = "quality_vulkan",
    .p.description =
        NULL_IF_CONFIG_SMALL("Measure VMAF, PSNR-HVS, VIF, MS-SSIM, SSIM and PSNR with Vulkan."),
    .p.priv_class   = &quality_vulkan_class,
    .init           = init,
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    /* The threads compile the shaders, and copy software frames. */
    QUALITY_FILTER_COMMON(AVFILTER_FLAG_SLICE_THREADS | AVFILTER_FLAG_HWDEVICE),
};
