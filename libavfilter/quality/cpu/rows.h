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
 * Reads rows of samples, whatever their layout, as 16-bit values.
 */

#ifndef AVFILTER_QUALITY_CPU_ROWS_H
#define AVFILTER_QUALITY_CPU_ROWS_H

#include "libavfilter/quality/metrics/portable.h"

#include "pass.h"
#include "simd.h"

#define CACHE_LINE 64
/** A tile's rows are too short for the hardware to see the next ones coming. */
#define PREFETCH_ROWS 8

enum Mirror {
    MIRROR_SKIP_EDGE,
    MIRROR_REPEAT_EDGE,
};

static av_always_inline int mirror(enum Mirror rule, int i, int size)
{
    return rule == MIRROR_SKIP_EDGE ? quality_mirror_skip_edge(i, size)
                                    : quality_mirror_repeat_edge(i, size);
}

static av_always_inline void *output_row(const CpuPass *pass, int input, int y)
{
    return pass->out[input].data + y * pass->out[input].stride;
}

/** The address of count samples of the given size, whose rows below are then fetched early. */
static av_always_inline const void *locate_row(const CpuPlane *plane, int size, int x, int y,
                                               int count)
{
    const uint8_t *row = plane->data + y * plane->stride + (ptrdiff_t)x * size;

    if (y + PREFETCH_ROWS < plane->height) {
        const uint8_t *below = row + PREFETCH_ROWS * plane->stride;
        const int last       = (count - 1) * size;

        for (int i = 0; i < last; i += CACHE_LINE)
            PREFETCH(below + i);
        PREFETCH(below + last);
    }
    return row;
}

static av_always_inline void read_bytes(uint16_t *restrict values, const uint8_t *restrict row,
                                        ptrdiff_t step, int count)
{
    VECTORIZE_WORDS
    for (int i = 0; i < count; i++)
        values[i] = row[i * step];
}

static av_always_inline void read_words(uint16_t *restrict values, const uint16_t *restrict row,
                                        ptrdiff_t step, int count, const CpuPlane *plane)
{
    const int shift    = plane->shift & 15;
    const uint16_t max = (1 << plane->depth) - 1;

    VECTORIZE_WORDS
    for (int i = 0; i < count; i++) {
        const uint16_t v = row[i * step] >> shift;

        values[i] = FFMIN(v, max);
    }
}

/** Reads count samples from (x, y) on, all inside the plane. */
static av_noinline void read_row(uint16_t *values, const CpuPlane *plane, int x, int y, int count)
{
    const int size  = ff_quality_sample_size(plane->depth);
    const void *row = locate_row(plane, size * plane->step, x, y, count);

    if (size == 1 && plane->step == 1)
        read_bytes(values, row, 1, count);
    else if (size == 1)
        read_bytes(values, row, 2, count);
    else if (plane->step == 1)
        read_words(values, row, 1, count, plane);
    else
        read_words(values, row, 2, count, plane);
}

/** Fills the values in a range that lies outside a row, with their mirror images. */
static av_always_inline void fill_mirrored(uint8_t *values, int size, int from, int to, int x,
                                           int width, enum Mirror rule)
{
    for (int i = from; i < to; i++)
        memcpy(values + i * size, values + (mirror(rule, x + i, width) - x) * size, size);
}

/**
 * Reads count values from (x, y) on, as floats or 16-bit integers. Those outside the plane
 * are mirror images, whose originals must be among the values read.
 */
static av_noinline void read_mirrored(void *values, const CpuPlane *plane, int x, int y, int count,
                                      enum Mirror rule)
{
    const int begin = FFMAX(-x, 0);
    const int end   = FFMIN(count, plane->width - x);

    y = mirror(rule, y, plane->height);
    if (plane->depth == CPU_FLOAT_DEPTH) {
        memcpy((float *)values + begin, locate_row(plane, sizeof(float), x + begin, y, end - begin),
               (end - begin) * sizeof(float));
        fill_mirrored(values, sizeof(float), 0, begin, x, plane->width, rule);
        fill_mirrored(values, sizeof(float), end, count, x, plane->width, rule);
    } else {
        read_row((uint16_t *)values + begin, plane, x + begin, y, end - begin);
        fill_mirrored(values, sizeof(uint16_t), 0, begin, x, plane->width, rule);
        fill_mirrored(values, sizeof(uint16_t), end, count, x, plane->width, rule);
    }
}

#endif /* AVFILTER_QUALITY_CPU_ROWS_H */
