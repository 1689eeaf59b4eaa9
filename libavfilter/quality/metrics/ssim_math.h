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
 * SSIM and MS-SSIM: constants and per-position maths.
 *
 * The variances come from a cancellation, s jumps where one of them reaches
 * zero, and MS-SSIM's powers are steep near zero. No tolerance survives that,
 * so all back ends share every rounding: the filters below, vertical pass
 * first, on products rounded to float, and then ssim_loss().
 */

#ifndef AVFILTER_QUALITY_METRICS_SSIM_MATH_H
#define AVFILTER_QUALITY_METRICS_SSIM_MATH_H

#include "portable.h"

#define SSIM_RADIUS       5
#define MS_SSIM_SCALES    5
#define MS_SSIM_LP_RADIUS 4

/*
 * The sums of one scale, which start at scale * MS_SSIM_NB_SUMS, add up the
 * members of SsimLoss. MS-SSIM needs the luminance at its last scale only;
 * SSIM needs only the product, at scale 0.
 */
#define SSIM_SUM_CONTRAST  0
#define SSIM_SUM_STRUCTURE 1
#define SSIM_SUM_LUMINANCE 2
#define SSIM_SUM_PRODUCT   3
#define MS_SSIM_NB_SUMS    4
#define SSIM_SUM_ONE       67108864.0f

#define SSIM_C1 6.50249958f
#define SSIM_C2 58.5224953f
#define SSIM_C3 (0.5f * SSIM_C2)

/** From the centre outward. The gain of 1.000002 is part of the metric. */
Q_TABLE float ssim_window[SSIM_RADIUS + 1] = {
    0.266012f, 0.213006f, 0.109361f, 0.036001f, 0.007599f, 0.001028f,
};

#define SSIM_TAP(weight, v, i, k) ((weight) * ((v)[(i) - (k)] + (v)[(i) + (k)]))
#define SSIM_WINDOW_TAP(v, i, k)  SSIM_TAP(ssim_window[k], v, i, k)

/** The window around v[i]. */
#define SSIM_WINDOW(v, i)                                                                          \
    (SSIM_WINDOW_TAP(v, i, 5) + SSIM_WINDOW_TAP(v, i, 4) + SSIM_WINDOW_TAP(v, i, 3) +              \
     SSIM_WINDOW_TAP(v, i, 2) + SSIM_WINDOW_TAP(v, i, 1) + ssim_window[0] * (v)[i])

/** The 9/7 wavelet's low-pass around v[i]; its even outputs are the next scale. */
#define MS_SSIM_LOW_PASS(v, i)                                                                     \
    (SSIM_TAP(0.026727f, v, i, 4) + SSIM_TAP(-0.016828f, v, i, 3) +                                \
     SSIM_TAP(-0.078201f, v, i, 2) + SSIM_TAP(0.266846f, v, i, 1) + 0.602914f * (v)[i])

/**
 * How many losses an int can add up. The window's bias hides the variance of a faint dither on
 * white, but not its covariance with a strong pattern, so a loss can exceed 2. It stays below 4.
 */
#define SSIM_LOSSES_PER_INT 8

/* What a pass of the window is for. */
#define SSIM_FINER_SCALE 0 ///< of MS-SSIM; it also makes the next
#define SSIM_LAST_SCALE  1
#define SSIM_ONLY_SCALE  2 ///< plain SSIM

Q_STRUCT(SsimArgs)
{
    int kind;
    int depth; ///< of the frames' samples
};

Q_STRUCT(SsimBoxArgs)
{
    int factor;  ///< the side of a box
    float scale; ///< from the sum of a box to a sample in the 8-bit range
    int source_width, source_height;
};

/** Whether a kind of pass adds to a sum. */
#define SSIM_NEEDS(kind, sum)                                                                      \
    ((kind) == SSIM_ONLY_SCALE ? (sum) == SSIM_SUM_PRODUCT                                         \
                               : (sum) != SSIM_SUM_PRODUCT &&                                      \
                                     ((sum) != SSIM_SUM_LUMINANCE || (kind) == SSIM_LAST_SCALE))

/** One minus each term, times SSIM_SUM_ONE. */
Q_STRUCT(SsimLoss)
{
    int contrast;
    int structure;
    int luminance;
    int product;
};

