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

#include "config_components.h"

#include <stdio.h>

#include "backend.h"
#include "devices.h"

/* The patch series adds this file before configure knows of the GPU filters. */
const QualityBackend *ff_quality_gpu_backend(enum AVHWDeviceType type)
{
#if defined(CONFIG_QUALITY_CUDA_FILTER) && CONFIG_QUALITY_CUDA_FILTER
    if (type == AV_HWDEVICE_TYPE_CUDA)
        return &ff_quality_cuda_backend;
#endif
#if defined(CONFIG_QUALITY_VULKAN_FILTER) && CONFIG_QUALITY_VULKAN_FILTER
    if (type == AV_HWDEVICE_TYPE_VULKAN)
        return &ff_quality_vulkan_backend;
#endif
    return NULL;
}

av_cold int ff_quality_gpu_open(AVBufferRef **device, enum AVHWDeviceType type, int n,
                                enum QualityGpuKind worst)
{
    const QualityBackend *backend = ff_quality_gpu_backend(type);
    enum QualityGpuKind kinds[QUALITY_MAX_GPUS];
    const int count = backend ? backend->driver->list(kinds) : 0;

    for (enum QualityGpuKind kind = QUALITY_GPU_DISCRETE; kind <= worst; kind++) {
        for (int i = 0; i < count; i++) {
            char number[12];

            if (kinds[i] != kind || n--)
                continue;
            snprintf(number, sizeof(number), "%d", i);
            return av_hwdevice_ctx_create(device, type, number, NULL, 0);
        }
    }
    return AVERROR(ENODEV);
}

av_cold enum QualityGpuKind ff_quality_gpu_kind(const AVBufferRef *device)
{
    const AVHWDeviceContext *context = (const AVHWDeviceContext *)device->data;
    const QualityBackend *backend    = ff_quality_gpu_backend(context->type);

    return backend ? backend->driver->kind(context) : QUALITY_GPU_UNUSABLE;
}

av_cold uint64_t ff_quality_gpu_free_memory(const AVBufferRef *device)
{
    const AVHWDeviceContext *context = (const AVHWDeviceContext *)device->data;
    const QualityBackend *backend    = ff_quality_gpu_backend(context->type);

    return backend ? backend->driver->free_memory(context) : 0;
}
