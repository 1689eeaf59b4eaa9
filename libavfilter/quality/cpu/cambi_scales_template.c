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
 * The pixels of CAMBI's scales on the CPU.
 */

#include "libavfilter/quality/metrics/cambi_math.h"

#include "pass.h"
#include "rows.h"

#define CAMBI_MASK_TILE_WIDTH  496
#define CAMBI_MASK_TILE_HEIGHT 64
/* Even, and enough for the box of flat pixels, their neighbours and undithering. */
#define CAMBI_MASK_MARGIN 6
#define CAMBI_BOX         (2 * CAMBI_MASK_RADIUS + 1)

#define CAMBI_SCALES_TILE_WIDTH  256
#define CAMBI_SCALES_TILE_HEIGHT 64

/** Room for the margins of either pass, and for whole vectors from any place in them. */
#define CAMBI_PITCH (CAMBI_MASK_TILE_WIDTH + 5 * MAX_LANES)
#define CAMBI_ROWS  (CAMBI_MARGIN_BEFORE(1) + CAMBI_SCALES_TILE_HEIGHT + CAMBI_MARGIN_AFTER(1))

/** Pixels of a scale around a tile; the first is at (x, y), which may lie outside the scale. */
typedef struct CambiPatch {
    uint16_t rows[CAMBI_ROWS][CAMBI_PITCH];
    int x, y;
} CambiPatch;

typedef struct CambiMaskScratch {
    uint16_t samples[2][CAMBI_PITCH];
    uint16_t levels[CAMBI_BOX][CAMBI_PITCH];
    uint16_t flat[CAMBI_BOX][CAMBI_PITCH];
    uint16_t flat_sums[CAMBI_PITCH]; ///< of each column of the box
    uint16_t row[CAMBI_PITCH];
    uint16_t image_row[QUALITY_MAX_SIZE];
    CambiPatch patch;
} CambiMaskScratch;

typedef struct CambiScalesScratch {
    uint16_t row[CAMBI_PITCH];
    CambiPatch patches[2];
} CambiScalesScratch;

static av_always_inline void cambi_keep_even(uint16_t *restrict out, const uint16_t *restrict in,
                                             int count)
{
    VECTORIZE_WORDS
    for (ptrdiff_t i = 0; i < count; i++)
        out[i] = in[2 * i];
}

/** Repeats the scale's first and last column, which the mode filter then leaves as they are. */
static av_always_inline void cambi_repeat_edges(CambiPatch *patch, CambiScale scale, int y)
{
    uint16_t *row = patch->rows[y - patch->y];
    const int end = scale.width - patch->x;

    if (patch->x < 0)
        row[-patch->x - 1] = row[-patch->x];
    if (end < CAMBI_PITCH)
        row[end] = row[end - 1];
}

/** Applies the mode filter to at least count pixels from (x, y) on. */
static av_noinline void cambi_filter_row(uint16_t *restrict out, const CambiPatch *patch,
                                         CambiScale scale, int x, int y, int count)
{
    const uint16_t *row = &patch->rows[y - patch->y][x - patch->x];
    const uint16_t *above, *below;

    if (y == 0 || y == scale.height - 1) {
        memcpy(out, row, count * sizeof(*out));
        return;
    }
    above = &patch->rows[y - 1 - patch->y][x - patch->x];
    below = &patch->rows[y + 1 - patch->y][x - patch->x];
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++)
        out[i] = cambi_mode(row[i], cambi_row_mode(above[i - 1], above[i], above[i + 1]),
                            cambi_row_mode(row[i - 1], row[i], row[i + 1]),
                            cambi_row_mode(below[i - 1], below[i], below[i + 1]));
}

static av_always_inline void cambi_to_ten_bits(uint16_t *values, int count, int depth)
{
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++)
        values[i] = cambi_ten_bits(values[i], depth);
}

/** Reads 10-bit samples of the working picture, repeating its last row and column. */
static void cambi_read_samples(const CpuPass *pass, CambiMaskScratch *s, uint16_t *samples, int x,
                               int y, int count)
{
    const CambiMaskArgs *args = pass->args;
    const int begin           = FFMAX(-x, 0);
    const int end             = FFMIN(count, pass->width - x);

    y = FFMIN(y, pass->height - 1);
    if (args->picks) {
        const int32_t *picks = pass->table;
        const int first      = picks[x + begin];

        read_row(s->image_row + first, &pass->in[0], first, picks[pass->width + y],
                 picks[x + end - 1] - first + 1);
        for (int i = begin; i < end; i++)
            samples[i] = s->image_row[picks[x + i]];
    } else {
        read_row(samples + begin, &pass->in[0], x + begin, y, end - begin);
    }
    for (int i = end; i < count; i++)
        samples[i] = samples[end - 1];
    if (args->depth == 8)
        cambi_to_ten_bits(samples, count, 8);
    else if (args->depth != 10)
        cambi_to_ten_bits(samples, count, args->depth);
}

