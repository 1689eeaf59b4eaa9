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

#ifndef AVFILTER_QUALITY_VULKAN_SELF_TEST_H
#define AVFILTER_QUALITY_VULKAN_SELF_TEST_H

#include "pipelines.h"

/**
 * Scores a small pattern on the device and with the C code, and fails if they disagree. The
 * pattern has the setup's formats and options, so that it runs the same pipelines.
 */
int ff_quality_vk_self_test(QualityVkDevice *device, QualityVkPipelines *pipelines,
                            const QualitySetup *setup,
                            const QualityPicture real[QUALITY_NB_INPUTS]);

#endif /* AVFILTER_QUALITY_VULKAN_SELF_TEST_H */
