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
 * Visual information fidelity: constants and per-pixel maths. Every result is
 * an exact integer, so all back ends produce the same sums.
 */

#ifndef AVFILTER_QUALITY_METRICS_VIF_MATH_H
#define AVFILTER_QUALITY_METRICS_VIF_MATH_H

#include "portable.h"

#define VIF_SCALES        4
#define VIF_RADIUS(scale) (8 >> (scale))
/** The noise variance, 2.0, in the unit of all variances: 2^-16 of a squared 8-bit level. */
#define VIF_NOISE 131072

/* The sums of one scale, which start at scale * VIF_NB_SUMS. */
#define VIF_SUM_NUMERATOR     0
#define VIF_SUM_DENOMINATOR   1
#define VIF_SUM_FLAT_VARIANCE 2
#define VIF_SUM_FLAT_COUNT    3
#define VIF_NB_SUMS           4

/*
 * A logarithm is in units of 2^-11 and depends on the leading 16 bits of its
 * argument, the mantissa. It rises at most once in eight mantissas, so one entry
 * can serve all eight and the table fits any GPU's first cache.
 */
#define VIF_LOG_ONE        2048
#define VIF_LOG_MANTISSAS  32768
#define VIF_LOG_TABLE_SIZE (VIF_LOG_MANTISSAS / 8)
#define VIF_LOG_TABLE_BASE (12 * VIF_LOG_ONE)
#define VIF_LOG_NOISE      (17 * VIF_LOG_ONE)

/** Each scale's filter, from the centre outward; it sums to 2^16. */
Q_TABLE uint32_t vif_taps[VIF_SCALES][9] = {
    { 7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489 },
    { 14692, 12590, 7925, 3663, 1244, 0, 0, 0, 0 },
    { 26386, 16004, 3571, 0, 0, 0, 0, 0, 0 },
    { 43728, 10904, 0, 0, 0, 0, 0, 0, 0 },
};

/** The square of the gain limit, in 32.32 fixed point. */
Q_STRUCT(VifGainLimit)
{
    uint32_t whole;
    uint32_t fraction;
    uint32_t max_variance; ///< from here on the limit cannot bind, and the product could overflow
};

Q_STRUCT(VifArgs)
{
    VifGainLimit limit;
    int depth; ///< of the frames' samples
    int scale;
};

/**
 * A pixel adds log(received) - log(noise) to the numerator and
 * log(sent) - VIF_LOG_NOISE to the denominator. Terms that do not apply to
 * the pixel cancel.
 */
Q_STRUCT(VifPixel)
{
    uint32_t sent;
    uint32_t received;
    uint32_t noise;
    uint32_t flat_variance; ///< below 2^30 + 2^17
    uint32_t flat_count;
};

/** The table index of a value of at least VIF_NOISE. */
Q_FUNCTION int vif_log_index(uint32_t v)
{
    return Q_CAST(int, v >> (Q_LOG2(v) - 15) >> 3) - VIF_LOG_TABLE_SIZE;
}

/** The logarithm of v, given the table entry at vif_log_index(v). */
Q_FUNCTION int vif_log(uint32_t v, int entry)
{
    const int cut = Q_LOG2(v) - 15;

    return ((entry + Q_CAST(int, v >> cut)) >> 3) + cut * VIF_LOG_ONE + VIF_LOG_TABLE_BASE;
}

Q_FUNCTION int vif_moment(uint32_t mean_of_product, uint32_t mean_a, uint32_t mean_b)
{
    const uint64_t product = Q_CAST(uint64_t, mean_a) * mean_b + 0x80000000u;

    return Q_CAST(int, mean_of_product - Q_CAST(uint32_t, product >> 32));
}

/**
 * The exact ceiling of c * c / a, for a >= VIF_NOISE and a result below
 * 1.9 * 2^30, which the Cauchy-Schwarz inequality ensures. A float estimate
 * is within 2^12 of it and a second one, of the remainder, within 0.6; the
 * sign of the last remainder then decides, however the floats were rounded.
 */
Q_FUNCTION int vif_explained_variance(int c, int a)
{
    const float reciprocal = Q_ROUGH_DIV(1.0f, Q_CAST(float, a));
    const int estimate     = Q_CAST(int, Q_CAST(float, c) * Q_CAST(float, c) * reciprocal);
    const int64_t rest     = Q_CAST(int64_t, c) * c + Q_CAST(int64_t, estimate) * -a;
    /* Adding 1.5 * 2^11 leaves a multiple of 2^-12 in the low bits of the float. */
    const float biased  = Q_CAST(float, Q_CAST(int, rest >> 12)) * reciprocal + 3072.0f;
    const uint32_t step = Q_FLOAT_BITS(biased) - 0x45400000u;
    const int last_rest = Q_CAST(int, Q_CAST(uint32_t, rest) - step * Q_CAST(uint32_t, a));

    return estimate + Q_CAST(int, step) + (last_rest > 0 ? 1 : 0);
}

/** Means are in units of 2^-24 of an 8-bit level; x is the reference and y the distorted picture. */
Q_FUNCTION VifPixel vif_pixel(uint32_t mean_x, uint32_t mean_y, uint32_t mean_xx, uint32_t mean_yy,
                              uint32_t mean_xy, VifGainLimit limit)
{
    const int raw_x      = vif_moment(mean_xx, mean_x, mean_x);
    const int raw_y      = vif_moment(mean_yy, mean_y, mean_y);
    const int covariance = vif_moment(mean_xy, mean_x, mean_y);
    const int variance_x = Q_MAX(raw_x, VIF_NOISE);
    const int explained  = vif_explained_variance(covariance, variance_x);
    const uint32_t bound = Q_MIN(Q_CAST(uint32_t, variance_x), limit.max_variance);
    const uint32_t most =
        bound * limit.whole + Q_CAST(uint32_t, (Q_CAST(uint64_t, bound) * limit.fraction) >> 32);
    const uint32_t signal = Q_MIN(Q_CAST(uint32_t, explained - 1), most);
    const int carries     = Q_MIN(Q_MIN(covariance, raw_y), raw_x - (VIF_NOISE - 1));
    VifPixel pixel;

    pixel.sent          = Q_CAST(uint32_t, raw_x < VIF_NOISE ? VIF_NOISE : raw_x + VIF_NOISE);
    pixel.noise         = Q_CAST(uint32_t, Q_MAX(raw_y - explained, 0) + VIF_NOISE);
    pixel.received      = pixel.noise + (carries > 0 ? signal : 0u);
    pixel.flat_variance = Q_CAST(uint32_t, raw_x < VIF_NOISE ? Q_MAX(raw_y, 0) : 0);
    pixel.flat_count    = raw_x < VIF_NOISE ? 1u : 0u;
    return pixel;
}

#endif /* AVFILTER_QUALITY_METRICS_VIF_MATH_H */
