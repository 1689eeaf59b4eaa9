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
 * kernels/device.h for Vulkan: planes are images of unsigned integers, and the
 * rest are storage buffers.
 */

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef MATRICES
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#endif

#include "libavfilter/quality/vulkan/shader_args.h"

layout(local_size_x_id = QUALITY_VK_CONSTANT_THREADS) in;

layout(push_constant) uniform Arguments
{
    QualityVkPass pushed;
#ifdef ARGS
    ARGS args;
#endif
};

layout(binding = QUALITY_VK_BINDING_SOURCE) restrict readonly buffer Source
{
    uint at[];
}
sources[QUALITY_PASS_BUFFERS];

layout(binding = QUALITY_VK_BINDING_TARGET) restrict writeonly buffer Target
{
    uint at[];
}
targets[QUALITY_PASS_BUFFERS];

/* The same buffers as halves and quads. A kernel takes each buffer in only one way. */
layout(binding = QUALITY_VK_BINDING_SOURCE) restrict readonly buffer SourceHalves
{
    uint16_t at[];
}
source_halves[QUALITY_PASS_BUFFERS];

layout(binding = QUALITY_VK_BINDING_TARGET) restrict writeonly buffer TargetHalves
{
    uint16_t at[];
}
target_halves[QUALITY_PASS_BUFFERS];

layout(binding = QUALITY_VK_BINDING_TARGET) restrict writeonly buffer TargetQuads
{
    ivec4 at[];
}
target_quads[QUALITY_PASS_BUFFERS];

/* By address, since a driver may check every read of a bound buffer against its size. */
layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer TableWords
{
    uint at[];
};

layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer TableHalves
{
    uint16_t at[];
};

layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer TableQuads
{
    ivec4 at[];
};

/* See QUALITY_VK_STALE_VIEW. Low and high words, since 64-bit atomics are optional. */
layout(binding = QUALITY_VK_BINDING_SUMS) restrict buffer Sums
{
    uvec2 frame_sums[];
};

#define KERNEL         void run_kernel()
#define grid           pushed.area
#define THREADS        int(gl_WorkGroupSize.x)
#define THREAD         int(gl_LocalInvocationID.x)
#define GROUP_X        int(gl_WorkGroupID.x)
#define GROUP_Y        int(gl_WorkGroupID.y)
#define Quad           ivec4
#define SHARED         shared
#define SHARED_PADDING 1
#define sync_group()   barrier()
#define shared_add     atomicAdd
#define shared_min     atomicMin
#define shared_or      atomicOr

/* NVIDIA's driver gives all the groups on a multiprocessor about as much as one may have. */
#define SHARED_IS_SCARCE 1

#define load_source(n, i)          sources[n].at[i]
#define store_target(n, i, v)      (targets[n].at[i] = (v))
#define load_source16(n, i)        uint(source_halves[n].at[i])
#define store_target16(n, i, v)    (target_halves[n].at[i] = uint16_t(v))
#define store_target_quad(n, i, v) (target_quads[n].at[(i) >> 2] = (v))
#define load_table(i)              TableWords(pushed.table).at[i]
#define load_table_quad(i)         TableQuads(pushed.table).at[(i) >> 2]
#define load_table16(i)            uint(TableHalves(pushed.table).at[i])

#define cache_table()
#define load_cached16(offset) load_table16((offset) >> 1)

#ifdef MATRICES
#define Matrix  coopmat<uint8_t, gl_ScopeSubgroup, 16, 32, gl_MatrixUseA>
#define Operand coopmat<uint8_t, gl_ScopeSubgroup, 32, 8, gl_MatrixUseB>

/*
 * Matrices of bytes come through shared memory, since the compiler would set their elements one
 * by one. Each warp has eight slots of eight lines of eight words, padded against bank conflicts.
 */
#define LINE_PITCH 12
#define SLOT(n)    ((THREAD / QUALITY_WARP * 8 + (n)) * 8 * LINE_PITCH)

shared uint slots[QUALITY_GROUP / QUALITY_WARP * 64 * LINE_PITCH];

void fill_slot(int n, uint left, uint right)
{
    slots[SLOT(n) + MATRIX_ROW * LINE_PITCH + MATRIX_PLACE]     = left;
    slots[SLOT(n) + MATRIX_ROW * LINE_PITCH + MATRIX_PLACE + 4] = right;
}

void load_matrix(out Matrix m, int i)
{
    const int word = i + MATRIX_ROW * 8 + MATRIX_PLACE;

    subgroupBarrier();
    fill_slot(0, load_table(word), load_table(word + 4));
    fill_slot(1, load_table(word + 64), load_table(word + 68));
    subgroupBarrier();
    coopMatLoad(m, slots, SLOT(0), LINE_PITCH, gl_CooperativeMatrixLayoutRowMajor);
}

void make_operands(out Operand b[8], uint upper[8], uint lower[8], int count)
{
    subgroupBarrier();
    Q_UNROLL
    for (int n = 0; n < 8; n++)
        if (n < count)
            fill_slot(n, upper[n], lower[n]);
    subgroupBarrier();
    Q_UNROLL
    for (int n = 0; n < 8; n++)
        if (n < count)
            coopMatLoad(b[n], slots, SLOT(n), LINE_PITCH, gl_CooperativeMatrixLayoutColumnMajor);
}

