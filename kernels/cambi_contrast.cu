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
 * nine levels around its own over the window's columns, four levels to an addition. To halve
 * that work, an even column's counts include those of the odd one after it.
 *
 * Shared memory holds only some of the levels, so a tile may take several sweeps, from dark to
 * bright. A sweep covers only the rows with pixels for it, and a tile without any needs none.
 */

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 6
#define ARGS            CambiContrastArgs

#include "libavfilter/quality/metrics/cambi_math.h"

#include "libavfilter/quality/kernels/device.h"

#define LEVELS (SHARED_IS_SCARCE != 0 ? 64 : 96)
/** The levels whose pixels one sweep serves. */
#define SERVED (LEVELS - 2 * CAMBI_STEPS)
/** So many loads at a time hide their latency. */
#define BATCH      8
#define EVEN_BYTES 0x00ff00ffu

/* A column's words all lie in one bank. */
SHARED uint32_t counts[LEVELS / 4 * GROUP_SIZE];
SHARED uint32_t histogram[CAMBI_BINS / 2]; ///< two bins to a word
SHARED uint32_t group_rows, group_level;

/** What a thread does. A negative column stands for none. */
Q_STRUCT(Tile)
{
    CambiScale scale;
    int top, nb_rows;
    int counted_x;
    int scored_x;
};

Q_STRUCT(Totals)
{
    int64_t contrast;
    int nb_contrasts;
};

/** A survey of the tile's pixels, for a range of levels. */
Q_STRUCT(Survey)
{
    uint32_t rows; ///< a bit for each row that has any within the range
    int next;      ///< the lowest pixel above the range
};

/** Sums of three words of counts: modulo 2^32, and of their odd bytes as 16-bit values. */
Q_STRUCT(Words)
{
    uint32_t all[3], odd[3];
};

/** The counts of the nine levels around a pixel's, as 16-bit values. */
Q_STRUCT(Window)
{
    uint32_t even[3], odd[2];
};

/** Outside the scale a pixel is textured. */
Q_FUNCTION int load_pixel(PASS_PARAMETER CambiScale scale, int x, int y)
{
    const int row   = Q_MIN(Q_MAX(y, 0), scale.height - 1);
    const int pixel = Q_CAST(int, load_source16(0, scale.first + row * scale.width + Q_MAX(x, 0)));

    return pixel | (x < 0 ? CAMBI_TEXTURED : 0) | (row != y ? CAMBI_TEXTURED : 0);
}

Q_FUNCTION bool is_visible(PASS_PARAMETER int pixel, int step)
{
    return cambi_is_visible(pixel, step, args.darkest, args.brightest[step - 1]) != 0;
}

/** level counts from the lowest in shared memory. */
Q_FUNCTION void count_pixel(int level, uint32_t change)
{
    const int at = (level >> 2) * THREADS + THREAD;

    if (Q_CAST(uint32_t, level) >= LEVELS)
        return;
    shared_add(counts[at], change << 8 * (level & 3));
    if ((THREAD & 1) != 0)
        shared_add(counts[at - 1], change << 8 * (level & 3));
}

/** Adds the words of so few pairs of columns that no byte overflows, times 1 or -1. */
Q_FUNCTION Words add_pairs(Words sums, int at, int nb_pairs, uint32_t sign)
{
    Q_UNROLL
    for (int word = 0; word < 3; word++) {
        uint32_t bytes = 0u;

        Q_UNROLL
        for (int i = 0; i < nb_pairs; i++)
            bytes += counts[at + word * THREADS + 2 * i];
        sums.all[word] += sign * bytes;
        sums.odd[word] += sign * (bytes >> 8 & EVEN_BYTES);
    }
    return sums;
}

/** Adds up the thread's window, so many pairs at a time. */
Q_FUNCTION Words add_columns(int word, int side, int run)
{
    const int first = word * THREADS + THREAD;
    Words sums      = { { 0u, 0u, 0u }, { 0u, 0u, 0u } };
    int at = (first & ~1) + 2, left = side / 2;

    /* The side is odd, so from an even column the pairs take in one column too many. */
    sums = add_pairs(sums, first, 1, 1u);
    if ((THREAD & 1) == 0)
        sums = add_pairs(sums, first + side, 1, ~0u);
    for (; left >= run; left -= run, at += 2 * run)
        sums = add_pairs(sums, at, run, 1u);
    for (; left > 0; left--, at += 2)
        sums = add_pairs(sums, at, 1, 1u);
    return sums;
}

Q_FUNCTION uint32_t shift_halves(uint32_t low, uint32_t high, int halves)
{
    return Q_CAST(uint32_t, (Q_CAST(uint64_t, high) << 32 | low) >> 16 * halves);
}

