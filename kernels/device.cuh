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
 * device.h for CUDA: frames, scratch memory and tables are plain device memory.
 */

#ifndef AVFILTER_QUALITY_KERNELS_DEVICE_CUH
#define AVFILTER_QUALITY_KERNELS_DEVICE_CUH

#include "cuda_pass.h"

/* The tests' stand-in for the driver compiles the kernels as C, with intrinsics of its own. */
#if defined(__CUDA__) || defined(__CUDACC__)
#include "intrinsics.cuh"
#endif

/* Two wide groups fit a multiprocessor at 128 registers a thread, three others at 168. */
#ifndef RESIDENT_GROUPS
#define RESIDENT_GROUPS (GROUP_SIZE == QUALITY_WIDE_GROUP ? 2 : 3)
#endif

#define THREADS        GROUP_SIZE
#define SHARED_PADDING 4
#define PASS_PARAMETER const QualityCudaPass *pass,
#define PASS           pass,
#define args           (pass->kernel_args)

#define KERNEL                                                                                     \
    Q_FUNCTION void run_pass(const QualityCudaPass *pass);                                         \
    ENTRY(THREADS, RESIDENT_GROUPS) void KERNEL_NAME(const QualityCudaPass pass)                   \
    {                                                                                              \
        run_pass(&pass);                                                                           \
    }                                                                                              \
    Q_FUNCTION void run_pass(const QualityCudaPass *pass)

#define load_scratch(i)     load_u32(pass->scratch + (uint32_t)(i))
#define store_scratch(i, v) (pass->scratch[(uint32_t)(i)] = (v))
#define load_table(i)       load_u32(pass->tables + (i))
#define load_table16(i)     load_u16((const uint16_t *)pass->tables + (uint32_t)(i))
#define add_to_sum(i, v)    add_from_all_threads(pass->sums + args.first_sum + (i), v)

#ifdef SAMPLE_SIZE
#define load_sample(i, x, y) load_plane_sample(&pass->planes[i], x, y)

Q_FUNCTION uint32_t load_plane_sample(const QualityCudaPlane *plane, int x, int y)
{
#ifdef INTERLEAVED
    const int step = plane->step;
#else
    const int step = SAMPLE_SIZE;
#endif
    const uint8_t *address = plane->data + (int64_t)x * step + (int64_t)y * plane->pitch;

#if SAMPLE_SIZE == 1
    return load_u8(address);
#else
    const uint32_t v = (uint32_t)load_u16((const uint16_t *)address) >> plane->shift;

    return Q_MIN(v, plane->max);
#endif
}
#endif

#define stored_row(y) (pass->target + (int64_t)(y) * pass->target_pitch)
#if defined(STORED_SIZE) && STORED_SIZE == 1
#define store_sample(x, y, v) (stored_row(y)[x] = (uint8_t)(v))
#else
#define store_sample(x, y, v) (((uint16_t *)stored_row(y))[x] = (uint16_t)(v))
#endif

#endif /* AVFILTER_QUALITY_KERNELS_DEVICE_CUH */
