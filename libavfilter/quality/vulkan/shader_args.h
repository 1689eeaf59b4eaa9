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
 * What the host and shaders/device.glsl must agree on.
 */

#ifndef AVFILTER_QUALITY_VULKAN_SHADER_ARGS_H
#define AVFILTER_QUALITY_VULKAN_SHADER_ARGS_H

#include "libavfilter/quality/metrics/kernel_args.h"

#define QUALITY_VK_CONSTANT_THREADS 0

#define QUALITY_VK_BINDING_PLANES    0
#define QUALITY_VK_BINDING_SAMPLER   1
#define QUALITY_VK_BINDING_RESAMPLED 2
#define QUALITY_VK_BINDING_SOURCE    3
#define QUALITY_VK_BINDING_TARGET    4
#define QUALITY_VK_BINDING_SUMS      5
#define QUALITY_VK_NB_BINDINGS       6

/** How to read a source image. */
Q_STRUCT(QualityVkSource)
{
    int left, top;
    uint32_t shift;
    uint32_t max_value;
    uint32_t mark; ///< of the view: its constant green plus twice its constant blue
};

Q_STRUCT(QualityVkPushConstants)
{
    QualityKernelArgs kernel_args;
    QualityVkSource sources[2];
    uint64_t tables; ///< their address
};

#endif /* AVFILTER_QUALITY_VULKAN_SHADER_ARGS_H */
