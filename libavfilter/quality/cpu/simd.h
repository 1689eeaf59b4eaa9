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
 * that the compiler vectorises; some integer filters use the vector type.
 */

#ifndef AVFILTER_QUALITY_CPU_SIMD_H
#define AVFILTER_QUALITY_CPU_SIMD_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/macros.h"

/** The 32-bit lanes of the widest vector, to which rows are padded. */
#define MAX_LANES 16

#if !defined(__GNUC__)
#define LANES 1
#elif defined(__AVX512VNNI__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define HAS_FMA 1
#else
#define HAS_FMA 0
#endif

/*
 * These precede a loop in which no iteration reads what another writes. Left to itself, clang
 * narrows the vectors of a loop that has a 64-bit step. Several vectors at a time hide the
 * latency of a long chain of steps.
 */
#define VECTORIZE           VECTORIZE_BY(LANES, 1)
#define INTERLEAVE(vectors) VECTORIZE_BY(LANES, vectors)
#define VECTORIZE_WORDS     VECTORIZE_BY(2 * LANES, 1)

#if defined(__clang__)
/* The requests cannot be met under sanitizers. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define PRAGMA(text) _Pragma(AV_STRINGIFY(text))
#define VECTORIZE_BY(width, vectors)                                                               \
    PRAGMA(clang loop vectorize(assume_safety) vectorize_width(width) interleave_count(vectors)    \
               unroll(disable))
#elif defined(__GNUC__)
#define VECTORIZE_BY(width, vectors) _Pragma("GCC ivdep")
#else
#define VECTORIZE_BY(width, vectors)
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

/** Adds the dot product of each pair with a pair of weights, all signed. */
static av_always_inline Lanes add_dot(Lanes sum, Lanes pairs, uint32_t weights)
{
#if LANES == 16
    /* Given the intrinsic, clang splits this into two instructions, which is slower. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(pairs), "v"(fill_lanes(weights)));
    return sum;
#elif LANES == 8
    return sum + (Lanes)_mm256_madd_epi16((__m256i)pairs, (__m256i)fill_lanes(weights));
#elif LANES == 4 && defined(__SSE2__)
    return sum + (Lanes)_mm_madd_epi16((__m128i)pairs, (__m128i)fill_lanes(weights));
#else
    return sum + (Lanes)((SignedLanes)(pairs << 16) >> 16) * (uint32_t)(int16_t)weights +
           (Lanes)((SignedLanes)pairs >> 16) * (uint32_t)(int16_t)(weights >> 16);
#endif
}

/** Sixteen 16-bit values, whatever the width of a vector. */
#if defined(__GNUC__)
typedef uint16_t SixteenWords __attribute__((vector_size(32)));
#else
typedef uint16_t SixteenWords[16];
#endif

/** Adds sixteen bytes, times 1 or -1. */
static av_always_inline void add_bytes(SixteenWords *sums, const uint8_t *bytes, int sign)
{
#if defined(__GNUC__)
    uint8_t v __attribute__((vector_size(16)));

    memcpy(&v, bytes, sizeof(v));
    *sums += __builtin_convertvector(v, SixteenWords) * (uint16_t)sign;
#else
    for (int i = 0; i < 16; i++)
        (*sums)[i] += bytes[i] * sign;
#endif
}

/** Packs 64 bytes, each 0 or 255, into bits; the first is the lowest. */
static av_always_inline uint64_t flag_bits(const uint8_t *flags)
{
    uint64_t bits = 0;

#if LANES == 16
    bits = _mm512_movepi8_mask(_mm512_loadu_si512(flags));
#elif LANES == 8
    for (int i = 0; i < 64; i += 32)
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)load_lanes(flags + i)) << i;
#elif LANES == 4 && defined(__SSE2__)
    for (int i = 0; i < 64; i += 16)
        bits |= (uint64_t)_mm_movemask_epi8((__m128i)load_lanes(flags + i)) << i;
#else
    /* The product brings a bit of each of eight bytes into the top one. */
    for (int i = 0; i < 64; i += 8)
        bits |= ((AV_RL64(flags + i) & 0x0101010101010101) * 0x0102040810204080 >> 56) << i;
#endif
    return bits;
}

/** Rounds a count up so that a loop over it needs no scalar tail. */
static av_always_inline int whole_vectors(int count)
{
    return FFALIGN(count, MAX_LANES);
}

/** The same for a loop with VECTORIZE_WORDS. */
static av_always_inline int whole_word_vectors(int count)
{
    return FFALIGN(count, 2 * LANES);
}

#endif /* AVFILTER_QUALITY_CPU_SIMD_H */
