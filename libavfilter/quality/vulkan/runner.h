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
 * Runs one plan on a Vulkan device, with several pairs in flight.
 * The functions keep the contracts of their namesakes in QualityBackend.
 */

#ifndef AVFILTER_QUALITY_VULKAN_RUNNER_H
#define AVFILTER_QUALITY_VULKAN_RUNNER_H

#include "libavfilter/quality/backend.h"

#include "memory.h"
#include "views.h"

/** While some wait at a barrier between scales, the others keep the device full. */
#define QUALITY_VK_MAX_QUEUES 4
/** Two for each queue, so that none runs dry while the host records. */
#define QUALITY_VK_SLOTS (2 * QUALITY_VK_MAX_QUEUES)

/** All that one pair in flight needs for itself. */
typedef struct QualityVkSlot {
    FFVkExecContext *exec;
    QualityVkMemory *memory; ///< its queue's
    size_t output_offset;    ///< its place in the runner's output
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int nb_attempts;
    QualityVkViews views;
    VkDescriptorPool descriptors;
    VkDescriptorSet *sets; ///< one for each pass
} QualityVkSlot;

typedef struct QualityVkRunner {
    QualityVkDevice *device;
    const QualityVkPipelines *pipelines;
    const QualityPlan *plan;
    QualityStrips strips;
    int *stages; ///< of each pass
    int nb_stages;
    FFVkExecPool exec_pool;
    QualityVkViewCache *view_cache;
    FFVkBuffer output;  ///< mapped; the header and the results of each slot
    size_t output_size; ///< for one slot
    QualityVkMemory memories[QUALITY_VK_MAX_QUEUES];
    QualityVkSlot slots[QUALITY_VK_SLOTS];
} QualityVkRunner;

/** Adds the plan's kernels to the pipelines. The device, pipelines and plan outlive the runner. */
int ff_quality_vk_runner_init(QualityVkRunner *runner, QualityVkDevice *device,
                              QualityVkPipelines *pipelines, const QualityPlan *plan, int nb_slots);

int ff_quality_vk_runner_submit(QualityVkRunner *runner, int slot,
                                const QualityPicture pictures[QUALITY_NB_INPUTS]);

int ff_quality_vk_runner_collect(QualityVkRunner *runner, int slot, int wait,
                                 const int64_t **results);

/** Accepts a zeroed runner. */
void ff_quality_vk_runner_uninit(QualityVkRunner *runner);

#endif /* AVFILTER_QUALITY_VULKAN_RUNNER_H */
