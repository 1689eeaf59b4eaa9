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
 * The device memory of one queue. The pairs on a queue run one after another, so they share it.
 */

#ifndef AVFILTER_QUALITY_VULKAN_MEMORY_H
#define AVFILTER_QUALITY_VULKAN_MEMORY_H

#include "images.h"
#include "pipelines.h"

/** The bytes before the results in the buffer of sums; see QUALITY_VK_STALE_VIEW. */
#define QUALITY_VK_HEADER_SIZE QUALITY_BUFFER_ALIGNMENT

typedef struct QualityVkMemory {
    FFVkBuffer tables; ///< its own copy, so that no queue waits for another's upload
    int has_tables;
    FFVkBuffer scratch;
    FFVkBuffer sums;        ///< the header, the results and the zeroed memory
    QualityVkImage *copies; ///< as in the plan
    int nb_copies;
} QualityVkMemory;

/** Takes a zeroed structure. uninit() follows even a failure. */
int ff_quality_vk_memory_init(QualityVkDevice *device, QualityVkMemory *memory,
                              const QualityPlan *plan);

/** Where a buffer of the plan starts in the Vulkan buffer that holds it, in bytes. */
size_t ff_quality_vk_offset(const QualityPlan *plan, QualityBuffer buffer);

/** Points the descriptors of a pass at the memory, except those of the images that it reads. */
void ff_quality_vk_memory_bind(const QualityVkDevice *device, const QualityVkMemory *memory,
                               const QualityPlan *plan, const QualityPass *pass,
                               VkDescriptorSet set);

/** Accepts a zeroed structure. */
void ff_quality_vk_memory_uninit(QualityVkDevice *device, QualityVkMemory *memory);

#endif /* AVFILTER_QUALITY_VULKAN_MEMORY_H */
