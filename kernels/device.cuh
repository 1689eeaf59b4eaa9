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

typedef struct Quad {
    alignas(16) int x;
    int y, z, w;
} Quad;

/* The tests' stand-in for the driver compiles the kernels as C, with intrinsics of its own. */
#if defined(__CUDA__) || defined(__CUDACC__)
#include "intrinsics.cuh"
#endif

#define THREADS          GROUP_SIZE
#define SHARED_PADDING   4
#define SHARED_IS_SCARCE 0
#define PASS_PARAMETER   const QualityCudaPass *pass,
#define PASS             pass,
#define grid             (pass->area)
#define args             (pass->own.typed)

#define KERNEL                                                                                     \
    Q_FUNCTION void run_pass(const QualityCudaPass *pass);                                         \
    ENTRY(THREADS, RESIDENT_GROUPS) void KERNEL_NAME(const QualityCudaPass pass)                   \
    {                                                                                              \
        run_pass(&pass);                                                                           \
    }                                                                                              \
    Q_FUNCTION void run_pass(const QualityCudaPass *pass)

#define load_source(n, i)     load_u32(pass->sources[n] + (uint32_t)(i))
#define store_target(n, i, v) (*writable(pass->targets[n] + (uint32_t)(i)) = (v))
#define load_source16(n, i)   load_u16((const uint16_t *)pass->sources[n] + (uint32_t)(i))
#define store_target16(n, i, v)                                                                    \
    (*writable((uint16_t *)pass->targets[n] + (uint32_t)(i)) = (uint16_t)(v))
#define store_target_quad(n, i, v) store_quad((Quad *)(pass->targets[n] + (uint32_t)(i)), v)
#define load_table(i)              load_u32(pass->table + (i))
#define load_table16(i)            load_u16((const uint16_t *)pass->table + (uint32_t)(i))
#define load_table_quad(i)         load_quad((const Quad *)(pass->table + (i)))
#define add_to_sum(i, v)           add_from_all_threads(pass->sums + (i), v)
#define atomic_add_to_count        atomic_add_to_sum
#define atomic_add_to_sum(i, v)    add_from_one_thread(pass->sums + (i), v)

#ifdef CACHED_BYTES
/* Shared memory serves scattered reads faster than the first cache. */
SHARED union {
    Quad quads[CACHED_BYTES / 16];
    uint16_t halves[CACHED_BYTES / 2];
} cached;

#define cache_table()                                                                              \
    Q_UNROLL                                                                                       \
    for (int i = 0; i < CACHED_BYTES / 16; i += THREADS)                                           \
        cached.quads[i + THREAD] = load_table_quad(4 * (i + THREAD));                              \
    sync_group()
#define load_cached16(offset)                                                                      \
    (*(const uint16_t *)__builtin_assume_aligned((const char *)cached.halves + (offset), 2))
#else
#define load_cached16(offset) load_u16((const char *)pass->table + (uint32_t)(offset))
#endif

#ifdef MATRICES
typedef struct Matrix {
    uint32_t words[4];
} Matrix;

typedef struct Operand {
    uint32_t upper, lower;
} Operand;

Q_FUNCTION void make_operands(Operand b[8], const uint32_t upper[8], const uint32_t lower[8],
                              int count)
{
    Q_UNROLL
    for (int n = 0; n < count; n++) {
        b[n].upper = upper[n];
        b[n].lower = lower[n];
    }
}

#define load_matrix(m, i)                                                                          \
    Q_UNROLL                                                                                       \
    for (int n = 0; n < 4; n++)                                                                    \
    (m).words[n] = load_table((i) + (MATRIX_ROW + n % 2 * 8) * 8 + MATRIX_PLACE + n / 2 * 4)
#define multiply_matrix(sums, m, b) multiply_in_warp(sums, (m).words, (b).upper, (b).lower)
#endif

#ifdef SAMPLE_SIZE
#ifdef INTERLEAVED
#define load_sample(i, x, y) load_at_step(&pass->planes[i], x, y, pass->planes[i].step)
#else
#define load_sample(i, x, y) load_at_step(&pass->planes[i], x, y, SAMPLE_SIZE)
#endif
#define load_block(i, x, y, columns, rows, v)                                                      \
    load_plane_block(&pass->planes[i], x, y, columns, rows, v)

Q_FUNCTION const uint8_t *sample_address(const QualityCudaPlane *plane, int x, int y, int step)
{
    return plane->data + (y * plane->pitch + x * step);
}

Q_FUNCTION uint32_t load_value(const QualityCudaPlane *plane, const uint8_t *address)
{
    const uint32_t v = SAMPLE_SIZE == 1 ? load_u8(address) : load_u16(address) >> plane->shift;

    return SAMPLE_SIZE == 1 ? v : Q_MIN(v, plane->max);
}

Q_FUNCTION uint32_t load_at_step(const QualityCudaPlane *plane, int x, int y, int step)
{
    return load_value(plane, sample_address(plane, x, y, step));
}

Q_FUNCTION void load_block_at_step(const QualityCudaPlane *plane, int x, int y, int step,
                                   int columns, int rows, int *block)
{
    const uint8_t *row = sample_address(plane, x, y, step);

    /* Or the compiler may hold the address of each row in registers around a loop. */
    hide_pointer(row);

    Q_UNROLL
    for (int j = 0; j < rows; j++, row += plane->pitch) {
        Q_UNROLL
        for (int i = 0; i < columns; i++)
            block[j * columns + i] = (int)load_value(plane, row + i * step);
    }
}

/** A constant step makes a row's offsets part of its load instructions. */
Q_FUNCTION void load_plane_block(const QualityCudaPlane *plane, int x, int y, int columns, int rows,
                                 int *block)
{
#ifdef INTERLEAVED
    if (plane->step != SAMPLE_SIZE) {
        load_block_at_step(plane, x, y, 2 * SAMPLE_SIZE, columns, rows, block);
        return;
    }
#endif
    load_block_at_step(plane, x, y, SAMPLE_SIZE, columns, rows, block);
}
#endif

#define stored_row(y) (pass->stored + (int64_t)(y) * pass->stored_pitch)
#if defined(STORED_SIZE) && STORED_SIZE == 1
#define store_sample(x, y, v) (*writable(stored_row(y) + (x)) = (uint8_t)(v))
#else
#define store_sample(x, y, v) (*writable((uint16_t *)stored_row(y) + (x)) = (uint16_t)(v))
#endif

#endif /* AVFILTER_QUALITY_KERNELS_DEVICE_CUH */
