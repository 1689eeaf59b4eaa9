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
 * kernels/intrinsics.cuh for kernels that are compiled as C and run by groups.c.
 */

#ifndef TESTS_CUDA_STAND_IN_INTRINSICS_H
#define TESTS_CUDA_STAND_IN_INTRINSICS_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENTRY(threads, groups)
#define SHARED  static
#define THREAD  running_thread
#define GROUP_X running_group_x
#define GROUP_Y running_group_y

#define load_u8(address)            (uint32_t)(*(const uint8_t *)checked(address, 1))
#define load_u16(address)           (uint32_t)(*(const uint16_t *)checked(address, 2))
#define load_u32(address)           (*(const uint32_t *)checked(address, 4))
#define load_quad(address)          (*(const Quad *)checked(address, 16))
#define store_quad(address, v)      (*writable(address) = (v))
#define writable(address)           ((__typeof__(address))checked(address, sizeof(*(address))))
#define add_from_one_thread(sum, v) (*writable(sum) += (v))
#define add_from_all_threads        add_from_one_thread

#define shared_add(word, v) ((word) += (v))
#define shared_min(word, v) ((word) = Q_MIN(word, v))
#define shared_or(word, v)  ((word) |= (v))

#define hide_pointer(p)

extern int running_thread, running_group_x, running_group_y;

void sync_group(void);

void multiply_in_warp(uint32_t sums[4], const uint32_t a[4], uint32_t upper, uint32_t lower);

/** Aborts unless the bytes are aligned, live device memory of the kernel's context. */
const void *checked(const void *address, size_t size);

#endif /* TESTS_CUDA_STAND_IN_INTRINSICS_H */