/** The factor that brings samples to the 8-bit range. */
Q_FUNCTION float ssim_sample_scale(int depth)
{
    return Q_BITS_FLOAT(Q_CAST(uint32_t, 127 + 8 - depth) << 23);
}

/*
 * Devices round their own roots and quotients differently, so these take two
 * Newton steps from a guess made of v's bits. Each step's constant centres its
 * error, and its scale is left to the last factor.
 */

/** Within 6e-7 of the square root; that error cancels between contrast and structure. */
Q_FUNCTION float ssim_root(float v)
{
    const float guess           = Q_BITS_FLOAT(0x5f200000u - (Q_FLOAT_BITS(v) >> 1));
    const Q_EXACT float inverse = guess * (2.38925171f - v * guess * guess);
    const Q_EXACT float rough   = v * inverse;
    const Q_EXACT float root    = rough * (6.05395031f - rough * inverse) * 0.174418986f;

    return root;
}

/** Within 2e-7 of SSIM_SUM_ONE / v. */
Q_FUNCTION float ssim_reciprocal(float v)
{
    const float guess           = Q_BITS_FLOAT(0x7eb50000u - Q_FLOAT_BITS(v));
    const Q_EXACT float rough   = guess * (1.43552017f - v * guess);
    const Q_EXACT float inverse = rough * (1.03024399f - v * rough) * (3.76859799f * SSIM_SUM_ONE);

    return inverse;
}

/** The loss of the product of two terms. */
Q_FUNCTION float ssim_combine(float a, float b)
{
    const Q_EXACT float loss = a + b - a * b * (1.0f / SSIM_SUM_ONE);

    return loss;
}

/** Takes the windowed means of the two pictures and of their products. */
Q_FUNCTION SsimLoss ssim_loss(float mean_x, float mean_y, float mean_xx, float mean_yy,
                              float mean_xy)
{
    const Q_EXACT float raw_x  = mean_xx - mean_x * mean_x;
    const Q_EXACT float raw_y  = mean_yy - mean_y * mean_y;
    const Q_EXACT float raw_xy = mean_xy - mean_x * mean_y;
    const float variance_x     = Q_MAX(raw_x, 0.0f);
    const float variance_y     = Q_MAX(raw_y, 0.0f);
    const float root           = ssim_root(variance_x * variance_y);
    /* Equal pictures must lose exactly nothing. */
    const float deviations = variance_x == variance_y ? variance_x : root;
    const float least      = deviations > 0.0f ? raw_xy : 0.0f;
    const float covariance = Q_MAX(raw_xy, least);

    const Q_EXACT float variance       = 0.5f * (variance_x + variance_y);
    const Q_EXACT float contrast_base  = variance + SSIM_C3;
    const Q_EXACT float structure_base = deviations + SSIM_C3;
    const Q_EXACT float luminance_base = mean_x * mean_x + mean_y * mean_y + SSIM_C1;
    const float reciprocal             = ssim_reciprocal(contrast_base * structure_base);

    const Q_EXACT float contrast  = (variance - deviations) * structure_base * reciprocal;
    const Q_EXACT float structure = (deviations - covariance) * contrast_base * reciprocal;
    /* The term, not its loss, since black against white leaves only 1e-4 of it. */
    const Q_EXACT float likeness =
        (2.0f * mean_x * mean_y + SSIM_C1) * ssim_reciprocal(luminance_base);
    const float luminance = mean_x == mean_y ? SSIM_SUM_ONE : likeness;
    SsimLoss loss;

    loss.contrast  = Q_CAST(int, contrast);
    loss.structure = Q_CAST(int, structure);
    loss.luminance = Q_CAST(int, SSIM_SUM_ONE) - Q_CAST(int, luminance);
    loss.product =
        Q_CAST(int, ssim_combine(ssim_combine(contrast, structure), SSIM_SUM_ONE - luminance));
    return loss;
}

/** The size of a side after SSIM's reduction by boxes of factor samples. */
Q_FUNCTION int ssim_reduced_size(int size, int factor)
{
    return factor > 1 ? size / factor + (size & 1) : size;
}

/**
 * The first sample, before quality_mirror_repeat_edge(), of box i. A reduced
 * sample is the integer sum of its box, as a float, times SsimBoxArgs.scale.
 */
Q_FUNCTION int ssim_box_start(int i, int factor)
{
    return i * factor - factor / 2;
}

#endif /* AVFILTER_QUALITY_METRICS_SSIM_MATH_H */
