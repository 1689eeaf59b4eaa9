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

#include <assert.h>

#include "libavfilter/quality/gpu/kernels.h"

#include "pipelines.h"

#define PUSH_CONSTANTS_SIZE (sizeof(QualityVkPass) + QUALITY_ARGS_SIZE)

static_assert(PUSH_CONSTANTS_SIZE <= 128, "Vulkan guarantees no more");

#define QUALITY_KERNEL(file, variant)                                                              \
    extern const unsigned char ff_quality_##file##_##variant##_spv_data[];                         \
    extern const unsigned int ff_quality_##file##_##variant##_spv_len;
#include "libavfilter/quality/metrics/kernel_list.inc"

static const QualityKernelCode shaders[QUALITY_NB_KERNELS] = {
#define QUALITY_KERNEL(file, variant)                                                              \
    { ff_quality_##file##_##variant##_spv_data, &ff_quality_##file##_##variant##_spv_len },
#include "libavfilter/quality/metrics/kernel_list.inc" // NOLINT(readability-duplicate-include)
};

#define BINDING(name, type, count)                                                                 \
    [QUALITY_VK_BINDING_##name] = { .binding         = QUALITY_VK_BINDING_##name,                  \
                                    .descriptorType  = VK_DESCRIPTOR_TYPE_##type,                  \
                                    .descriptorCount = (count),                                    \
                                    .stageFlags      = VK_SHADER_STAGE_COMPUTE_BIT }

const VkDescriptorSetLayoutBinding ff_quality_vk_bindings[QUALITY_VK_NB_BINDINGS] = {
    BINDING(PLANES, SAMPLED_IMAGE, QUALITY_NB_INPUTS),
    BINDING(SAMPLER, SAMPLER, 1),
    BINDING(RESAMPLED, STORAGE_IMAGE, 1),
    BINDING(SOURCE, STORAGE_BUFFER, QUALITY_PASS_BUFFERS),
    BINDING(TARGET, STORAGE_BUFFER, QUALITY_PASS_BUFFERS),
    BINDING(SUMS, STORAGE_BUFFER, 1),
};

typedef struct Compilation {
    QualityVkDevice *device;
    QualityVkPipelines *pipelines;
} Compilation;

void ff_quality_vk_bind(const QualityVkDevice *device, VkDescriptorSet set, int binding,
                        const VkDescriptorImageInfo *images, const VkDescriptorBufferInfo *buffers)
{
    const VkWriteDescriptorSet write = {
        .sType           = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet          = set,
        .dstBinding      = binding,
        .descriptorCount = ff_quality_vk_bindings[binding].descriptorCount,
        .descriptorType  = ff_quality_vk_bindings[binding].descriptorType,
        .pImageInfo      = images,
        .pBufferInfo     = buffers,
    };

    device->vk.vkfn.UpdateDescriptorSets(device->vk.hwctx->act_dev, 1, &write, 0, NULL);
}

av_cold int ff_quality_vk_pipelines_init(QualityVkDevice *device, QualityVkPipelines *pipelines)
{
    const FFVulkanFunctions *vk        = &device->vk.vkfn;
    const AVVulkanDeviceContext *hwctx = device->vk.hwctx;

    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType        = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = QUALITY_VK_NB_BINDINGS,
        .pBindings    = ff_quality_vk_bindings,
    };
    const VkPushConstantRange constants = {
        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
        .size       = PUSH_CONSTANTS_SIZE,
    };
    const VkPipelineLayoutCreateInfo info = {
        .sType                  = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount         = 1,
        .pSetLayouts            = &pipelines->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges    = &constants,
    };
    /* Gathers need a sampler, though they do not filter. */
    const VkSamplerCreateInfo nearest = { .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO };
    VkResult result =
        vk->CreateSampler(hwctx->act_dev, &nearest, hwctx->alloc, &pipelines->sampler);

    if (result == VK_SUCCESS)
        result = vk->CreateDescriptorSetLayout(hwctx->act_dev, &set_info, hwctx->alloc,
                                               &pipelines->set_layout);
    if (result == VK_SUCCESS)
        result = vk->CreatePipelineLayout(hwctx->act_dev, &info, hwctx->alloc, &pipelines->layout);
    return ff_quality_vk_check(device, result, "create the pipeline layout");
}

static av_cold int compile(void *opaque, int kernel, int nb_threads, const uint8_t *code,
                           size_t size)
{
    const Compilation *c               = opaque;
    const FFVulkanFunctions *vk        = &c->device->vk.vkfn;
    const AVVulkanDeviceContext *hwctx = c->device->vk.hwctx;

    const VkShaderModuleCreateInfo module_info = {
        .sType    = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = size,
        .pCode    = (const uint32_t *)code,
    };
    const VkSpecializationMapEntry threads = {
        .constantID = QUALITY_VK_CONSTANT_THREADS,
        .size       = sizeof(nb_threads),
    };
    const VkSpecializationInfo constants = {
        .mapEntryCount = 1,
        .pMapEntries   = &threads,
        .dataSize      = threads.size,
        .pData         = &nb_threads,
    };
    VkComputePipelineCreateInfo info = {
        .sType                     = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType               = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage               = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.pName               = "main",
        .stage.pSpecializationInfo = &constants,
        .layout                    = c->pipelines->layout,
    };
    VkPipeline *pipeline = &c->pipelines->of[kernel];
    VkResult result;

    result = vk->CreateShaderModule(hwctx->act_dev, &module_info, hwctx->alloc, &info.stage.module);
    if (result == VK_SUCCESS) {
        result = vk->CreateComputePipelines(hwctx->act_dev, VK_NULL_HANDLE, 1, &info, hwctx->alloc,
                                            pipeline);
        vk->DestroyShaderModule(hwctx->act_dev, info.stage.module, hwctx->alloc);
    }
    return ff_quality_vk_check(c->device, result, "compile a shader");
}

av_cold int ff_quality_vk_pipelines_add(QualityVkDevice *device, QualityVkPipelines *pipelines,
                                        const QualityPlan *plan, QualityStrips strips)
{
    Compilation c                   = { .device = device, .pipelines = pipelines };
    int threads[QUALITY_NB_KERNELS] = { 0 };
    const QualityLoader loader      = { shaders, threads, QUALITY_NB_KERNELS, compile, &c };

    for (const QualityPass *pass = plan->passes; pass < plan->passes + plan->nb_passes; pass++) {
        const QualityGroups groups = ff_quality_gpu_groups(pass, strips);

        if (!pipelines->of[groups.kernel])
            threads[groups.kernel] = groups.threads;
    }
    return ff_quality_load_kernels(device->filter, &loader);
}

av_cold void ff_quality_vk_pipelines_uninit(QualityVkDevice *device, QualityVkPipelines *pipelines)
{
    const FFVulkanFunctions *vk        = &device->vk.vkfn;
    const AVVulkanDeviceContext *hwctx = device->vk.hwctx;

    if (!pipelines->sampler)
        return;
    for (int i = 0; i < QUALITY_NB_KERNELS; i++)
        vk->DestroyPipeline(hwctx->act_dev, pipelines->of[i], hwctx->alloc);
    vk->DestroyPipelineLayout(hwctx->act_dev, pipelines->layout, hwctx->alloc);
    vk->DestroyDescriptorSetLayout(hwctx->act_dev, pipelines->set_layout, hwctx->alloc);
    vk->DestroySampler(hwctx->act_dev, pipelines->sampler, hwctx->alloc);
}
