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
 * The pictures that the benchmark scores: a tile of noise, of bands or of a real clip, repeated.
 */

#ifndef BENCH_CONTENT_H
#define BENCH_CONTENT_H

#include "libavutil/frame.h"

/** Two 8-bit 4:2:0 pictures, the distorted one first. The sides are even. */
typedef struct Tile {
    uint8_t *samples;
    int width, height;
} Tile;

/** Reads a tile from a raw file; an empty path makes noise, and "bands" bands. Free the samples. */
int tile_load(Tile *tile, const char *path, int width, int height);

/** Fills a frame with one input's view of a scene that is scene_width by scene_height. */
int tile_paint(const Tile *tile, int input, int scene_width, int scene_height, AVFrame *frame);

#endif /* BENCH_CONTENT_H */
