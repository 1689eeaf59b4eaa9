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
 * Sorts the passes of a plan into stages. A barrier separates two stages, and the passes of one
 * stage share the device.
 */

#ifndef AVFILTER_QUALITY_VULKAN_SCHEDULE_H
#define AVFILTER_QUALITY_VULKAN_SCHEDULE_H

#include "libavfilter/quality/metrics/plan.h"

/** Fills in the stage of each pass, from 0, and returns the number of stages. */
int ff_quality_vk_schedule(const QualityPlan *plan, int *stages);

#endif /* AVFILTER_QUALITY_VULKAN_SCHEDULE_H */
