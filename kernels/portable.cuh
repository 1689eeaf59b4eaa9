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
 * portable.h for CUDA, with nvcc or with clang and no CUDA headers.
 */

#ifndef AVFILTER_QUALITY_KERNELS_PORTABLE_CUH
#define AVFILTER_QUALITY_KERNELS_PORTABLE_CUH

#ifdef __NVCC__
#include <stdint.h>

#define Q_FUNCTION      static __device__ __forceinline__
#define Q_TABLE         static __device__ const
#define Q_MIN(a, b)     min(a, b)
#define Q_MAX(a, b)     max(a, b)
#define Q_FABS(v)       fabsf(v)
#define Q_FLOAT_BITS(v) __float_as_uint(v)
#define Q_BITS_FLOAT(v) __uint_as_float(v)
#define Q_POPCOUNT(v)   __popc(v)
#else
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;

#define Q_FUNCTION      static inline __attribute__((device, always_inline))
#define Q_TABLE         static constexpr
#define Q_MIN(a, b)     ((a) < (b) ? (a) : (b))
#define Q_MAX(a, b)     quality_max(a, b)
#define Q_FABS(v)       __builtin_fabsf(v)
#define Q_FLOAT_BITS(v) __builtin_bit_cast(uint32_t, v)
#define Q_BITS_FLOAT(v) __builtin_bit_cast(float, v)
#define Q_POPCOUNT(v)   __builtin_popcount(v)

Q_FUNCTION int quality_max(int a, int b)
{
    return a > b ? a : b;
}

Q_FUNCTION float quality_max(float a, float b)
{
    return __builtin_fmaxf(a, b);
}
#endif

#define Q_LOG2(v)            quality_log2(v)
#define Q_LEADING_FLOAT(v)   quality_truncated_float(v)
#define Q_ROUGH_DIV(a, b)    ((a) * quality_rough_reciprocal(b))
#define Q_ROUGH_FMA(a, b, c) quality_fma(a, b, c)

/* As assembly, since clang often turns these into whole 64-bit multiplications. */
#define Q_WIDE_MAD(a, b, c)          quality_wide_mad(a, b, c)
#define Q_UNSIGNED_WIDE_MAD(a, b, c) quality_unsigned_wide_mad(a, b, c)

Q_FUNCTION int64_t quality_wide_mad(int a, int b, int64_t c)
{
    asm("{ .reg .b32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.s32 l, %1, %2, l; madc.hi.s32 h, %1, %2, "
        "h; mov.b64 %0, {l, h}; }"
        : "+l"(c)
        : "r"(a), "r"(b));
    return c;
}

Q_FUNCTION uint64_t quality_unsigned_wide_mad(uint32_t a, uint32_t b, uint64_t c)
{
    asm("{ .reg .b32 l, h; mov.b64 {l, h}, %0; mad.lo.cc.u32 l, %1, %2, l; madc.hi.u32 h, %1, %2, "
        "h; mov.b64 %0, {l, h}; }"
        : "+l"(c)
        : "r"(a), "r"(b));
    return c;
}

Q_FUNCTION int quality_log2(uint32_t v)
{
    int bit;

    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(v));
    return bit;
}

Q_FUNCTION float quality_truncated_float(uint32_t v)
{
    float truncated;

    asm("cvt.rz.f32.u32 %0, %1;" : "=f"(truncated) : "r"(v));
    return truncated;
}

Q_FUNCTION float quality_fma(float a, float b, float c)
{
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
    return c;
}

Q_FUNCTION float quality_rough_reciprocal(float v)
{
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(v));
    return v;
}

#endif /* AVFILTER_QUALITY_KERNELS_PORTABLE_CUH */
