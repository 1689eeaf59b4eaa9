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

/*
 * The sums of one scale, which start at scale * VIF_NB_SUMS. A pixel is flat if the reference
 * varies less than the noise, and otherwise detailed. One whose means are all 0 adds to no sum.
 */
#define VIF_SUM_NUMERATOR     0
#define VIF_SUM_DENOMINATOR   1 ///< without the 1 that every pixel adds
#define VIF_SUM_FLAT_VARIANCE 2
#define VIF_SUM_DETAILED      3
#define VIF_NB_SUMS           4
#define VIF_NB_RESULTS        (VIF_SCALES * VIF_NB_SUMS)

/**
 * Only the numerator depends on the gain limit, so one set of passes serves this many limits.
 * The sums of each lie VIF_NB_RESULTS after those of the one before.
 */
#define VIF_MAX_LIMITS 2

/*
 * A logarithm is in units of 2^-11 and depends on the leading 16 bits of its argument. The bits
 * of the argument as a float are nearly that, and a table corrects them. The logarithm rises at
 * most once in eight mantissas, so one entry serves all eight and the table fits any GPU's cache.
 */
#define VIF_LOG_ONE        2048
#define VIF_LOG_MANTISSAS  32768
#define VIF_LOG_TABLE_SIZE (VIF_LOG_MANTISSAS / 8)

/*
 * For tensor cores, matrices of 16 x 32 bytes follow that table. Each scale has four: the low and
 * the high bytes of its filter, and those of the filter that makes the next scale.
 */
#define VIF_FIRST_MATRIX (VIF_LOG_TABLE_SIZE / 2)
#define VIF_MATRIX_WORDS (16 * 32 / 4)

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
    VifGainLimit limits[VIF_MAX_LIMITS];
    int nb_limits;
    int depth; ///< of the frames' samples
    int scale;
};

/**
 * A pixel adds log(vif_received()) - log(noise) to the numerator and log(vif_sent()) to the
 * denominator. Terms that do not apply to the pixel cancel.
 */
Q_STRUCT(VifPixel)
{
    uint32_t variance; ///< of the reference, at least VIF_NOISE
    uint32_t signal;   ///< before the gain limit
    uint32_t noise;
    uint32_t flat_variance; ///< below 2^30 + 2^17
    uint32_t detailed;
};

/** The place of v's entry in the table, in bytes. */
Q_FUNCTION int vif_log_offset(uint32_t v)
{
    return Q_CAST(int, Q_FLOAT_BITS(Q_LEADING_FLOAT(v)) >> 10) & (2 * VIF_LOG_TABLE_SIZE - 2);
}

/** The logarithm of v / (2 * VIF_NOISE), given its entry in the table. */
Q_FUNCTION int vif_log(uint32_t v, uint32_t entry)
{
    return Q_CAST(int, (Q_FLOAT_BITS(Q_LEADING_FLOAT(v)) + entry * 256u) >> 12) -
           (127 + 18) * VIF_LOG_ONE;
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
    const float biased  = Q_ROUGH_FMA(Q_CAST(float, Q_CAST(int, rest >> 12)), reciprocal, 3072.0f);
    const uint32_t step = Q_FLOAT_BITS(biased) - 0x45400000u;
    const uint32_t excess = step * Q_CAST(uint32_t, a) - Q_CAST(uint32_t, rest);

    return estimate + Q_CAST(int, step + (excess >> 31));
}

/** Means are in units of 2^-24 of an 8-bit level; x is the reference and y the distorted picture. */
Q_FUNCTION VifPixel vif_pixel(uint32_t mean_x, uint32_t mean_y, uint32_t mean_xx, uint32_t mean_yy,
                              uint32_t mean_xy)
{
    const int raw_x      = vif_moment(mean_xx, mean_x, mean_x);
    const int variance_x = Q_MAX(raw_x, VIF_NOISE);
    const int variance_y = Q_MAX(vif_moment(mean_yy, mean_y, mean_y), 0);
    const int covariance = vif_moment(mean_xy, mean_x, mean_y);
    const int explained  = vif_explained_variance(covariance, variance_x);
    const int carries    = Q_MIN(Q_MIN(covariance, variance_y), raw_x - (VIF_NOISE - 1));
    const int flat_mask  = (raw_x - VIF_NOISE) >> 31;
    VifPixel pixel;

    pixel.variance      = Q_CAST(uint32_t, variance_x);
    pixel.signal        = Q_CAST(uint32_t, carries > 0 ? explained - 1 : 0);
    pixel.noise         = Q_CAST(uint32_t, Q_MAX(variance_y - explained, 0) + VIF_NOISE);
    pixel.flat_variance = Q_CAST(uint32_t, (variance_y & flat_mask));
    pixel.detailed      = Q_CAST(uint32_t, 1 + flat_mask);
    return pixel;
}

Q_FUNCTION uint32_t vif_sent(VifPixel pixel)
{
    return pixel.variance + VIF_NOISE;
}

/** Below 2^31, like the others. */
Q_FUNCTION uint32_t vif_received(VifPixel pixel, VifGainLimit limit)
{
    const uint32_t bound = Q_MIN(pixel.variance, limit.max_variance);
    const uint32_t most =
        bound * limit.whole + Q_CAST(uint32_t, (Q_CAST(uint64_t, bound) * limit.fraction) >> 32);

    return pixel.noise + Q_MIN(pixel.signal, most);
}

#endif /* AVFILTER_QUALITY_METRICS_VIF_MATH_H */