/* Which thread holds which sum is up to the driver; this is NVIDIA's order. */
void multiply_matrix(inout uint sums[4], Matrix m, Operand b)
{
    coopmat<uint, gl_ScopeSubgroup, 16, 8, gl_MatrixUseAccumulator> product;

    Q_UNROLL
    for (int i = 0; i < 4; i++)
        product[i] = sums[i];
    product = coopMatMulAdd(m, b, product);
    Q_UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] = product[i];
}
#endif

#ifdef SAMPLE_SIZE
/* A view's swizzle brings the wanted component of interleaved chroma to r. */
layout(binding = QUALITY_VK_BINDING_PLANES) uniform utexture2D planes[2];
layout(binding = QUALITY_VK_BINDING_SAMPLER) uniform sampler nearest;

#define position(i, x, y) ivec2(pushed.images[i].left + (x), pushed.images[i].top + (y))

#if SAMPLE_SIZE == 1
#define value_of(i, stored) (stored)
#else
#define value_of(i, stored) min((stored) >> pushed.images[i].shift, pushed.images[i].max_value)
#endif

#define load_sample(i, x, y) value_of(i, texelFetch(planes[i], position(i, x, y), 0).r)

/* A gather at the corner between four samples returns them counterclockwise from the lower left. */
#define load_block(i, left_x, top_y, columns, rows, v)                                             \
    Q_UNROLL                                                                                       \
    for (int n = 0; n < (columns) * (rows) / 4; n++) {                                             \
        const ivec2 at  = ivec2(n % ((columns) / 2), n / ((columns) / 2)) * 2;                     \
        const int first = at.y * (columns) + at.x;                                                 \
        const vec2 corner =                                                                        \
            vec2(position(i, left_x, top_y) + at + 1) / vec2(textureSize(planes[i], 0));           \
        const ivec4 four =                                                                         \
            ivec4(value_of(i, textureGather(usampler2D(planes[i], nearest), corner)));             \
                                                                                                   \
        v[first]                 = four.w;                                                         \
        v[first + 1]             = four.z;                                                         \
        v[first + (columns)]     = four.x;                                                         \
        v[first + (columns) + 1] = four.y;                                                         \
    }
#endif

#ifdef STORED_SIZE
#if STORED_SIZE == 1
layout(binding = QUALITY_VK_BINDING_RESAMPLED, r8ui) restrict writeonly uniform uimage2D resampled;
#else
layout(binding = QUALITY_VK_BINDING_RESAMPLED, r16ui) restrict writeonly uniform uimage2D resampled;
#endif

#define store_sample(x, y, v) imageStore(resampled, ivec2(x, y), uvec4(v))
#endif

/* Whoever makes the low word wrap adds the carry, so the total is right in any order. */
#define ATOMIC_ADD_WORDS(sum, words)                                                               \
    do {                                                                                           \
        const uint before = atomicAdd(sum.x, words.x);                                             \
        const uint high   = words.y + (before + words.x < before ? 1u : 0u);                       \
                                                                                                   \
        if (high != 0u)                                                                            \
            atomicAdd(sum.y, high);                                                                \
    } while (false)

shared uvec2 group_sums[QUALITY_PASS_SUMS];

/* In parts of 24 bits, which the largest subgroup, of 128, can add in 32. */
uvec2 subgroup_sum(uint64_t v)
{
    const uvec3 parts = subgroupAdd(uvec3(uint(v), uint(v >> 24), uint(v >> 48)) & 0xffffffu);

    return unpackUint2x32(parts.x + (uint64_t(parts.y) << 24) + (uint64_t(parts.z) << 48));
}

void add_to_sum(int i, int64_t v)
{
    const uvec2 words = subgroup_sum(uint64_t(v));

    if (subgroupElect())
        ATOMIC_ADD_WORDS(group_sums[i], words);
}

void atomic_add_to_sum(int i, int64_t v)
{
    const uvec2 words = unpackUint2x32(uint64_t(v));

    ATOMIC_ADD_WORDS(frame_sums[pushed.first_sum + i], words);
}

#define atomic_add_to_count(i, v) atomicAdd(frame_sums[pushed.first_sum + (i)].x, v)

#ifdef SAMPLE_SIZE
/* Alpha is one in every real view. */
bool is_stale(uvec4 texel, uint mark)
{
    return texel.g + 2u * texel.b != mark || texel.a != 1u;
}
#endif

/* A view that has arrived stays, so one look before the group's first load covers all its loads. */
void check_views()
{
#ifdef SAMPLE_SIZE
    const uvec4 first  = texelFetch(planes[0], ivec2(0), 0);
    const uvec4 second = texelFetch(planes[1], ivec2(0), 0);

    if (is_stale(first, pushed.images[0].mark) || is_stale(second, pushed.images[1].mark))
        atomicOr(frame_sums[QUALITY_VK_STALE_VIEW].x, 1u);
#endif
}

KERNEL;

/* Each atomic on the frame's sums is a long wait, so a group makes them all at once. */
void main()
{
    if (THREAD < QUALITY_PASS_SUMS)
        group_sums[THREAD] = uvec2(0);
    if (THREAD == 0)
        check_views();
    barrier();
    run_kernel();
    barrier();
    if (THREAD < QUALITY_PASS_SUMS && group_sums[THREAD] != uvec2(0))
        ATOMIC_ADD_WORDS(frame_sums[pushed.first_sum + THREAD], group_sums[THREAD]);
}
