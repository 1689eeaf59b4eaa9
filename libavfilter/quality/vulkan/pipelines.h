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
 * The kernels as compute pipelines, all with one layout.
 */

#ifndef AVFILTER_QUALITY_VULKAN_PIPELINES_H
#define AVFILTER_QUALITY_VULKAN_PIPELINES_H

#include "libavfilter/quality/gpu/groups.h"

#include "device.h"
#include "shader_args.h"

typedef struct QualityVkPipelines {
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline of[QUALITY_NB_KERNELS]; ///< null until a plan uses the kernel
} QualityVkPipelines;

/** Indexed by binding. */
extern const VkDescriptorSetLayoutBinding ff_quality_vk_bindings[QUALITY_VK_NB_BINDINGS];

/** Fills a binding of a set from images or from buffers, whichever its type takes. */
void ff_quality_vk_bind(const QualityVkDevice *device, VkDescriptorSet set, int binding,
                        const VkDescriptorImageInfo *images, const VkDescriptorBufferInfo *buffers);

/** Creates the layout. uninit() follows even a failure. */
int ff_quality_vk_pipelines_init(QualityVkDevice *device, QualityVkPipelines *pipelines);

/** Creates those of a plan's pipelines that do not exist yet. */
int ff_quality_vk_pipelines_add(QualityVkDevice *device, QualityVkPipelines *pipelines,
                                const QualityPlan *plan, QualityStrips strips);

/** Accepts zeroed pipelines. */
void ff_quality_vk_pipelines_uninit(QualityVkDevice *device, QualityVkPipelines *pipelines);

#endif /* AVFILTER_QUALITY_VULKAN_PIPELINES_H */
