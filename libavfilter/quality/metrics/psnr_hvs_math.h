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
 * PSNR-HVS: the transform and the per-block maths.
 *
 * A block's float sums (energy and error) run along each row of coefficients,
 * left to right, and then over the eight row totals, top to bottom. With that
 * order a block's error has the same bits on every back end.
 */

#ifndef AVFILTER_QUALITY_METRICS_PSNR_HVS_MATH_H
#define AVFILTER_QUALITY_METRICS_PSNR_HVS_MATH_H

#include "portable.h"

/** Blocks are 8x8 and share a row or column with their neighbours. */
#define PSNR_HVS_STEP         7
#define PSNR_HVS_BLOCKS(size) (((size) - 1) / PSNR_HVS_STEP)
/** Deeper samples need 64-bit lifting products and sums of squares. */
#define PSNR_HVS_NARROW_DEPTH 12

/* The sums of one plane, which start at plane * PSNR_HVS_NB_SUMS. */
#define PSNR_HVS_SUM_HIGH  0
#define PSNR_HVS_SUM_LOW   1
#define PSNR_HVS_NB_SUMS   2
#define PSNR_HVS_HIGH_UNIT 65536.0f
#define PSNR_HVS_LOW_ONE   16777216.0f

/* A plane's weights are three tables of 64 floats; the last two are zero at DC. */
#define PSNR_HVS_SENSITIVITY 0
#define PSNR_HVS_MASKING     64
#define PSNR_HVS_THRESHOLD   128
#define PSNR_HVS_NB_WEIGHTS  192

Q_FUNCTION int psnr_hvs_lift(int v, int factor, int bits, int wide)
{
    return wide != 0 ? Q_CAST(int, Q_ROUND_SHIFT(Q_CAST(int64_t, v) * factor, bits))
                     : Q_ROUND_SHIFT(v * factor, bits);
}

/** The 8-point integer DCT, in place. A block's columns go first, then its rows. */
Q_FUNCTION void psnr_hvs_dct(Q_INOUT int z[8], int wide)
{
    const int alpha = z[0] - z[7];
    const int beta  = z[1] + z[6];
    const int gamma = z[2] - z[5];
    const int delta = z[3] + z[4];
    const int eta   = z[0] - alpha / 2 + delta / 2;
    const int theta = beta / 2 + gamma / 2 - z[2];
    int rho         = gamma;
    int tau         = z[6] - beta / 2;

    rho += psnr_hvs_lift(tau, 19195, 15, wide);
    tau += psnr_hvs_lift(rho, 11585, 14, wide);
    rho -= psnr_hvs_lift(tau, 7489, 13, wide);

    z[7] = tau / 2 - delta / 2 + z[4];
    z[3] = alpha / 2 - rho;
    z[1] = alpha - z[3];
    z[5] = tau - z[7];
    z[0] = eta;
    z[4] = theta - beta;
    z[6] = eta - delta;
    z[2] = theta;

    z[0] -= psnr_hvs_lift(z[4], 13573, 15, wide);
    z[4] += psnr_hvs_lift(z[0], 11585, 14, wide);
    z[0] -= psnr_hvs_lift(z[4], 13573, 15, wide);

    z[6] -= psnr_hvs_lift(z[2], 21895, 15, wide);
    z[2] += psnr_hvs_lift(z[6], 15137, 14, wide);
    z[6] -= psnr_hvs_lift(z[2], 21895, 15, wide);

    z[7] += psnr_hvs_lift(z[1], 3227, 15, wide);
    z[1] -= psnr_hvs_lift(z[7], 6393, 15, wide);
    z[7] += psnr_hvs_lift(z[1], 3227, 15, wide);

    z[5] += psnr_hvs_lift(z[3], 2485, 13, wide);
    z[3] -= psnr_hvs_lift(z[5], 18205, 15, wide);
    z[5] += psnr_hvs_lift(z[3], 2485, 13, wide);
}

Q_FUNCTION float psnr_hvs_energy(float coefficient, float masking)
{
    const Q_EXACT float energy = coefficient * coefficient * masking;

    return energy;
}

/** 1 / sqrt(v) by Newton's method, which, unlike the devices' own roots, rounds alike everywhere. */
Q_FUNCTION float psnr_hvs_inverse_root(float v)
{
    Q_EXACT float root = Q_BITS_FLOAT(0x5f375a86u - (Q_FLOAT_BITS(v) >> 1));

    Q_UNROLL
    for (int i = 0; i < 3; i++)
        root += root * (0.5f - 0.5f * (v * root * root));
    return root;
}

/** A block's mask, from its energy, its samples' sum of squares and the sums of its quadrants. */
Q_FUNCTION float psnr_hvs_mask(float energy, int64_t squares, const int quadrants[4])
{
    const int total = quadrants[0] + quadrants[1] + quadrants[2] + quadrants[3];
    int64_t within  = 16 * squares;
    Q_EXACT float masked, mask;

    Q_UNROLL
    for (int i = 0; i < 4; i++)
        within -= Q_CAST(int64_t, quadrants[i]) * quadrants[i];

    masked = energy * Q_CAST(float, within) * (4.2f / 1024.0f);
    mask   = masked * Q_CAST(float, 64 * squares - Q_CAST(int64_t, total) * total);
    mask   = masked * psnr_hvs_inverse_root(mask);
    return mask;
}

/** What a difference of two coefficients adds to the block's error, under the larger mask. */
Q_FUNCTION float psnr_hvs_error(float difference, float mask, float threshold, float sensitivity)
{
    const Q_EXACT float excess  = Q_FABS(difference) - mask * threshold;
    const Q_EXACT float visible = Q_MAX(excess, 0.0f) * sensitivity;
    const Q_EXACT float error   = visible * visible;

    return error;
}

/* A block's error in two fixed-point parts, since one 64-bit sum cannot hold its range. */

Q_FUNCTION int psnr_hvs_error_high(float error)
{
    return Q_CAST(int, error * (1.0f / PSNR_HVS_HIGH_UNIT));
}

Q_FUNCTION int64_t psnr_hvs_error_low(float error)
{
    const float high        = Q_CAST(float, psnr_hvs_error_high(error));
    const Q_EXACT float low = (error - high * PSNR_HVS_HIGH_UNIT) * PSNR_HVS_LOW_ONE;

    return Q_CAST(int64_t, low);
}

#endif /* AVFILTER_QUALITY_METRICS_PSNR_HVS_MATH_H */
