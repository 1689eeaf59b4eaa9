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
 * CAMBI's contrast of every pixel of every scale, with their total and the histogram of their
 * first digit.
 *
 * A group sweeps down its tile. Each thread counts, in a byte for each level, the pixels of one
 * column that lie within the window's rows. A pixel at which a step is visible then adds up the
 * nine levels around its own over the window's columns, four levels to an addition. Shared
 * memory holds only some of the levels, so a tile may take several sweeps, from dark to bright.
 * A sweep stops only at rows with such pixels, and a tile without any needs none.
 */

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 6
#define ARGS            CambiContrastArgs

#include "libavfilter/quality/metrics/cambi_math.h"

#include "libavfilter/quality/kernels/device.h"

#ifndef LEVELS
#define LEVELS 96
#endif
#define EVEN_BYTES 0x00ff00ffu

/* A thread's words all lie in one bank. */
SHARED uint32_t counts[LEVELS / 4 * GROUP_SIZE];
SHARED uint32_t histogram[CAMBI_BINS];
SHARED uint32_t group_rows, group_level;

/** The visible pixels that no sweep has served yet. */
Q_STRUCT(Pending)
{
    uint32_t rows;  ///< a bit for each row of the tile that has any
    uint32_t level; ///< the lowest
};

/** The counts of the four levels below a pixel's, of its own and the next three, and of the last. */
Q_STRUCT(Window)
{
    uint32_t even[2], odd[2];
    uint32_t last;
};

Q_STRUCT(Tile)
{
    CambiScale scale;
    int top;
    int counted_x; ///< the column that the thread counts, or -1
    int scored_x;  ///< and that whose contrasts it finds
    int64_t total;
    int nb_contrasts;
    Pending pending;
};

Q_FUNCTION int load_pixel(PASS_PARAMETER CambiScale scale, int x, int y)
{
    if (x < 0 || Q_CAST(uint32_t, y) >= Q_CAST(uint32_t, scale.height))
        return CAMBI_TEXTURED;
    return Q_CAST(int, load_source16(0, scale.first + y * scale.width + x));
}

Q_FUNCTION bool is_visible(PASS_PARAMETER int pixel, int step)
{
    return cambi_is_visible(pixel, step, args.darkest, args.brightest[step - 1]) != 0;
}

Q_FUNCTION Pending nothing_pending()
{
    const Pending pending = { 0u, ~0u };

    return pending;
}

Q_FUNCTION Pending add_pending(Pending pending, int row, int level)
{
    pending.rows  |= 1u << row;
    pending.level  = Q_MIN(pending.level, Q_CAST(uint32_t, level));
    return pending;
}

/** Combines what all threads have found. */
Q_FUNCTION Pending share_pending(Pending pending)
{
    if (THREAD == 0) {
        group_rows  = 0u;
        group_level = ~0u;
    }
    sync_group();
    if (pending.rows != 0u) {
        shared_or(group_rows, pending.rows);
        shared_min(group_level, pending.level);
    }
    sync_group();
    pending.rows  = group_rows;
    pending.level = group_level;
    return pending;
}

/** level counts from the lowest in shared memory. The atomic only saves waiting for a load. */
Q_FUNCTION void count_pixel(int level, uint32_t change)
{
    if (Q_CAST(uint32_t, level) < LEVELS)
        shared_add(counts[(level >> 2) * THREADS + THREAD], change << 8 * (level & 3));
}

Q_FUNCTION uint32_t shift_pair(uint32_t low, uint32_t high, int bits)
{
    return Q_CAST(uint32_t, (Q_CAST(uint64_t, high) << 32 | low) >> bits);
}

/** Adds so few columns that no byte overflows. */
Q_FUNCTION Window add_columns(Window window, int at, int shift, int columns)
{
    uint32_t words[3] = { 0u, 0u, 0u };

    Q_UNROLL
    for (int i = 0; i < 3 * columns; i++)
        words[i % 3] += counts[at + i % 3 * THREADS + i / 3];
    Q_UNROLL
    for (int i = 0; i < 2; i++) {
        const uint32_t bytes = shift_pair(words[i], words[i + 1], shift);

        window.even[i] += bytes & EVEN_BYTES;
        window.odd[i]  += bytes >> 8 & EVEN_BYTES;
    }
    window.last += words[2] >> shift & 0xffu;
    return window;
}

