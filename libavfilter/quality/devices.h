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
 * Finds GPUs. Having none is no error, but FFmpeg logs one for each device that it cannot open,
 * so the drivers are asked first.
 */

#ifndef AVFILTER_QUALITY_DEVICES_H
#define AVFILTER_QUALITY_DEVICES_H

#include "libavutil/hwcontext.h"

/** The best first. */
enum QualityGpuKind {
    QUALITY_GPU_DISCRETE,
    QUALITY_GPU_INTEGRATED, ///< or virtual
    QUALITY_GPU_SOFTWARE,
    QUALITY_GPU_UNUSABLE, ///< too old for the kernels
};

#define QUALITY_MAX_GPUS 64

/** What an API tells of its devices. None of these logs anything. */
typedef struct QualityDriver {
    enum AVHWDeviceType type;
    /** Gives the kinds by the numbers that av_hwdevice_ctx_create() takes, and returns the count. */
    int (*list)(enum QualityGpuKind kinds[QUALITY_MAX_GPUS]);
    enum QualityGpuKind (*kind)(const AVHWDeviceContext *device);
    uint64_t (*free_memory)(const AVHWDeviceContext *device);
} QualityDriver;

extern const QualityDriver ff_quality_cuda_driver, ff_quality_vk_driver;

/**
 * Opens the nth device, from 0, of those that are no worse than a given kind; the best come first.
 *
 * @return AVERROR(ENODEV), without logging, if there is none or the build has no such back end
 */
int ff_quality_gpu_open(AVBufferRef **device, enum AVHWDeviceType type, int n,
                        enum QualityGpuKind worst);

enum QualityGpuKind ff_quality_gpu_kind(const AVBufferRef *device);

/** In bytes; 0 if it is not known. */
uint64_t ff_quality_gpu_free_memory(const AVBufferRef *device);

#endif /* AVFILTER_QUALITY_DEVICES_H */
