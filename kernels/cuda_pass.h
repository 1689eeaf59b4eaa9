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
 * The one parameter of every CUDA kernel. Its pointers are device addresses.
 */

#ifndef AVFILTER_QUALITY_KERNELS_CUDA_PASS_H
#define AVFILTER_QUALITY_KERNELS_CUDA_PASS_H

#include "libavfilter/quality/metrics/kernel_args.h"

typedef struct QualityCudaPlane {
    const uint8_t *data; ///< the first visible sample
    int pitch;           ///< in bytes
    int step;            ///< in bytes
    int shift;
    uint32_t max;
} QualityCudaPlane;

typedef struct QualityCudaPass {
    QualityGrid area;
    int stored_pitch;
    uint8_t *stored;
    QualityCudaPlane planes[2];
    const uint32_t *sources[QUALITY_PASS_BUFFERS];
    uint32_t *targets[QUALITY_PASS_BUFFERS];
    const uint32_t *table;
    int64_t *sums;
    /* The host knows only the size of a kernel's own arguments. */
    union {
        uint32_t words[QUALITY_ARGS_SIZE / 4];
#ifdef ARGS
        ARGS typed;
#endif
    } own;
} QualityCudaPass;

#endif /* AVFILTER_QUALITY_KERNELS_CUDA_PASS_H */
