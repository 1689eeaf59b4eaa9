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
 * PSNR-HVS on the CPU. Each lane of a vector works on a block of its own, so the
 * last index of most arrays is the block.
 */

#include "libavfilter/quality/metrics/psnr_hvs_math.h"

#include "pass.h"
#include "rows.h"

/* In blocks. */
#define HVS_BATCH       (2 * LANES)
#define HVS_TILE_WIDTH  (4 * MAX_LANES)
#define HVS_TILE_HEIGHT 16

typedef uint16_t HvsRow[HVS_TILE_WIDTH * 8];

typedef struct HvsBatch {
    uint32_t halves[16][HVS_BATCH][2];
    int values[8][8][HVS_BATCH]; ///< samples, then coefficients
    int64_t squares[HVS_BATCH];
    int quadrants[4][HVS_BATCH];
    float energy[HVS_BATCH];
    float mask[HVS_BATCH];
} HvsBatch;

typedef struct HvsScratch {
    HvsBatch batches[QUALITY_NB_INPUTS];
    float error[HVS_BATCH];
    HvsRow rows[QUALITY_NB_INPUTS][8];
    float weights[PSNR_HVS_NB_WEIGHTS];
} HvsScratch;

/** Spreads a batch of blocks over the lanes, by way of half rows, which take few shuffles. */
static av_always_inline void hvs_spread(HvsBatch *batch, HvsRow *rows, int first)
{
    for (int half = 0; half < 16; half++) {
        const uint16_t *samples = &rows[half / 2][first + half % 2 * 4];

        for (int b = 0; b < HVS_BATCH; b++)
            memcpy(batch->halves[half][b], samples + b * PSNR_HVS_STEP,
                   sizeof(batch->halves[half][b]));
    }
    for (int half = 0; half < 16; half++) {
        int (*values)[HVS_BATCH] = &batch->values[half / 2][half % 2 * 4];

        VECTORIZE
        for (int b = 0; b < HVS_BATCH; b++) {
            Q_UNROLL
            for (int k = 0; k < 2; k++) {
                values[2 * k][b]     = (int)FIRST(batch->halves[half][b][k]);
                values[2 * k + 1][b] = (int)SECOND(batch->halves[half][b][k]);
            }
        }
    }
}

static av_always_inline void hvs_transform_column(HvsBatch *batch, int column, int wide)
{
    INTERLEAVE(2)
    for (int b = 0; b < HVS_BATCH; b++) {
        uint32_t squares = 0;
        int z[8];

        Q_UNROLL
        for (int k = 0; k < 8; k++) {
            z[k] = batch->values[k][column][b];
            if (wide)
                batch->squares[b] += (uint32_t)z[k] * (uint32_t)z[k];
            else
                squares += z[k] * z[k];
        }
        batch->squares[b]                   += squares;
        batch->quadrants[column / 4][b]     += z[0] + z[1] + z[2] + z[3];
        batch->quadrants[2 + column / 4][b] += z[4] + z[5] + z[6] + z[7];

        psnr_hvs_dct(z, wide);
        Q_UNROLL
        for (int k = 0; k < 8; k++)
            batch->values[k][column][b] = z[k];
    }
}

static av_always_inline void hvs_transform_row(HvsBatch *batch, int row, const float *weights,
                                               int wide)
{
    INTERLEAVE(2)
    for (int b = 0; b < HVS_BATCH; b++) {
        float energy = 0.0f;
        int z[8];

        Q_UNROLL
        for (int k = 0; k < 8; k++)
            z[k] = batch->values[row][k][b];
        psnr_hvs_dct(z, wide);
        Q_UNROLL
        for (int k = 0; k < 8; k++) {
            batch->values[row][k][b] = z[k];
            energy += psnr_hvs_energy((float)z[k], weights[PSNR_HVS_MASKING + 8 * row + k]);
        }
        batch->energy[b] += energy;
    }
}

static av_always_inline void hvs_transform(HvsBatch *batch, const float *weights, int wide)
{
    memset(batch->squares, 0, sizeof(batch->squares));
    memset(batch->quadrants, 0, sizeof(batch->quadrants));
    memset(batch->energy, 0, sizeof(batch->energy));
    for (int column = 0; column < 8; column++)
        hvs_transform_column(batch, column, wide);
    for (int row = 0; row < 8; row++)
        hvs_transform_row(batch, row, weights, wide);

    INTERLEAVE(2)
    for (int b = 0; b < HVS_BATCH; b++) {
        const int quadrants[4] = { batch->quadrants[0][b], batch->quadrants[1][b],
                                   batch->quadrants[2][b], batch->quadrants[3][b] };

        batch->mask[b] = psnr_hvs_mask(batch->energy[b], batch->squares[b], quadrants);
    }
}

static void hvs_compare(HvsScratch *s, const float *weights)
{
    const HvsBatch *x = &s->batches[QUALITY_REFERENCE], *y = &s->batches[QUALITY_DISTORTED];

    memset(s->error, 0, sizeof(s->error));
    for (int row = 0; row < 8; row++) {
        VECTORIZE
        for (int b = 0; b < HVS_BATCH; b++) {
            const float mask = FFMAX(x->mask[b], y->mask[b]);
            float error      = 0.0f;

            Q_UNROLL
            for (int k = 0; k < 8; k++)
                error += psnr_hvs_error((float)(x->values[row][k][b] - y->values[row][k][b]), mask,
                                        weights[PSNR_HVS_THRESHOLD + 8 * row + k],
                                        weights[PSNR_HVS_SENSITIVITY + 8 * row + k]);
            s->error[b] += error;
        }
    }
}

static void hvs_batch(const CpuPass *pass, HvsScratch *s, int first, int count, int64_t *sums)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        HvsBatch *batch = &s->batches[input];

        hvs_spread(batch, s->rows[input], first * PSNR_HVS_STEP);
        if (pass->in[input].depth > PSNR_HVS_NARROW_DEPTH)
            hvs_transform(batch, s->weights, 1);
        else
            hvs_transform(batch, s->weights, 0);
    }
    hvs_compare(s, s->weights);

    for (int b = 0; b < count; b++) {
        sums[PSNR_HVS_SUM_HIGH] += psnr_hvs_error_high(s->error[b]);
        sums[PSNR_HVS_SUM_LOW]  += psnr_hvs_error_low(s->error[b]);
    }
}

static void hvs_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    HvsScratch *s = scratch;

    memcpy(s->weights, pass->table, sizeof(s->weights));
    /* Spare lanes must not overflow either. */
    if (tile.width % HVS_BATCH)
        memset(s->rows, 0, sizeof(s->rows));

    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int input = 0; input < QUALITY_NB_INPUTS; input++)
            for (int row = 0; row < 8; row++)
                read_row(s->rows[input][row], &pass->in[input], tile.x * PSNR_HVS_STEP,
                         y * PSNR_HVS_STEP + row, tile.width * PSNR_HVS_STEP + 1);
        for (int first = 0; first < tile.width; first += HVS_BATCH)
            hvs_batch(pass, s, first, FFMIN(HVS_BATCH, tile.width - first), sums);
    }
}

static av_cold void psnr_hvs_bind(CpuPass *pass)
{
    pass->run          = hvs_tile;
    pass->scratch_size = sizeof(HvsScratch);
    pass->tile_width   = HVS_TILE_WIDTH;
    pass->tile_height  = HVS_TILE_HEIGHT;
}
