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

#ifndef AVFILTER_QUALITY_VULKAN_LANE_H
#define AVFILTER_QUALITY_VULKAN_LANE_H

#include "images.h"
#include "pipelines.h"

/** What the device returns for a pair. */
typedef struct QualityVkResult {
    uint64_t stale_view; ///< nonzero if a pass read through a view with the wrong mark
    QualitySums sums;
    uint64_t complete; ///< 1 only if the device wrote this
} QualityVkResult;

typedef struct QualityVkLane {
    FFVkBuffer tables; ///< its own copy, so that no queue waits for another's upload
    int has_tables;
    FFVkBuffer scratch;
    FFVkBuffer result; ///< a QualityVkResult, which the passes add to
    QualityVkImage resampled[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
} QualityVkLane;

/** Takes a zeroed lane. uninit() follows even a failure. */
int ff_quality_vk_lane_init(QualityVkDevice *device, QualityVkLane *lane, const QualitySetup *setup,
                            const QualityPlan *plan);

/** Points the descriptors of a pass at the lane's memory. */
void ff_quality_vk_lane_bind(const QualityVkDevice *device, const QualityVkLane *lane,
                             const QualityPlan *plan, const QualityPass *pass, VkDescriptorSet set);

/** Accepts a zeroed lane. */
void ff_quality_vk_lane_uninit(QualityVkDevice *device, QualityVkLane *lane);

#endif /* AVFILTER_QUALITY_VULKAN_LANE_H */
