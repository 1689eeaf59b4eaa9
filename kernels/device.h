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
 * What a kernel may use. Each kernel is one source that compiles as CUDA and as
 * GLSL; device.cuh and shaders/device.glsl supply the following.
 *
 * KERNEL { ... }                  the entry point
 * grid                            the pass's QualityGrid
 * args                            its own arguments, of the type ARGS
 * THREADS                         threads in the group, a constant: GROUP_SIZE in CUDA, and the
 *                                 pass's own count in Vulkan
 * THREAD, GROUP_X, GROUP_Y        indices, as int
 * SHARED type name[size];         memory of the group, declared at file scope
 * SHARED_PADDING                  words to add to a row of 32 n shared words, so that eight
 *                                 threads can read along eight such rows without bank conflicts
 * SHARED_IS_SCARCE                1 if using half as much of it is worth more barriers
 * sync_group()                    a barrier that also orders shared memory
 * shared_add(word, uint32_t v)    changes a shared uint32_t atomically; so do shared_min() and
 *                                 shared_or()
 * uint32_t load_sample(i, x, y)   a visible sample of image i, a literal: its value as
 *                                 QualityPlaneLayout defines it
 * load_block(i, x, y, columns, rows, int v[])
 *                                 the same for a block with even sides, row by row
 * store_sample(x, y, uint32_t v)  a sample of the stored image
 * uint32_t load_source(n, i)      word i of source n, a literal
 * store_target(n, i, uint32_t v)  word i of target n, a literal
 * uint32_t load_source16(n, i)    a 16-bit half of a word of a source; i counts halves
 * store_target16(n, i, v)         the same for a target
 * store_target_quad(n, i, Quad v) four words of a target; i is a multiple of 4
 * uint32_t load_table(i)          word i of the table
 * uint32_t load_table16(i)        a 16-bit half of one; i counts halves, the low one first
 * cache_table()                   starts a kernel that defines CACHED_BYTES, in all threads
 * uint32_t load_cached16(offset)  the same as load_table16(offset / 2), from that cache if any
 * Quad load_table_quad(i)         four words, the ints x, y, z and w; i is a multiple of 4
 * add_to_sum(i, int64_t v)        adds to sum i < QUALITY_PASS_SUMS; all threads of the group
 *                                 must call it together
 * atomic_add_to_sum(i, int64_t v) adds to any sum, from one thread
 * atomic_add_to_count(i, v)       the same but faster, for a sum that stays from 0 to 2^32 - 1
 *
 * CUDA has no global arguments, so a function that uses grid, args or one of these
 * loads, stores or sums is declared f(PASS_PARAMETER ...) and called f(PASS ...).
 *
 * Before including this file a kernel defines GROUP_SIZE; RESIDENT_GROUPS, how many
 * should fit the registers of a CUDA multiprocessor, up to Turing's 1024 threads in
 * all; and where they apply:
 *
 * ARGS                            the type of args, which must be declared by then
 * SAMPLE_SIZE                     the bytes that hold a sample; enables load_sample()
 * STORED_SIZE                     the same for store_sample()
 * INTERLEAVED                     it reads chroma too, whose step may be 2
 * CACHED_BYTES                    so many of the table's first bytes are read at random
 * MATRICES                        see below
 *
 * MATRICES is for tensor cores, and the only thing that depends on the size of a warp. Its
 * QUALITY_WARP threads call the last three together.
 *
 * zip_even(a, b, bits)            interleaves the even parts, of 8 or 16 bits, of two words;
 *                                 zip_odd() takes the odd ones
 * MATRIX_ROW, MATRIX_PLACE        the thread's index in its warp, divided by 4, and the remainder
 * load_matrix(Matrix m, i)        16 x 32 bytes, row by row, from word i of the table on
 * make_operands(Operand b[8], uint32_t upper[8], uint32_t lower[8], count)
 *                                 makes count matrices of 32 x 8 bytes. Each word holds four of
 *                                 column MATRIX_ROW: from row 4 * MATRIX_PLACE on, or 16 lower.
 * multiply_matrix(uint32_t sums[4], Matrix m, Operand b)
 *                                 adds the product. The sums are two of row MATRIX_ROW, from
 *                                 column 2 * MATRIX_PLACE on, and the two 8 rows lower.
 */

#ifndef AVFILTER_QUALITY_KERNELS_DEVICE_H
#define AVFILTER_QUALITY_KERNELS_DEVICE_H

#include "libavfilter/quality/metrics/kernel_args.h"

#define MATRIX_ROW   (THREAD % QUALITY_WARP / 4)
#define MATRIX_PLACE (THREAD % 4)

#if defined(VULKAN)
#define PASS_PARAMETER
#define PASS
#include "libavfilter/quality/shaders/device.glsl"
#else
#include "device.cuh"
#endif

#ifndef zip_even
#define EVEN_PARTS(bits)     ((bits) == 8 ? 0x00ff00ffu : 0x0000ffffu)
#define zip_even(a, b, bits) (((a) & EVEN_PARTS(bits)) | ((b) << (bits) & ~EVEN_PARTS(bits)))
#define zip_odd(a, b, bits)  (((a) >> (bits) & EVEN_PARTS(bits)) | ((b) & ~EVEN_PARTS(bits)))
#endif

/** The inputs' places in load_sample(), for a pass with QUALITY_BOTH_IMAGES(). */
#define DISTORTED 0
#define REFERENCE 1

#endif /* AVFILTER_QUALITY_KERNELS_DEVICE_H */
