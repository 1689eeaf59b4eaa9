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
 * Hands the built-in kernels to a GPU's driver. With a cold cache a driver is slow
 * to compile each, so it gets only those in use, side by side.
 */

#ifndef AVFILTER_QUALITY_GPU_KERNELS_H
#define AVFILTER_QUALITY_GPU_KERNELS_H

#include "libavfilter/avfilter.h"

/** PTX or SPIR-V as the build stores it, which may be compressed. */
typedef struct QualityKernelCode {
    const unsigned char *data;
    const unsigned int *size;
} QualityKernelCode;

typedef struct QualityLoader {
    const QualityKernelCode *codes;
    /** For each of the codes, the threads in a group; 0 if it is not to be loaded. */
    const int *threads;
    int nb_codes;
    /** Runs on any thread. PTX ends in a zero byte. */
    int (*load)(void *opaque, int kernel, int threads, const uint8_t *code, size_t size);
    void *opaque;
} QualityLoader;

int ff_quality_load_kernels(AVFilterContext *ctx, const QualityLoader *loader);

#endif /* AVFILTER_QUALITY_GPU_KERNELS_H */