static av_always_inline void cambi_undither(uint16_t *restrict levels, const uint16_t *row,
                                            const uint16_t *below, int count)
{
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++)
        levels[i] = (uint16_t)(row[i] + row[i + 1] + below[i] + below[i + 1]) >> 2;
}

/** Moves the box down by a row; inside is 0 for one below the picture, else 1. */
static av_always_inline void cambi_add_flat_row(uint16_t *restrict sums, uint16_t *restrict oldest,
                                                const uint16_t *row, const uint16_t *below,
                                                uint16_t inside, int count)
{
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++) {
        const uint16_t flat = (row[i] ^ row[i + 1]) | (row[i] ^ below[i]) ? 0 : inside;

        sums[i]   += flat - oldest[i];
        oldest[i]  = flat;
    }
}

static av_always_inline void cambi_mark_row(uint16_t *restrict pixels, const uint16_t *levels,
                                            const uint16_t *sums, uint16_t threshold, int count)
{
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++) {
        uint16_t nb_flat = 0;

        Q_UNROLL
        for (int k = -CAMBI_MASK_RADIUS; k <= CAMBI_MASK_RADIUS; k++)
            nb_flat += sums[i + k];
        pixels[i] = cambi_mark(levels[i], nb_flat, threshold);
    }
}

/**
 * Puts row y of the working picture, on which the box is centred, into the patch. Only the tile's
 * own pixels get the right flags, since the mode filter ignores those of the neighbours.
 */
static void cambi_keep_row(const CpuPass *pass, CambiMaskScratch *s, CpuTile tile, CambiScale scale,
                           int y)
{
    const CambiMaskArgs *args = pass->args;
    const int start           = CAMBI_MASK_MARGIN - (1 + args->halve);
    const int count           = tile.width + 2 + args->halve;
    const int end             = CAMBI_MASK_MARGIN + pass->width - tile.x;
    uint16_t *kept            = s->patch.rows[(y >> args->halve) - s->patch.y];

    /* Outside the picture nothing is flat. */
    if (!tile.x)
        memset(s->flat_sums, 0, CAMBI_MASK_MARGIN * sizeof(uint16_t));
    if (end < CAMBI_PITCH - CAMBI_MASK_RADIUS)
        memset(s->flat_sums + end, 0, CAMBI_MASK_RADIUS * sizeof(uint16_t));

    cambi_mark_row(args->halve ? s->row : kept, s->levels[y % CAMBI_BOX] + start,
                   s->flat_sums + start, args->threshold, count);
    if (args->halve)
        cambi_keep_even(kept, s->row, whole_word_vectors((count + 1) / 2));
    cambi_repeat_edges(&s->patch, scale, y >> args->halve);
}

/** Fills the patch with the tile's part of scale 0 before the mode filter, and a pixel around it. */
static void cambi_fill_patch(const CpuPass *pass, CambiMaskScratch *s, CpuTile tile,
                             CambiScale scale)
{
    const CambiMaskArgs *args = pass->args;
    const int x = tile.x - CAMBI_MASK_MARGIN, count = tile.width + 2 * CAMBI_MASK_MARGIN;
    const int top   = FFMAX(tile.y - CAMBI_MASK_RADIUS, 0);
    const int first = FFMAX(tile.y - 1 - args->halve, 0);
    const int last  = FFMIN(tile.y + tile.height, pass->height - 1);

    memset(s->flat, 0, sizeof(s->flat));
    memset(s->flat_sums, 0, sizeof(s->flat_sums));
    if (args->undither)
        cambi_read_samples(pass, s, s->samples[top & 1], x, top, count);

    for (int y = top; y <= last + CAMBI_MASK_RADIUS + 1; y++) {
        const int centre = y - 1 - CAMBI_MASK_RADIUS;
        uint16_t *levels = s->levels[y % CAMBI_BOX];

        cambi_read_samples(pass, s, args->undither ? s->samples[~y & 1] : levels, x,
                           y + args->undither, count);
        if (args->undither)
            cambi_undither(levels, s->samples[y & 1], s->samples[~y & 1], count);
        if (y > top)
            cambi_add_flat_row(s->flat_sums, s->flat[y % CAMBI_BOX], s->levels[(y - 1) % CAMBI_BOX],
                               levels, y <= pass->height, count);
        if (centre >= first && !(centre & args->halve))
            cambi_keep_row(pass, s, tile, scale, centre);
    }
}

