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
 * All that the CPU code knows about instruction sets. Most of it is plain loops
 * that the compiler vectorises; only VIF's filters need the vector type.
 */

#ifndef AVFILTER_QUALITY_CPU_SIMD_H
#define AVFILTER_QUALITY_CPU_SIMD_H

#include <stdint.h>
#include <string.h>

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/macros.h"

/** The 32-bit lanes of the widest vector, to which rows are padded. */
#define MAX_LANES 16

#if !defined(__GNUC__)
#define LANES 1
#elif defined(__AVX512BW__)
#include <immintrin.h>
#define LANES            16
#define NATIVE_DOT(a, b) _mm512_madd_epi16((__m512i)(a), (__m512i)(b))
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES            8
#define NATIVE_DOT(a, b) _mm256_madd_epi16((__m256i)(a), (__m256i)(b))
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES            4
#define NATIVE_DOT(a, b) _mm_madd_epi16((__m128i)(a), (__m128i)(b))
#else
#define LANES 4
#endif

/** Precedes a loop in which no iteration reads what another writes. */
#if defined(__clang__)
#define INDEPENDENT                                                                                \
    _Pragma("clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)")
#elif defined(__GNUC__)
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define INDEPENDENT
#endif

#if defined(__GNUC__)
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
typedef uint32_t Lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t SignedLanes __attribute__((vector_size(4 * LANES)));
#else
#define PREFETCH(address)
typedef uint32_t Lanes;
typedef int32_t SignedLanes;
#endif

/* A lane may hold a pair of 16-bit values, the first and second in the order of memory. */
#define FIRST_SHIFT         (HAVE_BIGENDIAN ? 16 : 0)
#define SECOND_SHIFT        (16 - FIRST_SHIFT)
#define FIRST(pair)         ((pair) >> FIRST_SHIFT & 0xffff)
#define SECOND(pair)        ((pair) >> SECOND_SHIFT & 0xffff)
#define PAIR(first, second) ((first) << FIRST_SHIFT | (second) << SECOND_SHIFT)

static av_always_inline Lanes load_lanes(const void *source)
{
    Lanes v;

    memcpy(&v, source, sizeof(v));
    return v;
}

static av_always_inline void store_lanes(void *destination, Lanes v)
{
    memcpy(destination, &v, sizeof(v));
}

static av_always_inline Lanes fill_lanes(uint32_t v)
{
    return (Lanes){ 0 } + v;
}

/** The dot product of each pair with a pair of weights, all signed. */
static av_always_inline Lanes dot_pairs(Lanes pairs, uint32_t weights)
{
#ifdef NATIVE_DOT
    return (Lanes)NATIVE_DOT(pairs, fill_lanes(weights));
#else
    return (Lanes)(((SignedLanes)(pairs << 16) >> 16) * (int16_t)weights +
                   ((SignedLanes)pairs >> 16) * (int16_t)(weights >> 16));
#endif
}

/** Rounds a count up so that a loop over it needs no scalar tail. */
static av_always_inline int whole_vectors(int count)
{
    return FFALIGN(count, MAX_LANES);
}

#endif /* AVFILTER_QUALITY_CPU_SIMD_H */
