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
 * Thumbnails on the CPU.
 */

#include "libavfilter/quality/metrics/thumbnail_math.h"

#include "pass.h"
#include "rows.h"

#define THUMBNAIL_TILE_WIDTH 2048
/** Less work than this is not worth waking another thread for. */
#define THUMBNAIL_TILE_SAMPLES (1 << 18)

typedef struct ThumbnailScratch {
    uint16_t row[THUMBNAIL_TILE_WIDTH];
    uint32_t columns[THUMBNAIL_TILE_WIDTH];
} ThumbnailScratch;

static void thumbnail_add_columns(ThumbnailScratch *s, const CpuPass *pass, CpuTile tile, int cell)
{
    const ThumbnailArgs *args = pass->args;
    const int bottom          = thumbnail_last(args->height, cell, QUALITY_THUMBNAIL_HEIGHT);

    memset(s->columns, 0, tile.width * sizeof(*s->columns));
    for (int y = thumbnail_first(args->height, cell, QUALITY_THUMBNAIL_HEIGHT); y <= bottom; y++) {
        const uint16_t weight = thumbnail_overlap(y, args->height, cell, QUALITY_THUMBNAIL_HEIGHT);

        read_row(s->row, &pass->in[0], tile.x, y * args->step + args->step / 2, tile.width);
        VECTORIZE
        for (int i = 0; i < tile.width; i++)
            s->columns[i] += (uint32_t)s->row[i] * weight;
    }
}

static void thumbnail_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    ThumbnailScratch *s = scratch;

    for (int row = tile.y; row < tile.y + tile.height; row++) {
        thumbnail_add_columns(s, pass, tile, row);
        for (int cell = 0; cell < QUALITY_THUMBNAIL_WIDTH; cell++) {
            const int first =
                FFMAX(thumbnail_first(pass->width, cell, QUALITY_THUMBNAIL_WIDTH), tile.x);
            const int last = FFMIN(thumbnail_last(pass->width, cell, QUALITY_THUMBNAIL_WIDTH),
                                   tile.x + tile.width - 1);
            int64_t sum    = 0;

            for (int x = first; x <= last; x++)
                sum += (int64_t)s->columns[x - tile.x] *
                       thumbnail_overlap(x, pass->width, cell, QUALITY_THUMBNAIL_WIDTH);
            sums[row * QUALITY_THUMBNAIL_WIDTH + cell] += sum;
        }
    }
}

static av_cold void thumbnail_bind(CpuPass *pass)
{
    const ThumbnailArgs *args = pass->args;

    pass->run          = thumbnail_tile;
    pass->scratch_size = sizeof(ThumbnailScratch);
    pass->tile_width   = THUMBNAIL_TILE_WIDTH;
    pass->tile_height =
        1 + QUALITY_THUMBNAIL_HEIGHT * THUMBNAIL_TILE_SAMPLES / (pass->width * args->height);
}
