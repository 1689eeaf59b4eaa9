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
 * The Vulkan device that holds the frames, and what it must be able to do.
 */

#ifndef AVFILTER_QUALITY_VULKAN_DEVICE_H
#define AVFILTER_QUALITY_VULKAN_DEVICE_H

#include "libavutil/vulkan.h"

#include "libavfilter/avfilter.h"

typedef struct QualityVkDevice {
    AVFilterContext *filter;
    FFVulkanContext vk;
    AVVulkanDeviceQueueFamily *queues;
    int matrices;       ///< it can run the kernels for tensor cores
    unsigned last_mark; ///< given to views; see QUALITY_VK_NB_MARKS
    /** With the driver's name and version, for messages. */
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE + VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
} QualityVkDevice;

/** Logs any feature that the device lacks. uninit() follows even a failure. */
int ff_quality_vk_device_init(QualityVkDevice *device, AVFilterContext *filter, AVBufferRef *ref);

void ff_quality_vk_device_uninit(QualityVkDevice *device);

/** Refuses, with the reason, a frame that the device's shaders cannot read. */
int ff_quality_vk_check_frame(const QualityVkDevice *device, const AVFrame *frame);

/** Turns the result of a call into 0 or an error code; action completes "Could not ...". */
int ff_quality_vk_check(const QualityVkDevice *device, VkResult result, const char *action);

/** Unlike ff_vk_exec_wait(), this can poll, and it reports a lost device. */
int ff_quality_vk_finish(QualityVkDevice *device, FFVkExecContext *exec, int wait);

/** Records a memory barrier, unless that is NULL, and those of images. */
void ff_quality_vk_record_barriers(const FFVulkanFunctions *vk, VkCommandBuffer commands,
                                   const VkMemoryBarrier2 *memory,
                                   const VkImageMemoryBarrier2 *images, int nb_images);

/** The queue family for a frame's barrier. FFmpeg shares its images if there are several. */
static inline uint32_t ff_quality_vk_frame_family(const FFVulkanContext *s)
{
    return s->nb_qfs > 1 ? VK_QUEUE_FAMILY_IGNORED : s->qfs[0];
}

#endif /* AVFILTER_QUALITY_VULKAN_DEVICE_H */