Q_FUNCTION Window count_window(int lowest, int side)
{
    const int shift = 8 * (lowest & 3);
    Window window   = { { 0u, 0u }, { 0u, 0u }, 0u };
    int at          = (lowest >> 2) * THREADS + THREAD;
    int left        = side;

    if (7 * side <= 255)
        for (; left >= 7; left -= 7, at += 7)
            window = add_columns(window, at, shift, 7);
    for (; left >= 3; left -= 3, at += 3)
        window = add_columns(window, at, shift, 3);
    if (left == 2)
        window = add_columns(window, at, shift, 2);
    if (left == 1)
        window = add_columns(window, at, shift, 1);
    return window;
}

/** The count of the level so many above the pixel's. */
Q_FUNCTION int count_at(Window window, int step)
{
    const int i = CAMBI_STEPS + step;

    if (step == CAMBI_STEPS)
        return Q_CAST(int, window.last);
    return Q_CAST(int,
                  (i % 2 == 0 ? window.even[i / 4 % 2] : window.odd[i / 4 % 2]) >> 8 * (i & 2) &
                      0xffffu);
}

Q_FUNCTION float find_contrast(PASS_PARAMETER int level, int base)
{
    const Window window = count_window(level - CAMBI_STEPS - base, args.window);
    const int own       = count_at(window, 0);
    float contrast      = 0.0f;

    Q_UNROLL
    for (int step = 1; step <= CAMBI_STEPS; step++) {
        const int other        = Q_MAX(count_at(window, -step), count_at(window, step));
        const float reciprocal = Q_BITS_FLOAT(load_table(own + other));
        const float candidate  = cambi_step_contrast(step, own, other, reciprocal);

        contrast = is_visible(PASS level, step) ? Q_MAX(contrast, candidate) : contrast;
    }
    return contrast;
}

Q_FUNCTION void store_contrast(PASS_PARAMETER Tile tile, int y, float contrast)
{
    store_target(0, tile.scale.first + y * tile.scale.width + tile.scored_x,
                 Q_FLOAT_BITS(contrast));
}

/** Serves a pixel if the sweep has its levels, and leaves it for a later one if it is brighter. */
Q_FUNCTION Tile score_pixel(PASS_PARAMETER Tile tile, int row, int pixel, int base)
{
    float contrast;

    if (pixel < base + CAMBI_STEPS || !is_visible(PASS pixel, CAMBI_STEPS))
        return tile;
    if (pixel >= base + LEVELS - CAMBI_STEPS) {
        tile.pending = add_pending(tile.pending, row, pixel);
        return tile;
    }
    contrast = find_contrast(PASS pixel, base);
    store_contrast(PASS tile, tile.top + row, contrast);
    if (contrast > 0.0f) {
        shared_add(histogram[cambi_leading_digits(cambi_key(contrast), 0)], 1u);
        tile.total        += cambi_value(cambi_key(contrast));
        tile.nb_contrasts += 1;
    }
    return tile;
}

/** Starts the counts with the window's rows around y. */
Q_FUNCTION void start_counts(PASS_PARAMETER Tile tile, int y, int base)
{
    Q_UNROLL
    for (int i = 0; i < LEVELS / 4; i++)
        counts[i * THREADS + THREAD] = 0u;

    /* The side is odd. Eight loads at a time hide their latency. */
    count_pixel(load_pixel(PASS tile.scale, tile.counted_x, y + args.window / 2) - base, 1u);
    for (int first = 0; first < args.window - 1; first += 8) {
        int pixels[8];

        Q_UNROLL
        for (int i = 0; i < 8; i++)
            pixels[i] =
                load_pixel(PASS tile.scale, first + i < args.window - 1 ? tile.counted_x : -1,
                           y - args.window / 2 + first + i);
        Q_UNROLL
        for (int i = 0; i < 8; i++)
            count_pixel(pixels[i] - base, 1u);
    }
}

