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
 * PSNR on the CPU.
 */

#include "pass.h"
#include "rows.h"

#define PSNR_TILE_WIDTH  2048
#define PSNR_TILE_HEIGHT 64

typedef struct PsnrScratch {
    uint16_t rows[QUALITY_NB_INPUTS][PSNR_TILE_WIDTH];
} PsnrScratch;

static void psnr_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    PsnrScratch *s = scratch;

    for (int y = tile.y; y < tile.y + tile.height; y++) {
        /* The halves of the squares are added apart, to stay in 32 bits. */
        uint32_t high = 0, low = 0;

        for (int input = 0; input < QUALITY_NB_INPUTS; input++)
            read_row(s->rows[input], &pass->in[input], tile.x, y, tile.width);
        for (int i = 0; i < tile.width; i++) {
            const uint32_t difference = s->rows[0][i] - s->rows[1][i];

            high += difference * difference >> 16;
            low  += difference * difference & 0xffff;
        }
        sums[0] += ((int64_t)high << 16) + low;
    }
}

static av_cold void psnr_bind(CpuPass *pass)
{
    pass->run          = psnr_tile;
    pass->scratch_size = sizeof(PsnrScratch);
    pass->tile_width   = PSNR_TILE_WIDTH;
    pass->tile_height  = PSNR_TILE_HEIGHT;
}
