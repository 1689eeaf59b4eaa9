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
 * Writes a runner's command buffers.
 */

#ifndef AVFILTER_QUALITY_VULKAN_COMMANDS_H
#define AVFILTER_QUALITY_VULKAN_COMMANDS_H

#include "runner.h"

/**
 * Records all the work on a pair whose planes the slot's views show. The frames stay
 * locked until the slot's commands are submitted, unless this fails.
 */
int ff_quality_vk_record_pair(const QualityVkRunner *runner, QualityVkSlot *slot,
                              const QualityPicture pictures[QUALITY_NB_INPUTS]);

#endif /* AVFILTER_QUALITY_VULKAN_COMMANDS_H */
