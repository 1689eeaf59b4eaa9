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
 * Runs the plan of one setup on a Vulkan device, with several pairs in flight.
 * The functions keep the contracts of their namesakes in QualityBackend.
 */

#ifndef AVFILTER_QUALITY_VULKAN_RUNNER_H
#define AVFILTER_QUALITY_VULKAN_RUNNER_H

#include "libavfilter/quality/backend.h"

#include "images.h"
#include "pipelines.h"

/** What the device returns for a pair. */
typedef struct QualityVkResult {
    uint64_t stale_view; ///< nonzero if a pass read through a view with the wrong mark
    QualitySums sums;
    uint64_t complete; ///< 1 only if the device wrote this
} QualityVkResult;

/** All that one pair in flight needs for itself. */
typedef struct QualityVkSlot {
    FFVkExecContext *exec;
    FFVkBuffer tables; ///< its own copy, so that no queue waits for another's upload
    int has_tables;
    FFVkBuffer scratch;
    FFVkBuffer result;      ///< a QualityVkResult, which the passes add to
    FFVkBuffer host_result; ///< its copy, mapped
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int nb_attempts;
    unsigned mark; ///< of the views of those frames
    VkImageView frame_views[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
    QualityVkImage resampled[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
    VkDescriptorPool descriptors;
    VkDescriptorSet sets[QUALITY_MAX_PASSES];
} QualityVkSlot;

typedef struct QualityVkRunner {
    QualityVkDevice *device;
    const QualityVkPipelines *pipelines;
    const QualitySetup *setup;
    QualityPlan plan;
    FFVkExecPool exec_pool;
    unsigned last_mark;
    QualityVkSlot slots[QUALITY_MAX_SLOTS];
} QualityVkRunner;

/** Adds the plan's kernels to the pipelines. The device and the pipelines outlive the runner. */
int ff_quality_vk_runner_init(QualityVkRunner *runner, QualityVkDevice *device,
                              QualityVkPipelines *pipelines, const QualitySetup *setup,
                              int nb_slots);

int ff_quality_vk_runner_submit(QualityVkRunner *runner, int slot,
                                const QualityPicture pictures[QUALITY_NB_INPUTS]);

int ff_quality_vk_runner_collect(QualityVkRunner *runner, int slot, int wait, QualitySums *sums);

/** Accepts a zeroed runner. */
void ff_quality_vk_runner_uninit(QualityVkRunner *runner);

#endif /* AVFILTER_QUALITY_VULKAN_RUNNER_H */
