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

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "libavfilter/tests/quality_rig.h"

#include "content.h"

static size_t picture_size(const Tile *tile)
{
    return (size_t)tile->width * tile->height * 3 / 2;
}

/* The two pictures correlate and no area is flat, so that no metric can leave a pixel early. */
static void make_noise(Tile *tile)
{
    const size_t size = picture_size(tile);
    AVLFG random;

    av_lfg_init(&random, 1);
    for (size_t i = 0; i < size; i++) {
        const unsigned bits = av_lfg_get(&random);

        tile->samples[size + i] = bits;
        tile->samples[i]        = av_clip_uint8((int)(bits & 255) + (int)(bits >> 27) - 16);
    }
}

/* Curved dark bands, a few pixels wide, everywhere: the most work for CAMBI. */
static void make_bands(Tile *tile)
{
    const size_t size = picture_size(tile);

    make_noise(tile);
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++) {
            const double across = x - tile->width / 2.0, down = y - tile->height / 2.0;
            uint8_t *sample = &tile->samples[(ptrdiff_t)y * tile->width + x];

            sample[0]    = 24 + (int)(hypot(across, 1.3 * down) / 16) % 100;
            sample[size] = sample[0] + sample[size] % 3;
        }
    }
}

int tile_load(Tile *tile, const char *path, int width, int height)
{
    FILE *file;
    int ret;

    *tile         = (Tile){ .width = width, .height = height };
    tile->samples = av_malloc_array(RIG_INPUTS, picture_size(tile));
    if (!tile->samples)
        return AVERROR(ENOMEM);
    if (!*path) {
        make_noise(tile);
        return 0;
    }

    if (!strcmp(path, "bands")) {
        make_bands(tile);
        return 0;
    }

    file = fopen(path, "rb");
    if (!file)
        return AVERROR(errno);
    ret = fread(tile->samples, picture_size(tile), RIG_INPUTS, file) == RIG_INPUTS
              ? 0
              : AVERROR_INVALIDDATA;
    fclose(file);
    return ret;
}

int tile_paint(const Tile *tile, int input, int scene_width, int scene_height, AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(frame->format);
    const uint8_t *plane           = tile->samples + input * picture_size(tile);
    const int extra_bits           = desc->comp[0].depth - 8;
    uint16_t *values               = av_malloc_array(frame->width, sizeof(*values));
    int *columns                   = av_malloc_array(frame->width, sizeof(*columns));
    const int ret                  = values && columns ? 0 : AVERROR(ENOMEM);

    for (int c = 0; !ret && c < FFMIN(desc->nb_components, 3); c++) {
        const int chroma      = c > 0;
        const int width       = AV_CEIL_RSHIFT(frame->width, chroma * desc->log2_chroma_w);
        const int height      = AV_CEIL_RSHIFT(frame->height, chroma * desc->log2_chroma_h);
        const ptrdiff_t pitch = tile->width >> chroma;

        for (int x = 0; x < width; x++)
            columns[x] = (x * scene_width / width % tile->width) >> chroma;
        for (int y = 0; y < height; y++) {
            const uint8_t *row =
                plane + ((y * scene_height / height % tile->height) >> chroma) * pitch;

            for (int x = 0; x < width; x++)
                values[x] = row[columns[x]] * 257 >> (8 - extra_bits);
            rig_write_row(frame, c, y, values, width);
        }
        plane += pitch * (tile->height >> chroma);
    }
    av_free(values);
    av_free(columns);
    return ret;
}