/** Takes the nine levels from a byte of the first word on. */
Q_FUNCTION Window pick_levels(Words sums, int offset)
{
    uint32_t even[3], odd[3];
    Window window;

    Q_UNROLL
    for (int i = 0; i < 3; i++) {
        const uint32_t rest = sums.all[i] - (sums.odd[i] << 8);

        even[i] = (offset & 1) == 0 ? rest : sums.odd[i];
        odd[i]  = (offset & 1) == 0 ? sums.odd[i] : rest;
    }
    Q_UNROLL
    for (int i = 0; i < 2; i++) {
        window.even[i] = shift_halves(even[i], even[i + 1], offset >> 1);
        window.odd[i]  = shift_halves(odd[i], odd[i + 1], (offset + 1) >> 1);
    }
    window.even[2] = shift_halves(even[2], 0u, offset >> 1);
    return window;
}

/** The sides of the VMAF models at 1080p and 2160p get code of their own. */
Q_FUNCTION Window count_window(int lowest, int side)
{
    Words sums;

    if (side == 17)
        sums = add_columns(lowest >> 2, 17, 4);
    else if (side == 33)
        sums = add_columns(lowest >> 2, 33, 3);
    else if (4 * side <= 255)
        sums = add_columns(lowest >> 2, side, 2);
    else
        sums = add_columns(lowest >> 2, side, 1);
    return pick_levels(sums, lowest & 3);
}

/** The count of the level so many above the pixel's. */
Q_FUNCTION int count_at(Window window, int step)
{
    const int i         = CAMBI_STEPS + step;
    const uint32_t pair = i % 2 == 0 ? window.even[i / 4] : window.odd[i / 4 % 2];

    return Q_CAST(int, pair >> 8 * (i & 2) & 0xffffu);
}

