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

#ifndef AVFILTER_QUALITY_CPU_VIF_LOG_H
#define AVFILTER_QUALITY_CPU_VIF_LOG_H

#include "libavutil/attributes.h"
#include "libavutil/intfloat.h"

#include "libavfilter/quality/metrics/vif_math.h"

static av_always_inline float vif_multiply_add(float a, float b, float c, int fused)
{
    return fused ? fmaf(a, b, c) : (float)(a * b) + c;
}

/**
 * vif_log() without its table, whose look-ups cost more than this once it is vectorised.
 *
 * This is the series of log(m / pivot) in (m - pivot) / (m + pivot). The constants are tuned to
 * give every entry of the table, fused or not, when each operation is rounded to float.
 */
static av_always_inline int vif_computed_log(uint32_t v, int fused)
{
    const float pivot    = 1.41469181f;
    const int pivot_log  = 1025;
    const uint32_t bits  = av_float2int(Q_LEADING_FLOAT(v));
    const float mantissa = av_int2float((bits & 0x7fff00) | 0x3f800000);
    const float ratio    = (float)(mantissa - pivot) / (float)(mantissa + pivot);
    const float square   = ratio * ratio;
    const float inner    = vif_multiply_add(square, 1223.3f, 1969.197f, fused);
    const float outer    = vif_multiply_add(square, inner, 5909.281f, fused);
    /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits of the float. */
    const uint32_t rounded =
        av_float2int(vif_multiply_add(ratio, outer, 12582912.0f, fused)) - 0x4b400000;

    return (int)(rounded + ((bits >> 23) - (127 + 18)) * VIF_LOG_ONE + pivot_log);
}

#endif /* AVFILTER_QUALITY_CPU_VIF_LOG_H */
