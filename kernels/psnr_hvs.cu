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
 * PSNR-HVS of a plane. A thread keeps a whole block in its registers, so the
 * transform needs no transposition and the threads never meet.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#ifdef VARIANT_wide
#define WIDE    1
#define Squares int64_t
#else
#define WIDE    0
#define Squares int
#endif

#define INTERLEAVED
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 3

#include "libavfilter/quality/kernels/device.h"
#include "libavfilter/quality/metrics/psnr_hvs_math.h"

/** The tables are symmetric, so two coefficients share each load. */
Q_FUNCTION float weight(PASS_PARAMETER int table, int u, int v)
{
    return Q_BITS_FLOAT(load_table(table + Q_MIN(u, v) * 8 + Q_MAX(u, v)));
}

/** Replaces each difference by the block's coefficient minus it, and returns the block's mask. */
Q_FUNCTION float transform(PASS_PARAMETER Q_INOUT int block[64], Q_INOUT float differences[64])
{
    int quadrants[4]     = { 0, 0, 0, 0 };
    Squares squares      = 0;
    Q_EXACT float energy = 0.0f;
    int z[8];

    Q_UNROLL
    for (int j = 0; j < 8; j++) {
        Q_UNROLL
        for (int i = 0; i < 8; i++) {
            z[i]                          = block[i * 8 + j];
            quadrants[i / 4 * 2 + j / 4] += z[i];
            squares                      += Q_CAST(Squares, z[i]) * z[i];
        }
        psnr_hvs_dct(z, WIDE);
        Q_UNROLL
        for (int u = 0; u < 8; u++)
            block[u * 8 + j] = z[u];
    }

    Q_UNROLL
    for (int u = 0; u < 8; u++) {
        Q_EXACT float row = 0.0f;

        Q_UNROLL
        for (int j = 0; j < 8; j++)
            z[j] = block[u * 8 + j];
        psnr_hvs_dct(z, WIDE);
        Q_UNROLL
        for (int v = 0; v < 8; v++) {
            const float coefficient = Q_CAST(float, z[v]);

            row += psnr_hvs_energy(coefficient, weight(PASS PSNR_HVS_MASKING, u, v));
            differences[u * 8 + v] = coefficient - differences[u * 8 + v];
        }
        energy += row;
    }
    return psnr_hvs_mask(energy, Q_CAST(int64_t, squares), quadrants);
}

Q_FUNCTION float block_error(PASS_PARAMETER int x, int y)
{
    Q_EXACT float error = 0.0f;
    float differences[64];
    float mask, reference_mask;
    int block[64];

    Q_UNROLL
    for (int i = 0; i < 64; i++)
        differences[i] = 0.0f;

    load_block(REFERENCE, x, y, 8, 8, block);
    reference_mask = transform(PASS block, differences);
    load_block(DISTORTED, x, y, 8, 8, block);
    mask = transform(PASS block, differences);
    mask = Q_MAX(mask, reference_mask);

    Q_UNROLL
    for (int u = 0; u < 8; u++) {
        Q_EXACT float row = 0.0f;

        Q_UNROLL
        for (int v = 0; v < 8; v++)
            row +=
                psnr_hvs_error(differences[u * 8 + v], mask, weight(PASS PSNR_HVS_THRESHOLD, u, v),
                               weight(PASS PSNR_HVS_SENSITIVITY, u, v));
        error += row;
    }
    return error;
}

KERNEL
{
    const int columns = grid.width;
    const int index   = GROUP_X * THREADS + THREAD;
    const int row     = index / columns;
    float error       = 0.0f;

    if (row < grid.height)
        error = block_error(PASS(index - row * columns) * PSNR_HVS_STEP, row * PSNR_HVS_STEP);
    add_to_sum(PSNR_HVS_SUM_HIGH, Q_CAST(int64_t, psnr_hvs_error_high(error)));
    add_to_sum(PSNR_HVS_SUM_LOW, psnr_hvs_error_low(error));
}
