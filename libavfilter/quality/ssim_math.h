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
 * The variances come from a cancellation, and s jumps where one of them
 * reaches zero. All back ends therefore share every rounding up to that point:
 * the filters below, vertical pass first, on products rounded to float.
 */

#ifndef AVFILTER_QUALITY_SSIM_MATH_H
#define AVFILTER_QUALITY_SSIM_MATH_H

#include "portable.h"

#define SSIM_RADIUS       5
#define MS_SSIM_SCALES    5
#define MS_SSIM_LP_RADIUS 4

/*
 * The sums of one scale, which start at scale * MS_SSIM_NB_SUMS, add up the
 * members of SsimLoss times SSIM_SUM_ONE. MS-SSIM needs the luminance at its
 * last scale only; SSIM needs only the product, at scale 0.
 */
#define SSIM_SUM_CONTRAST  0
#define SSIM_SUM_STRUCTURE 1
#define SSIM_SUM_LUMINANCE 2
#define SSIM_SUM_PRODUCT   3
#define MS_SSIM_NB_SUMS    4
#define SSIM_SUM_ONE       1073741824.0f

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

/** One minus each term: small numbers, which float sums keep far better than the terms. */
Q_STRUCT(SsimLoss)
{
    float contrast;
    float structure;
    float luminance;
    float product;
};

/** The factor that brings samples to the 8-bit range. */
Q_FUNCTION float ssim_sample_scale(int depth)
{
    return Q_BITS_FLOAT(Q_CAST(uint32_t, 127 + 8 - depth) << 23);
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
    const float variances      = variance_x + variance_y;
    const float root           = Q_ROUGH_SQRT(variance_x * variance_y);
    /* Equal pictures must lose exactly nothing, however rough the root. */
    const float deviations = variance_x == variance_y ? variance_x : root;
    const float least      = deviations > 0.0f ? raw_xy : 0.0f;
    const float covariance = Q_MAX(raw_xy, least);
    const float mean_gap   = mean_x - mean_y;
    float shape;
    SsimLoss loss;

    loss.contrast  = Q_ROUGH_DIV(variances - 2.0f * deviations, variances + SSIM_C2);
    loss.structure = Q_ROUGH_DIV(deviations - covariance, deviations + SSIM_C3);
    loss.luminance = Q_ROUGH_DIV(mean_gap * mean_gap, mean_x * mean_x + mean_y * mean_y + SSIM_C1);
    shape          = loss.contrast + loss.structure - loss.contrast * loss.structure;
    loss.product   = shape + loss.luminance - shape * loss.luminance;
    return loss;
}

/** The size of a side after SSIM's reduction by boxes of factor samples. */
Q_FUNCTION int ssim_reduced_size(int size, int factor)
{
    return factor > 1 ? size / factor + (size & 1) : size;
}

/**
 * The first sample, before quality_mirror_repeat_edge(), of box i. A reduced
 * sample is the integer sum of its box, as a float, times ff_quality_ssim_box_scale().
 */
Q_FUNCTION int ssim_box_start(int i, int factor)
{
    return i * factor - factor / 2;
}

#endif /* AVFILTER_QUALITY_SSIM_MATH_H */
