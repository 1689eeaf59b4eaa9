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

/*
 * The buffer of sums holds a header, the results and the zeroed memory. These are the header's
 * 64-bit words. The first is not 0 if a pass has read through a view with the wrong mark. The
 * second is always 0, so the host can tell from its copy that the device has done the work.
 */
#define QUALITY_VK_STALE_VIEW 0
#define QUALITY_VK_PENDING    1

/** How to read an image. */
Q_STRUCT(QualityVkReading)
{
    int left, top;
    uint32_t shift;
    uint32_t max_value;
    uint32_t mark; ///< of the view: its constant green plus twice its constant blue
};

/** The first 64 bytes of the push constants. The kernel's own arguments follow. */
Q_STRUCT(QualityVkPass)
{
    uint64_t table; ///< its address
    QualityVkReading images[2];
    QualityGrid area;
    int first_sum;
};

#endif /* AVFILTER_QUALITY_VULKAN_SHADER_ARGS_H */
