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

#include <stdio.h>

#include "libavfilter/quality/metrics/kernel_args.h"

#include "device.h"

#define SHARED_MEMORY   (32 * 1024)
#define STORAGE_BUFFERS (2 * QUALITY_PASS_BUFFERS + 1)

/** Returns the name of a feature that the device lacks, or NULL. */
static av_cold const char *missing_feature(const QualityVkDevice *device)
{
    const FFVulkanContext *vk                = &device->vk;
    const VkPhysicalDeviceFeatures2 *enabled = &vk->hwctx->device_features;
    const VkPhysicalDeviceVulkan11Features *enabled_11 =
        ff_vk_find_struct(enabled->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    const VkPhysicalDeviceVulkan12Features *enabled_12 =
        ff_vk_find_struct(enabled->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceVulkan13Features *enabled_13 =
        ff_vk_find_struct(enabled->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

    if (vk->props.properties.apiVersion < VK_API_VERSION_1_3)
        return "Vulkan 1.3";
    if (!device->queues)
        return "a compute queue";
    if (!enabled->features.shaderInt64)
        return "shaderInt64";
    if (!enabled_11 || !enabled_11->storageBuffer16BitAccess)
        return "storageBuffer16BitAccess";
    if (!enabled_12 || !enabled_12->bufferDeviceAddress)
        return "bufferDeviceAddress";
    if (!enabled_13 || !enabled_13->maintenance4)
        return "maintenance4";
    if (!(vk->props_11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT))
        return "subgroup arithmetic (VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)";
    if (vk->props.properties.limits.maxComputeSharedMemorySize < SHARED_MEMORY)
        return "32 KiB of shared memory (maxComputeSharedMemorySize)";
    if (vk->props.properties.limits.maxPerStageDescriptorStorageBuffers < STORAGE_BUFFERS)
        return "five storage buffers (maxPerStageDescriptorStorageBuffers)";
    return NULL;
}

/** Only NVIDIA's driver is known to spread a product over threads as the kernels expect. */
static av_cold int has_matrices(const FFVulkanContext *vk)
{
    const void *enabled = vk->hwctx->device_features.pNext;
    const VkPhysicalDeviceVulkan12Features *enabled_12 =
        ff_vk_find_struct(enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceCooperativeMatrixFeaturesKHR *enabled_matrices = ff_vk_find_struct(
        enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);

    if (vk->driver_props.driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY || !enabled_matrices ||
        !enabled_matrices->cooperativeMatrix || !enabled_12->vulkanMemoryModel ||
        !enabled_12->shaderInt8)
        return 0;
    for (uint32_t i = 0; i < vk->coop_mat_props_nb; i++) {
        const VkCooperativeMatrixPropertiesKHR *m = &vk->coop_mat_props[i];

        if (m->MSize == 16 && m->NSize == 8 && m->KSize == 32 &&
            m->scope == VK_SCOPE_SUBGROUP_KHR && m->AType == VK_COMPONENT_TYPE_UINT8_KHR &&
            m->BType == VK_COMPONENT_TYPE_UINT8_KHR && m->CType == VK_COMPONENT_TYPE_UINT32_KHR &&
            m->ResultType == VK_COMPONENT_TYPE_UINT32_KHR)
            return 1;
    }
    return 0;
}

av_cold int ff_quality_vk_device_init(QualityVkDevice *device, AVFilterContext *filter,
                                      AVBufferRef *ref)
{
    const VkPhysicalDeviceProperties *props = &device->vk.props.properties;
    const char *missing;
    int ret;

    device->filter = filter;
    if ((ret = ff_vk_init(&device->vk, filter, ref, NULL)) < 0)
        return ret;

    snprintf(device->name, sizeof(device->name), "%.250s (driver %.250s %.250s)", props->deviceName,
             device->vk.driver_props.driverName, device->vk.driver_props.driverInfo);
    device->queues = ff_vk_qf_find(&device->vk, VK_QUEUE_COMPUTE_BIT, 0);

    if ((missing = missing_feature(device))) {
        av_log(filter, AV_LOG_ERROR, "%s lacks %s, which this filter needs.\n", device->name,
               missing);
        return AVERROR(ENOSYS);
    }
    device->matrices = has_matrices(&device->vk);
    av_log(filter, AV_LOG_VERBOSE, "Using %s: subgroups of %u%s\n", device->name,
           device->vk.props_11.subgroupSize, device->matrices ? ", tensor cores" : "");
    return 0;
}

av_cold void ff_quality_vk_device_uninit(QualityVkDevice *device)
{
    ff_vk_uninit(&device->vk);
}

int ff_quality_vk_check_frame(const QualityVkDevice *device, const AVFrame *frame)
{
    const AVHWFramesContext *frames     = (AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVVulkanDeviceContext *holder = frames->device_ctx->hwctx;
    const AVVulkanFramesContext *images = frames->hwctx;
    const VkImageTiling tiling          = ((const AVVkFrame *)frame->data[0])->tiling;

    if (holder->act_dev != device->vk.hwctx->act_dev) {
        av_log(device->filter, AV_LOG_ERROR,
               "The frames are on two Vulkan devices. Create one with -init_hw_device vulkan=gpu, "
               "and give it to each input with -hwaccel_device gpu or, for hwupload, with "
               "-filter_hw_device gpu.\n");
        return AVERROR(EINVAL);
    }
    if (!(images->usage & VK_IMAGE_USAGE_SAMPLED_BIT) ||
        !(images->img_flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)) {
        av_log(device->filter, AV_LOG_ERROR,
               "The frames' images need VK_IMAGE_USAGE_SAMPLED_BIT and "
               "VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT.\n");
        return AVERROR(EINVAL);
    }
    /* FFmpeg imports these without the flags that their frames context claims. */
    if (tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT && tiling != images->tiling) {
        av_log(device->filter, AV_LOG_ERROR,
               "Frames mapped from VAAPI or DRM cannot be read as integers. Decode with -hwaccel "
               "vulkan, or use hwdownload and hwupload instead of hwmap.\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

int ff_quality_vk_check(const QualityVkDevice *device, VkResult result, const char *action)
{
    if (result == VK_SUCCESS)
        return 0;

    av_log(device->filter, AV_LOG_ERROR, "Could not %s on %s: %s\n", action, device->name,
           ff_vk_ret2str(result));
    return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY
               ? AVERROR(ENOMEM)
               : AVERROR_EXTERNAL;
}

int ff_quality_vk_finish(QualityVkDevice *device, FFVkExecContext *exec, int wait)
{
    const FFVulkanFunctions *vk = &device->vk.vkfn;
    VkDevice handle             = device->vk.hwctx->act_dev;
    const VkResult result = wait ? vk->WaitForFences(handle, 1, &exec->fence, VK_TRUE, UINT64_MAX)
                                 : vk->GetFenceStatus(handle, exec->fence);

    if (result == VK_NOT_READY)
        return AVERROR(EAGAIN);
    if (result != VK_SUCCESS)
        return ff_quality_vk_check(device, result, "finish scoring");

    ff_vk_exec_discard_deps(&device->vk, exec);
    /* If the next recording fails, its fence is never signalled and must not be waited for. */
    exec->had_submission = 0;
    return 0;
}

void ff_quality_vk_record_barriers(const FFVulkanFunctions *vk, VkCommandBuffer commands,
                                   const VkMemoryBarrier2 *memory,
                                   const VkImageMemoryBarrier2 *images, int nb_images)
{
    const VkDependencyInfo info = {
        .sType                   = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
        .memoryBarrierCount      = !!memory,
        .pMemoryBarriers         = memory,
        .imageMemoryBarrierCount = nb_images,
        .pImageMemoryBarriers    = images,
    };

    vk->CmdPipelineBarrier2(commands, &info);
}