Q_FUNCTION float find_contrast(PASS_PARAMETER int level, Window window)
{
    const int own  = count_at(window, 0);
    float contrast = 0.0f;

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

Q_FUNCTION Totals add_contrast(Totals totals, float contrast)
{
    const uint32_t bin = cambi_leading_digits(cambi_key(contrast), 0);

    if (contrast > 0.0f) {
        shared_add(histogram[bin >> 1], 1u << 16 * (bin & 1u));
        totals.contrast     += cambi_value(cambi_key(contrast));
        totals.nb_contrasts += 1;
    }
    return totals;
}

/** Starts the counts with the window's rows around y. */
Q_FUNCTION void start_counts(PASS_PARAMETER Tile tile, int y, int base)
{
    const int bottom = Q_MIN(y + args.window / 2 + 1, tile.scale.height);
    int row          = Q_MAX(y - args.window / 2, 0);
    int at           = tile.scale.first + row * tile.scale.width + tile.counted_x;

    Q_UNROLL
    for (int i = 0; i < LEVELS / 4; i++)
        counts[i * THREADS + THREAD] = 0u;
    sync_group();
    if (tile.counted_x < 0)
        return;

    for (; row + BATCH <= bottom; row += BATCH, at += BATCH * tile.scale.width) {
        int pixels[BATCH];

        Q_UNROLL
        for (int i = 0; i < BATCH; i++)
            pixels[i] = Q_CAST(int, load_source16(0, at + i * tile.scale.width));
        Q_UNROLL
        for (int i = 0; i < BATCH; i++)
            count_pixel(pixels[i] - base, 1u);
    }
    for (; row < bottom; row++, at += tile.scale.width)
        count_pixel(Q_CAST(int, load_source16(0, at)) - base, 1u);
}

/** Serves the pixels of so many levels from lowest on, which lie in the given rows. */
Q_FUNCTION Totals sweep(PASS_PARAMETER Totals totals, Tile tile, int lowest, int count,
                        uint32_t rows)
{
    const int base  = lowest - CAMBI_STEPS;
    const int first = Q_LOG2(rows & (0u - rows)), last = Q_LOG2(rows);
    int pixel = load_pixel(PASS tile.scale, tile.scored_x, tile.top + first);

    start_counts(PASS tile, tile.top + first, base);
    for (int row = first; row <= last; row++) {
        const int y        = tile.top + row;
        const int next     = load_pixel(PASS tile.scale, tile.scored_x, y + 1);
        const int leaving  = load_pixel(PASS tile.scale, tile.counted_x, y - args.window / 2);
        const int entering = load_pixel(PASS tile.scale, tile.counted_x, y + args.window / 2 + 1);

        if ((rows >> row & 1u) != 0u) {
            sync_group();
            if (pixel >= lowest && pixel < lowest + count) {
                const float contrast =
                    find_contrast(PASS pixel, count_window(pixel - lowest, args.window));

                store_contrast(PASS tile, y, contrast);
                totals = add_contrast(totals, contrast);
            }
            sync_group();
        }
        if (entering != leaving) {
            count_pixel(leaving - base, ~0u);
            count_pixel(entering - base, 1u);
        }
        pixel = next;
    }
    return totals;
}

/** Keeps the thread's pixels, two to a word, and starts their contrasts at zero. */
Q_FUNCTION void load_levels(PASS_PARAMETER Tile tile,
                            Q_INOUT uint32_t levels[CAMBI_CONTRAST_ROWS / 2])
{
    const int first = tile.scale.first + tile.top * tile.scale.width + tile.scored_x;
    uint32_t pixels[CAMBI_CONTRAST_ROWS];

    Q_UNROLL
    for (int row = 0; row < CAMBI_CONTRAST_ROWS; row++)
        pixels[row] = CAMBI_TEXTURED;
    if (tile.scored_x >= 0) {
        /* Rows beyond the tile repeat the last, and their bits in a survey are ignored. */
        Q_UNROLL
        for (int row = 0; row < CAMBI_CONTRAST_ROWS; row++)
            pixels[row] = load_source16(0, first + Q_MIN(row, tile.nb_rows - 1) * tile.scale.width);
        for (int row = 0; row < tile.nb_rows; row++)
            store_contrast(PASS tile, tile.top + row, 0.0f);
    }
    Q_UNROLL
    for (int i = 0; i < CAMBI_CONTRAST_ROWS / 2; i++)
        levels[i] = pixels[2 * i] | pixels[2 * i + 1] << 16;
}

/** Surveys so many levels from lowest on, with all threads. */
Q_FUNCTION Survey survey_levels(const uint32_t levels[CAMBI_CONTRAST_ROWS / 2], int lowest,
                                int count)
{
    Survey survey = { 0u, CAMBI_TEXTURED };

    if (THREAD == 0) {
        group_rows  = survey.rows;
        group_level = CAMBI_TEXTURED;
    }
    Q_UNROLL
    for (int row = 0; row < CAMBI_CONTRAST_ROWS; row++) {
        const int level = Q_CAST(int, levels[row / 2] >> 16 * (row % 2) & 0xffffu);

        if (Q_CAST(uint32_t, level - lowest) < Q_CAST(uint32_t, count))
            survey.rows |= 1u << row;
        if (level >= lowest + count)
            survey.next = Q_MIN(survey.next, level);
    }
    sync_group();
    if (survey.rows != 0u)
        shared_or(group_rows, survey.rows);
    if (survey.next < CAMBI_TEXTURED)
        shared_min(group_level, Q_CAST(uint32_t, survey.next));
    sync_group();
    survey.rows = group_rows;
    survey.next = Q_CAST(int, group_level);
    return survey;
}

Q_FUNCTION void score_tile(PASS_PARAMETER Tile tile)
{
    uint32_t levels[CAMBI_CONTRAST_ROWS / 2];
    Totals totals       = { 0, 0 };
    const int brightest = args.brightest[CAMBI_STEPS - 1];
    int lowest;

    load_levels(PASS tile, levels);
    lowest = survey_levels(levels, Q_MAX(args.darkest, 0), 0).next;
    if (lowest > brightest)
        return;

    for (int i = THREAD; i < CAMBI_BINS / 2; i += THREADS)
        histogram[i] = 0u;
    sync_group();
    while (lowest <= brightest) {
        const int count     = Q_MIN(SERVED, brightest + 1 - lowest);
        const Survey survey = survey_levels(levels, lowest, count);

        totals = sweep(PASS totals, tile, lowest, count, survey.rows & ~0u >> (32 - tile.nb_rows));
        lowest = survey.next;
    }
    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS) {
        const uint32_t count = histogram[bin >> 1] >> 16 * (bin & 1) & 0xffffu;

        if (count != 0u)
            atomic_add_to_count(CAMBI_SUM_BIN(tile.scale.index, bin), count);
    }
    add_to_sum(CAMBI_SUM_TOTAL(tile.scale.index), totals.contrast);
    add_to_sum(CAMBI_SUM_EXCESS(tile.scale.index), Q_CAST(int64_t, totals.nb_contrasts));
}

KERNEL
{
    const int columns = THREADS + 1 - args.window;
    /* The small scales take the most sweeps, so they start first. */
    const int row = grid.height - (GROUP_Y + 1) * CAMBI_CONTRAST_ROWS;
    int split, left;
    Tile tile;

    /* They also have groups to spare, among which they divide the rows. */
    tile.scale   = cambi_scale_at(args.width, args.height, row);
    split        = Q_MIN(tile.scale.index, CAMBI_CONTRAST_SPLIT);
    left         = (GROUP_X >> split) * columns;
    tile.nb_rows = CAMBI_CONTRAST_ROWS >> split;
    tile.top     = row - tile.scale.top + (GROUP_X & ((1 << split) - 1)) * tile.nb_rows;
    if (left >= tile.scale.width || tile.top >= tile.scale.height)
        return;
    tile.nb_rows = Q_MIN(tile.nb_rows, tile.scale.height - tile.top);
    if (left + tile.top + THREAD == 0)
        atomic_add_to_sum(CAMBI_SUM_EXCESS(tile.scale.index),
                          Q_CAST(int64_t, -cambi_pooled(tile.scale)));

    tile.counted_x = left + THREAD - args.window / 2;
    if (tile.counted_x >= tile.scale.width)
        tile.counted_x = -1;
    tile.scored_x = THREAD < columns && left + THREAD < tile.scale.width ? left + THREAD : -1;
    score_tile(PASS tile);
}