Q_FUNCTION Tile sweep(PASS_PARAMETER Tile tile)
{
    const uint32_t rows = tile.pending.rows;
    const int base      = Q_CAST(int, tile.pending.level) - CAMBI_STEPS;
    const int first     = Q_LOG2(rows & (0u - rows));
    const int last      = Q_LOG2(rows);
    int pixel           = load_pixel(PASS tile.scale, tile.scored_x, tile.top + first);

    tile.pending = nothing_pending();
    start_counts(PASS tile, tile.top + first, base);
    for (int row = first; row <= last; row++) {
        const int y        = tile.top + row;
        const int next     = load_pixel(PASS tile.scale, tile.scored_x, y + 1);
        const int leaving  = load_pixel(PASS tile.scale, tile.counted_x, y - args.window / 2);
        const int entering = load_pixel(PASS tile.scale, tile.counted_x, y + args.window / 2 + 1);

        if ((rows >> row & 1u) != 0u) {
            sync_group();
            tile = score_pixel(PASS tile, row, pixel, base);
            sync_group();
        }
        if (entering != leaving) {
            count_pixel(leaving - base, ~0u);
            count_pixel(entering - base, 1u);
        }
        pixel = next;
    }
    return tile;
}

/** Finds the visible pixels, and gives the others no contrast. */
Q_FUNCTION Pending survey(PASS_PARAMETER Tile tile)
{
    Pending pending = nothing_pending();
    int pixels[CAMBI_CONTRAST_ROWS];

    if (tile.scored_x < 0)
        return pending;
    Q_UNROLL
    for (int row = 0; row < CAMBI_CONTRAST_ROWS; row++)
        pixels[row] = load_pixel(PASS tile.scale, tile.scored_x, tile.top + row);
    Q_UNROLL
    for (int row = 0; row < CAMBI_CONTRAST_ROWS; row++) {
        if (is_visible(PASS pixels[row], CAMBI_STEPS))
            pending = add_pending(pending, row, pixels[row]);
        else if (tile.top + row < tile.scale.height)
            store_contrast(PASS tile, tile.top + row, 0.0f);
    }
    return pending;
}

Q_FUNCTION void score_tile(PASS_PARAMETER Tile tile)
{
    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS)
        histogram[bin] = 0u;
    while (tile.pending.rows != 0u) {
        tile         = sweep(PASS tile);
        tile.pending = share_pending(tile.pending);
    }
    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS)
        if (histogram[bin] != 0u)
            atomic_add_to_sum(CAMBI_SUM_BIN(tile.scale.index, bin),
                              Q_CAST(int64_t, histogram[bin]));
    add_to_sum(CAMBI_SUM_TOTAL(tile.scale.index), tile.total);
    add_to_sum(CAMBI_SUM_EXCESS(tile.scale.index), Q_CAST(int64_t, tile.nb_contrasts));
}

KERNEL
{
    const int columns = THREADS + 1 - args.window;
    const int left    = GROUP_X * columns;
    Tile tile;

    tile.scale = cambi_scale_at(args.width, args.height, GROUP_Y * CAMBI_CONTRAST_ROWS);
    tile.top   = GROUP_Y * CAMBI_CONTRAST_ROWS - tile.scale.top;
    if (left >= tile.scale.width || tile.top >= tile.scale.height)
        return;
    if (left + tile.top + THREAD == 0)
        atomic_add_to_sum(CAMBI_SUM_EXCESS(tile.scale.index),
                          Q_CAST(int64_t, -cambi_pooled(tile.scale)));

    tile.counted_x = left + THREAD - args.window / 2;
    if (tile.counted_x >= tile.scale.width)
        tile.counted_x = -1;
    tile.scored_x     = THREAD < columns && left + THREAD < tile.scale.width ? left + THREAD : -1;
    tile.total        = 0;
    tile.nb_contrasts = 0;
    tile.pending      = nothing_pending();
    tile.pending      = share_pending(survey(PASS tile));
    if (tile.pending.rows != 0u)
        score_tile(PASS tile);
}
