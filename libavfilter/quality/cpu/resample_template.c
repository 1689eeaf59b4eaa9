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
 * The resampler on the CPU. Its horizontal pass works on a transposed tile, where
 * the lanes of a vector are rows and so share their weights.
 */

#include "libavfilter/quality/metrics/resample.h"

#include "pass.h"
#include "rows.h"

#define RESAMPLE_TILE_WIDTH  256
#define RESAMPLE_TILE_HEIGHT 32
/** The source samples under some outputs; at worst chroma is reduced fourfold. */
#define RESAMPLE_SPAN(outputs) FFALIGN(4 * (outputs) + QUALITY_MAX_TAPS, MAX_LANES)

typedef struct ResampleScratch {
    int middle[RESAMPLE_SPAN(RESAMPLE_TILE_WIDTH)][RESAMPLE_TILE_HEIGHT];
    uint16_t results[RESAMPLE_TILE_WIDTH][RESAMPLE_TILE_HEIGHT];
    int sums[RESAMPLE_SPAN(RESAMPLE_TILE_WIDTH)];
    uint16_t source[RESAMPLE_SPAN(RESAMPLE_TILE_HEIGHT)][RESAMPLE_SPAN(RESAMPLE_TILE_WIDTH)];
} ResampleScratch;

static av_always_inline const QualityResampler *resampler_of(const CpuPass *pass)
{
    return pass->planned->stored->resampler;
}

static void resample_read(uint16_t *values, const CpuPass *pass, int x, int y, int count)
{
    const ResampleDeepening deepening = resampler_of(pass)->deepening;

    read_row(values, &pass->in[0], x, y, count);
    if (deepening.shift)
        for (int i = 0; i < count; i++)
            values[i] = resample_deepen(values[i], deepening);
}

/** Deepens a plane that keeps its samples' positions. */
static void deepen_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    for (int y = tile.y; y < tile.y + tile.height; y++)
        resample_read((uint16_t *)output_row(pass, 0, y) + tile.x, pass, tile.x, y, tile.width);
}

/** The number of source samples under count outputs. */
static int resample_span(const QualityAxis *axis, int first, int count)
{
    return axis->first[first + count - 1] + axis->taps - axis->first[first];
}

static void resample_vertical(ResampleScratch *s, const QualityAxis *axis, CpuTile tile, int count,
                              int depth)
{
    for (int row = 0; row < RESAMPLE_TILE_HEIGHT; row++) {
        /* Spare lanes repeat the last row. */
        const int y            = tile.y + FFMIN(row, tile.height - 1);
        const int32_t *weights = axis->weights + (ptrdiff_t)y * axis->taps;

        memset(s->sums, 0, count * sizeof(*s->sums));
        for (int k = 0; k < axis->taps; k++) {
            const uint16_t *source = s->source[axis->first[y] - axis->first[tile.y] + k];
            const int weight       = weights[k];

            VECTORIZE
            for (int i = 0; i < count; i++)
                s->sums[i] += weight * source[i];
        }
        for (int i = 0; i < count; i++)
            s->middle[i][row] = resample_round_vertical(s->sums[i], depth);
    }
}

static void resample_horizontal(ResampleScratch *s, const QualityAxis *axis, CpuTile tile,
                                int depth)
{
    for (int x = 0; x < tile.width; x++) {
        const int32_t *weights = axis->weights + (ptrdiff_t)(tile.x + x) * axis->taps;
        const int first        = axis->first[tile.x + x] - axis->first[tile.x];
        Lanes sums[RESAMPLE_TILE_HEIGHT / LANES] = { 0 };

        for (int k = 0; k < axis->taps; k++) {
            Q_UNROLL
            for (int row = 0; row < RESAMPLE_TILE_HEIGHT; row += LANES)
                sums[row / LANES] += load_lanes(&s->middle[first + k][row]) * (uint32_t)weights[k];
        }
        memcpy(s->sums, sums, sizeof(sums));
        VECTORIZE
        for (int row = 0; row < RESAMPLE_TILE_HEIGHT; row++)
            s->results[x][row] = resample_round_horizontal(s->sums[row], depth);
    }
}

static void resample_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const QualityAxis *vertical   = &resampler_of(pass)->vertical;
    const QualityAxis *horizontal = &resampler_of(pass)->horizontal;
    const int columns             = resample_span(horizontal, tile.x, tile.width);
    const int rows                = resample_span(vertical, tile.y, tile.height);
    const int depth               = pass->out[0].depth;
    ResampleScratch *s            = scratch;

    for (int row = 0; row < rows; row++)
        resample_read(s->source[row], pass, horizontal->first[tile.x],
                      vertical->first[tile.y] + row, columns);
    resample_vertical(s, vertical, tile, columns, depth);
    resample_horizontal(s, horizontal, tile, depth);

    for (int row = 0; row < tile.height; row++) {
        void *out = output_row(pass, 0, tile.y + row);

        if (depth > 8)
            for (int i = 0; i < tile.width; i++)
                ((uint16_t *)out)[tile.x + i] = s->results[i][row];
        else
            for (int i = 0; i < tile.width; i++)
                ((uint8_t *)out)[tile.x + i] = s->results[i][row];
    }
}

static av_cold int resample_copies(const QualityAxis *axis)
{
    return axis->taps == 1 && axis->first[axis->size - 1] == axis->size - 1;
}

static av_cold void resample_bind(CpuPass *pass)
{
    const QualityResampler *resampler = resampler_of(pass);
    const int only_deepens = resampler->deepening.shift && resample_copies(&resampler->vertical) &&
                             resample_copies(&resampler->horizontal);

    pass->run          = only_deepens ? deepen_tile : resample_tile;
    pass->scratch_size = sizeof(ResampleScratch);
    pass->tile_width   = only_deepens ? pass->width : RESAMPLE_TILE_WIDTH;
    pass->tile_height  = RESAMPLE_TILE_HEIGHT;
}
