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
 * SpEED's means of one chroma plane on the CPU.
 */

#include "libavfilter/quality/metrics/speed_math.h"

#include "pass.h"
#include "rows.h"

/* In means. */
#define SPEED_TILE_WIDTH  64
#define SPEED_TILE_HEIGHT 8

typedef struct SpeedScratch {
    uint16_t rows[2][QUALITY_MAX_SIZE];
    /** The vertical pass. A mean's columns start at a multiple of SPEED_STEP. */
    float columns[SPEED_TILE_WIDTH * SPEED_STEP];
} SpeedScratch;

static void speed_filter_down(SpeedScratch *s, const CpuPlane *plane, CpuTile tile, int y,
                              float scale)
{
    const int count = tile.width * SPEED_STEP;

    for (int k = 0; k < SPEED_TAPS; k++) {
        read_mirrored(s->rows[0], plane, tile.x * SPEED_STEP - SPEED_RADIUS, speed_position(y, k),
                      count, MIRROR_SKIP_EDGE);
        VECTORIZE
        for (int i = 0; i < count; i++)
            s->columns[i] = speed_add_tap(s->columns[i], k, speed_value(s->rows[0][i], scale));
    }
}

static void speed_resize_down(SpeedScratch *s, const CpuPlane *plane, CpuTile tile, const float *xs,
                              const float *ys, float scale)
{
    const int first = (int)xs[tile.x ? 0 : SPEED_RADIUS];
    const int count = (int)xs[tile.width * SPEED_TAPS - 1] + 2 - first;

    for (int k = 0; k < SPEED_TAPS; k++) {
        for (int row = 0; row < 2; row++)
            read_row(s->rows[row] + first, plane, first, (int)ys[k] + row, count);
        for (int i = 0; i < tile.width * SPEED_TAPS; i++) {
            const uint16_t *upper = &s->rows[0][(int)xs[i]], *lower = &s->rows[1][(int)xs[i]];
            float *column = &s->columns[i / SPEED_TAPS * SPEED_STEP + i % SPEED_TAPS];

            *column = speed_add_tap(*column, k,
                                    speed_interpolate(xs[i], ys[k], speed_value(upper[0], scale),
                                                      speed_value(upper[1], scale),
                                                      speed_value(lower[0], scale),
                                                      speed_value(lower[1], scale)));
        }
    }
}

static void speed_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const SpeedArgs *args = pass->args;
    const float *table    = pass->table;
    SpeedScratch *s       = scratch;

    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        for (int y = tile.y; y < tile.y + tile.height; y++) {
            float *means = (float *)pass->targets[0] + args->first_word +
                           (input * pass->height + y) * pass->width + tile.x;

            if (args->resized)
                speed_resize_down(s, &pass->in[input], tile, table + tile.x * SPEED_TAPS,
                                  table + (pass->width + y) * SPEED_TAPS, args->sample_scale);
            else
                speed_filter_down(s, &pass->in[input], tile, y, args->sample_scale);
            for (int i = 0; i < tile.width; i++)
                for (int k = 0; k < SPEED_TAPS; k++)
                    means[i] = speed_add_tap(means[i], k, s->columns[i * SPEED_STEP + k]);
        }
    }
}

static av_cold void speed_bind(CpuPass *pass)
{
    pass->run          = speed_tile;
    pass->scratch_size = sizeof(SpeedScratch);
    pass->tile_width   = SPEED_TILE_WIDTH;
    pass->tile_height  = SPEED_TILE_HEIGHT;
}
