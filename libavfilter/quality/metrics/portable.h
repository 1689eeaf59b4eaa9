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
 * The few constructs that C, CUDA and GLSL spell differently, so that the
 * maths headers and the GPU kernels are written once.
 *
 * Floating-point code must be compiled without contraction. Vulkan does not
 * promise that fma() is fused, so separately rounded operations are the only
 * ones that every device can reproduce.
 */

#ifndef AVFILTER_QUALITY_METRICS_PORTABLE_H
#define AVFILTER_QUALITY_METRICS_PORTABLE_H

#if defined(VULKAN)

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#define uint32_t uint

#define Q_FUNCTION
#define Q_TABLE              const
#define Q_STRUCT(name)       struct name
#define Q_INOUT              inout
#define Q_EXACT              precise
#define Q_UNROLL             [[unroll]]
#define Q_CAST(type, v)      type(v)
#define Q_MIN(a, b)          min(a, b)
#define Q_MAX(a, b)          max(a, b)
#define Q_FABS(v)            abs(v)
#define Q_FLOAT_BITS(v)      floatBitsToUint(v)
#define Q_BITS_FLOAT(v)      uintBitsToFloat(v)
#define Q_LOG2(v)            findMSB(v)
#define Q_POPCOUNT(v)        bitCount(v)
#define Q_ROUGH_DIV(a, b)    ((a) / (b))
#define Q_ROUGH_FMA(a, b, c) fma(a, b, c)

#else /* C and CUDA */

#define Q_STRUCT(name)                                                                             \
    typedef struct name name;                                                                      \
    struct name
/** Marks an array parameter that the function changes. */
#define Q_INOUT
/** Marks a float variable whose expression must be evaluated as written. */
#define Q_EXACT
#define Q_CAST(type, v) ((type)(v))

#if defined(__clang__) || defined(__NVCC__)
#define Q_UNROLL _Pragma("unroll")
#elif defined(__GNUC__)
#define Q_UNROLL _Pragma("GCC unroll 64")
#else
#define Q_UNROLL
#endif

#if defined(__CUDA__) || defined(__CUDACC__)
#include "libavfilter/quality/kernels/portable.cuh"
#else

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "libavutil/attributes.h"
#include "libavutil/common.h"
#include "libavutil/intfloat.h"

#define Q_FUNCTION           static av_always_inline
#define Q_TABLE              static const
#define Q_MIN(a, b)          FFMIN(a, b)
#define Q_MAX(a, b)          FFMAX(a, b)
#define Q_FABS(v)            fabsf(v)
#define Q_FLOAT_BITS(v)      av_float2int(v)
#define Q_BITS_FLOAT(v)      av_int2float(v)
#define Q_LOG2(v)            av_log2(v)
#define Q_POPCOUNT(v)        av_popcount(v)
/* Rough results may be a few units in the last place off, differently on each device. */
#define Q_ROUGH_DIV(a, b)    ((a) / (b))
#define Q_ROUGH_FMA(a, b, c) ((a) * (b) + (c))

#endif
#endif

#ifndef Q_LEADING_FLOAT
/** A float with the leading 16 bits of a uint32_t below 2^31. A zero after them stops any carry. */
#define Q_LEADING_FLOAT(v) Q_CAST(float, Q_CAST(int, (v) & ~((v) >> 16)))
#endif

#ifndef Q_WIDE_MAD
/** a * b + c, for 32-bit factors and a 64-bit sum. */
#define Q_WIDE_MAD(a, b, c)          (Q_CAST(int64_t, a) * (b) + (c))
#define Q_UNSIGNED_WIDE_MAD(a, b, c) (Q_CAST(uint64_t, a) * (b) + (c))
#endif

/** v / 2^bits, rounded half up; bits is at least 1. */
#define Q_ROUND_SHIFT(v, bits) (((v) + (1 << ((bits) - 1))) >> (bits))

/** Reflects an index into 0..size-1 without repeating the edge sample. */
Q_FUNCTION int quality_mirror_skip_edge(int i, int size)
{
    i = Q_MAX(i, -i);
    return Q_MAX(Q_MIN(i, 2 * size - 2 - i), 0);
}

/** Reflects an index into 0..size-1, repeating the edge sample. */
Q_FUNCTION int quality_mirror_repeat_edge(int i, int size)
{
    i = Q_MAX(i, -1 - i);
    return Q_MAX(Q_MIN(i, 2 * size - 1 - i), 0);
}

#endif /* AVFILTER_QUALITY_METRICS_PORTABLE_H */