static void cambi_mask_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const int halve = ((const CambiMaskArgs *)pass->args)->halve;
    const CambiScale scale =
        cambi_first_scale(AV_CEIL_RSHIFT(pass->width, halve), AV_CEIL_RSHIFT(pass->height, halve));
    const int x = tile.x >> halve, width = AV_CEIL_RSHIFT(tile.width, halve);
    const int top       = tile.y >> halve;
    uint16_t *pixels    = pass->targets[0];
    CambiMaskScratch *s = scratch;

    s->patch.x = x - 1;
    s->patch.y = top - 1;
    cambi_fill_patch(pass, s, tile, scale);
    for (int y = top; y < top + AV_CEIL_RSHIFT(tile.height, halve); y++) {
        cambi_filter_row(s->row, &s->patch, scale, x, y, width);
        memcpy(&pixels[y * scale.width + x], s->row, width * sizeof(*pixels));
    }
}

static av_cold void cambi_mask_bind(CpuPass *pass)
{
    pass->run          = cambi_mask_tile;
    pass->scratch_size = sizeof(CambiMaskScratch);
    pass->tile_width   = CAMBI_MASK_TILE_WIDTH;
    pass->tile_height  = CAMBI_MASK_TILE_HEIGHT;
}

/** Fills a patch with every other pixel of scale 0, around a tile of scale 1. */
static void cambi_load_patch(const CpuPass *pass, CambiPatch *patch, CpuTile tile, CambiScale scale)
{
    const CambiScalesArgs *args = pass->args;
    const uint16_t *pixels      = pass->sources[0];
    const int left              = FFMAX(tile.x - CAMBI_MARGIN_BEFORE(1), 0);
    const int right             = FFMIN(tile.x + tile.width + CAMBI_MARGIN_AFTER(1), scale.width);
    const int bottom            = FFMIN(tile.y + tile.height + CAMBI_MARGIN_AFTER(1), scale.height);

    patch->x = tile.x - CAMBI_MARGIN_BEFORE(1);
    patch->y = tile.y - CAMBI_MARGIN_BEFORE(1);
    for (int y = FFMAX(patch->y, 0); y < bottom; y++) {
        cambi_keep_even(&patch->rows[y - patch->y][left - patch->x],
                        pixels + 2 * ((ptrdiff_t)y * args->width + left), right - left);
        cambi_repeat_edges(patch, scale, y);
    }
}

/** Stores a tile of a scale, and fills the patch of the next. */
static void cambi_filter_patch(CambiScalesScratch *s, uint16_t *pixels, CpuTile tile,
                               CambiScale scale)
{
    const CambiPatch *patch = &s->patches[scale.index & 1];
    CambiPatch *next        = &s->patches[~scale.index & 1];
    const int before        = CAMBI_MARGIN_BEFORE(scale.index) - 1;
    const int after         = CAMBI_MARGIN_AFTER(scale.index) - 1;
    const int count         = before + tile.width + after;
    const int bottom        = FFMIN(tile.y + tile.height + after, scale.height);

    next->x = (tile.x - before) / 2;
    next->y = (tile.y - before) / 2;
    for (int y = FFMAX(tile.y - before, 0); y < bottom; y++) {
        const int is_own  = y >= tile.y && y < tile.y + tile.height;
        const int is_kept = !(y & 1) && scale.index < CAMBI_SCALES - 1;

        if (is_own || is_kept)
            cambi_filter_row(s->row, patch, scale, tile.x - before, y, count);
        if (is_own)
            memcpy(&pixels[y * scale.width + tile.x], s->row + before,
                   tile.width * sizeof(*pixels));
        if (is_kept) {
            cambi_keep_even(next->rows[y / 2 - next->y], s->row,
                            whole_word_vectors((count + 1) / 2));
            cambi_repeat_edges(next, cambi_next_scale(scale), y / 2);
        }
    }
}

static void cambi_scales_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const CambiScalesArgs *args = pass->args;
    CambiScale scale            = cambi_next_scale(cambi_first_scale(args->width, args->height));
    CambiScalesScratch *s       = scratch;

    /* The target starts at scale 1. */
    scale.first = 0;
    cambi_load_patch(pass, &s->patches[1], tile, scale);
    for (; scale.index < CAMBI_SCALES; scale = cambi_next_scale(scale)) {
        cambi_filter_patch(s, (uint16_t *)pass->targets[0] + scale.first, tile, scale);
        tile = (CpuTile){ tile.x / 2, tile.y / 2, (tile.width + 1) / 2, (tile.height + 1) / 2 };
    }
}

static av_cold void cambi_scales_bind(CpuPass *pass)
{
    pass->run          = cambi_scales_tile;
    pass->scratch_size = sizeof(CambiScalesScratch);
    pass->tile_width   = CAMBI_SCALES_TILE_WIDTH;
    pass->tile_height  = CAMBI_SCALES_TILE_HEIGHT;
}
