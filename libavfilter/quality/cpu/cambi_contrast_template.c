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
 * CAMBI's contrasts on the CPU, and the rounds that drop the smallest.
 *
 * Each column of a tile has a histogram of the levels within the window's rows. The window's own
 * histogram, of only the levels near the pixel's, slides along a row over those.
 */

#include "libavutil/intmath.h"

#include "libavfilter/quality/metrics/cambi_math.h"

#include "pass.h"
#include "simd.h"

#define CAMBI_TILE_WIDTH 192
#define CAMBI_COLUMNS    FFALIGN(CAMBI_TILE_WIDTH + CAMBI_MAX_WINDOW - 1, 64)
#define CAMBI_TILE_ROWS  (CAMBI_STACK_ROWS + CAMBI_MAX_WINDOW)
/** The levels of the sliding histogram. */
#define CAMBI_SPAN 16
/** Contrasts are computed about this many at a time. */
#define CAMBI_BATCH      256
#define CAMBI_HISTOGRAMS 4

#define CAMBI_SELECT_TILE_HEIGHT 32

/** Pixels whose contrasts are still to be computed. */
typedef struct CambiBatch {
    /* The counts of the four levels below the pixel's, and of those above. */
    uint64_t below[CAMBI_BATCH + CAMBI_TILE_WIDTH];
    uint64_t above[CAMBI_BATCH + CAMBI_TILE_WIDTH];
    uint16_t own[CAMBI_BATCH + CAMBI_TILE_WIDTH];
    uint16_t levels[CAMBI_BATCH + CAMBI_TILE_WIDTH];
} CambiBatch;

typedef struct CambiContrastScratch {
    /** The places of the tile's and its margins' pixels in a column's histogram. */
    uint16_t places[CAMBI_TILE_ROWS][CAMBI_COLUMNS + 2 * MAX_LANES];
    uint8_t columns[CAMBI_COLUMNS * (CAMBI_MAX_LEVEL + 4 * CAMBI_SPAN)];
    /** For the visible pixels of a row, their windows' histograms; see cambi_count_row(). */
    uint16_t windows[CAMBI_TILE_WIDTH + 1][CAMBI_SPAN];
    uint16_t window_places[CAMBI_TILE_WIDTH];
    CambiBatch batch;
    /** Several histograms, since neighbours tend to fall in one bin. The last bin is for zeros. */
    uint32_t digits[CAMBI_HISTOGRAMS][CAMBI_BINS + 1];
} CambiContrastScratch;

/** A tile of a scale, and the range of its visible levels. */
typedef struct CambiTile {
    CambiContrastArgs args;
    CambiScale scale;
    CpuTile area;
    int lowest, highest;
    int base;  ///< the level at place 0
    int pitch; ///< of the columns' histograms, whose last place takes all pixels that do not matter
} CambiTile;

static av_always_inline const uint16_t *cambi_row(const CpuPass *pass, CambiScale scale, int y)
{
    return (const uint16_t *)pass->sources[0] + scale.first + (ptrdiff_t)y * scale.width;
}

/** The lowest level ends up above the highest if no pixel is visible. */
static void cambi_find_range(const CpuPass *pass, CambiTile *t)
{
    const int16_t darkest   = (int16_t)t->args.darkest;
    const int16_t brightest = (int16_t)t->args.brightest[CAMBI_STEPS - 1];
    int16_t lowest[CAMBI_TILE_WIDTH], highest[CAMBI_TILE_WIDTH];

    for (int i = 0; i < CAMBI_TILE_WIDTH; i++) {
        lowest[i]  = INT16_MAX;
        highest[i] = -1;
    }
    for (int y = t->area.y; y < t->area.y + t->area.height; y++) {
        const int16_t *row = (const int16_t *)cambi_row(pass, t->scale, y) + t->area.x;

        VECTORIZE_WORDS
        for (int i = 0; i < whole_word_vectors(t->area.width); i++) {
            const int16_t low  = row[i] >= darkest ? row[i] : INT16_MAX;
            const int16_t high = row[i] <= brightest ? row[i] : -1;

            lowest[i]  = FFMIN(lowest[i], low);
            highest[i] = FFMAX(highest[i], high);
        }
    }
    t->lowest  = INT16_MAX;
    t->highest = -1;
    for (int i = 0; i < t->area.width; i++) {
        t->lowest  = FFMIN(t->lowest, lowest[i]);
        t->highest = FFMAX(t->highest, highest[i]);
    }
}

static av_always_inline void cambi_fill_words(uint16_t *words, int count, uint16_t value)
{
    VECTORIZE_WORDS
    for (int i = 0; i < whole_word_vectors(count); i++)
        words[i] = value;
}

/** Row 0 lies just above the first window, and counts as outside the scale. */
static void cambi_find_places(const CpuPass *pass, CambiContrastScratch *s, const CambiTile *t)
{
    const int radius = t->args.window / 2, x = t->area.x - radius;
    const int count = t->area.width + 2 * radius;
    const int begin = FFMAX(-x, 0), end = FFMIN(count, t->scale.width - x);
    const uint16_t unused = t->pitch - 1, base = t->base;

    for (int i = 0; i < t->area.height + t->args.window; i++) {
        const int y               = t->area.y - radius - 1 + i;
        uint16_t *restrict places = s->places[i];
        const uint16_t *row;

        if (!i || y < 0 || y >= t->scale.height) {
            cambi_fill_words(places, CAMBI_COLUMNS, unused);
            continue;
        }
        cambi_fill_words(places, begin, unused);
        row = cambi_row(pass, t->scale, y) + (x + begin);
        VECTORIZE_WORDS
        for (int k = 0; k < whole_word_vectors(end - begin); k++) {
            const uint16_t place = row[k] - base;

            places[begin + k] = FFMIN(place, unused);
        }
        cambi_fill_words(places + end, FFALIGN(count, 64) - end, unused);
    }
}

static av_always_inline void cambi_move_columns(CambiContrastScratch *s, const CambiTile *t,
                                                const uint16_t *leaving, const uint16_t *entering)
{
    const ptrdiff_t pitch = t->pitch;
    const int count       = t->area.width + t->args.window - 1;

    for (int x = 0; x < count; x += 64) {
        uint8_t differs[64];

        for (int i = 0; i < 64; i++)
            differs[i] = -(leaving[x + i] != entering[x + i]);
        for (uint64_t bits = flag_bits(differs); bits; bits &= bits - 1) {
            const ptrdiff_t i = x + ff_ctzll(bits);

            s->columns[i * pitch + leaving[i]]--;
            s->columns[i * pitch + entering[i]]++;
        }
    }
}

/** Adds those of a row's windows that have a neighbouring level; returns the batch's new count. */
static av_always_inline int cambi_add_to_batch(CambiContrastScratch *s, int base, int nb_windows,
                                               ptrdiff_t count)
{
    for (int i = 1; i <= nb_windows; i++) {
        uint64_t below, above;

        memcpy(&below, s->windows[i], sizeof(below));
        memcpy(&above, s->windows[i] + CAMBI_STEPS + 1, sizeof(above));
        s->batch.below[count]   = below;
        s->batch.above[count]   = above;
        s->batch.own[count]     = s->windows[i][CAMBI_STEPS];
        s->batch.levels[count]  = base + s->window_places[i - 1];
        count                  += !!(below | above);
    }
    return (int)count;
}

/** The histogram of a window, for the places from first on. */
typedef struct CambiWindow {
    SixteenWords counts;
    ptrdiff_t first;
    ptrdiff_t x; ///< its leftmost column
} CambiWindow;

static av_always_inline void cambi_slide(CambiWindow *w, const uint8_t *columns, ptrdiff_t pitch,
                                         ptrdiff_t side)
{
    const uint8_t *leaving = columns + w->x++ * pitch + w->first;

    add_bytes(&w->counts, leaving, -1);
    add_bytes(&w->counts, leaving + side * pitch, 1);
}

/** Brings a window to a pixel, by sliding if that is near and its levels are within the span. */
static av_always_inline void cambi_move_window(CambiWindow *w, const uint8_t *columns,
                                               ptrdiff_t pitch, ptrdiff_t side, ptrdiff_t x,
                                               ptrdiff_t place)
{
    if (2 * (x - w->x) < side &&
        (size_t)(place - CAMBI_STEPS - w->first) < CAMBI_SPAN - 2 * CAMBI_STEPS) {
        while (w->x < x)
            cambi_slide(w, columns, pitch, side);
        return;
    }
    w->x      = x;
    w->first  = place - CAMBI_SPAN / 2;
    columns  += x * pitch + w->first;
    memset(&w->counts, 0, sizeof(w->counts));
    add_bytes(&w->counts, columns, 1);
    /* The side is odd. */
    for (ptrdiff_t i = 1; i < side; i += 2) {
        add_bytes(&w->counts, columns + i * pitch, 1);
        add_bytes(&w->counts, columns + (i + 1) * pitch, 1);
    }
}

/**
 * Finds the windows of a row's visible pixels, and returns their number. Each is stored so far
 * before its row of windows[], from 1 on, that this starts four levels below the pixel's.
 */
static av_noinline int cambi_count_row(CambiContrastScratch *s, const CambiTile *t,
                                       const uint16_t *places)
{
    const ptrdiff_t pitch = t->pitch, side = t->args.window, width = t->area.width;
    const uint16_t lowest = t->lowest - t->base, highest = t->highest - t->base;
    uint16_t *stored = (uint16_t *)s->windows, *stored_places = s->window_places;
    CambiWindow w = { .x = -side };

    for (ptrdiff_t left = 0; left < width; left += 64) {
        const ptrdiff_t right = FFMIN(left + 64, width);
        uint8_t visible[64];
        uint64_t bits;

        for (int i = 0; i < 64; i++)
            visible[i] = -((uint16_t)(places[left + i] - lowest) <= (uint16_t)(highest - lowest));
        bits = flag_bits(visible) & UINT64_MAX >> (left + 64 - right);
        while (bits) {
            const ptrdiff_t x = left + ff_ctzll(bits);
            size_t offset, last;

            cambi_move_window(&w, s->columns, pitch, side, x, places[x]);
            /* It slides on while it spans the next pixel's levels. One that is too dark gets no contrast. */
            last   = FFMIN(CAMBI_SPAN - 2 * CAMBI_STEPS - 1, highest - CAMBI_STEPS - w.first);
            offset = places[x] - CAMBI_STEPS - w.first;
            for (;;) {
                *stored_places++  = places[w.x];
                stored           += CAMBI_SPAN;
                memcpy(stored - offset, &w.counts, sizeof(w.counts));
                offset = places[w.x + 1] - CAMBI_STEPS - w.first;
                if (offset > last || w.x + 1 == right)
                    break;
                cambi_slide(&w, s->columns, pitch, side);
            }
            bits &= UINT64_MAX << (w.x - left) << 1;
        }
    }
    return (int)(stored_places - s->window_places);
}

/** One of the four 16-bit values that were copied into a word. */
static av_always_inline int cambi_count_at(uint64_t counts, int i)
{
    const uint32_t pair = counts >> 32 * (HAVE_BIGENDIAN ? 1 - i / 2 : i / 2);

    return (int)(i & 1 ? SECOND(pair) : FIRST(pair));
}

static av_noinline void cambi_finish_batch(const CambiBatch *batch, int count, const CambiTile *t,
                                           float *restrict contrasts)
{
    const CambiContrastArgs args = t->args;

    VECTORIZE
    for (int i = 0; i < count; i++) {
        float contrast = 0;

        Q_UNROLL
        for (int step = 1; step <= CAMBI_STEPS; step++) {
            const int own   = batch->own[i];
            const int other = FFMAX(cambi_count_at(batch->below[i], CAMBI_STEPS - step),
                                    cambi_count_at(batch->above[i], step - 1));
            const int visible =
                cambi_is_visible(batch->levels[i], step, args.darkest, args.brightest[step - 1]);
            const float candidate =
                cambi_step_contrast(step, own, visible ? other : 0, 1.0f / (float)(own + other));

            contrast = FFMAX(contrast, candidate);
        }
        contrasts[i] = contrast;
    }
}

static av_noinline void cambi_sum_contrasts(CambiContrastScratch *s, const float *contrasts,
                                            int count, int scale, int64_t *sums)
{
    int64_t total = 0;

    memset(s->digits, 0, sizeof(s->digits));
    VECTORIZE
    for (int i = 0; i < count; i++)
        total += cambi_key(contrasts[i]) >> 31 ? 0 : cambi_value(cambi_key(contrasts[i]));
    for (int i = 0; i < count; i++) {
        const uint32_t digit = cambi_leading_digits(cambi_key(contrasts[i]), 0);

        s->digits[i % CAMBI_HISTOGRAMS][FFMIN(digit, CAMBI_BINS)]++;
    }
    for (int i = 0; i < CAMBI_HISTOGRAMS; i++) {
        for (int bin = 0; bin < CAMBI_BINS; bin++)
            sums[CAMBI_SUM_BIN(scale, bin)] += s->digits[i][bin];
        count -= (int)s->digits[i][CAMBI_BINS];
    }
    sums[CAMBI_SUM_TOTAL(scale)]  += total;
    sums[CAMBI_SUM_EXCESS(scale)] += count;
}

/** Returns how many contrasts it stored, which include all that are not zero. */
static int cambi_find_contrasts(const CpuPass *pass, CambiContrastScratch *s, CambiTile *t,
                                float *contrasts)
{
    const int side = t->args.window;
    int stored = 0, count = 0;

    /* An odd multiple of the span spreads the columns over the sets of the cache. */
    t->base  = t->lowest - CAMBI_SPAN / 2;
    t->pitch = FFALIGN(t->highest - t->lowest + CAMBI_SPAN + 1, CAMBI_SPAN) | CAMBI_SPAN;
    cambi_find_places(pass, s, t);
    memset(s->columns, 0, (size_t)(t->area.width + side - 1) * t->pitch);

    for (int i = 1; i < side; i++)
        cambi_move_columns(s, t, s->places[0], s->places[i]);
    for (int y = 0; y < t->area.height; y++) {
        cambi_move_columns(s, t, s->places[y], s->places[y + side]);
        count = cambi_add_to_batch(
            s, t->base, cambi_count_row(s, t, s->places[y + 1 + side / 2] + side / 2), count);
        if (count >= CAMBI_BATCH || y == t->area.height - 1) {
            cambi_finish_batch(&s->batch, count, t, contrasts + stored);
            stored += count;
            count   = 0;
        }
    }
    return stored;
}

/** Gives a tile of the stack the coordinates of its scale, and cuts it to that. */
static CambiScale cambi_locate(CpuTile *tile, int width, int height)
{
    const CambiScale scale = cambi_scale_at(width, height, tile->y);

    tile->y      -= scale.top;
    tile->width   = FFMIN(tile->width, scale.width - tile->x);
    tile->height  = FFMIN(tile->height, scale.height - tile->y);
    return scale;
}

/** The order of a scale's contrasts does not matter, so those of a tile lie together. */
static void cambi_contrast_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    CambiTile t = { .args = *(const CambiContrastArgs *)pass->args, .area = tile };
    float *contrasts;
    int stored = 0;

    t.scale = cambi_locate(&t.area, t.args.width, t.args.height);
    if (t.area.width <= 0)
        return;
    if (!t.area.x && !t.area.y)
        sums[CAMBI_SUM_EXCESS(t.scale.index)] -= cambi_pooled(t.scale);

    contrasts = (float *)pass->targets[0] +
                (t.scale.first + t.area.y * t.scale.width + t.area.x * t.area.height);
    cambi_find_range(pass, &t);
    if (t.lowest <= t.highest)
        stored = cambi_find_contrasts(pass, scratch, &t, contrasts);
    if (stored)
        cambi_sum_contrasts(scratch, contrasts, stored, t.scale.index, sums);
    memset(contrasts + stored, 0, (t.area.width * t.area.height - stored) * sizeof(*contrasts));
}

static av_cold void cambi_contrast_bind(CpuPass *pass)
{
    pass->run          = cambi_contrast_tile;
    pass->scratch_size = sizeof(CambiContrastScratch);
    pass->tile_width   = CAMBI_TILE_WIDTH;
    pass->tile_height  = CAMBI_STACK_ROWS;
}

static CambiCut cambi_find_cut(const int64_t *before, int scale)
{
    CambiCut cut = { 0, (int)before[CAMBI_SUM_EXCESS(scale)] };

    for (int bin = 0; bin == cut.bin; bin++)
        cut = cambi_advance_cut(cut, bin, 1, (int)before[CAMBI_SUM_BIN(scale, bin)]);
    return cut;
}

/** Makes the next digit's histogram for one bin, and returns the total of the bins below that. */
static int64_t cambi_sort_contrasts(const float *contrasts, int count, int digit, uint32_t lowest,
                                    uint32_t at_cut, int64_t *histogram)
{
    int64_t dropped = 0;

    for (; count > 0; count -= 64, contrasts += 64) {
        const int size     = FFMIN(count, 64);
        uint8_t inside[64] = { 0 };

        VECTORIZE
        for (int i = 0; i < size; i++) {
            const uint32_t key    = cambi_key(contrasts[i]);
            const uint32_t digits = cambi_leading_digits(key, digit);

            dropped   += digits - lowest < at_cut - lowest ? cambi_value(key) : 0;
            inside[i]  = -(digits == at_cut);
        }
        for (uint64_t bits = flag_bits(inside); bits; bits &= bits - 1)
            histogram[cambi_leading_digits(cambi_key(contrasts[ff_ctzll(bits)]), digit + 1) %
                      CAMBI_BINS]++;
    }
    return dropped;
}

/** See kernels/cambi_select.cu. */
static void cambi_select_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const CambiSelectArgs *args = pass->args;
    const CambiScale scale      = cambi_locate(&tile, args->width, args->height);
    const int64_t *before       = pass->sources[0];
    const uint32_t lowest       = (uint32_t)before[CAMBI_SUM_PREFIX(scale.index)] * CAMBI_BINS;
    CambiCut cut;

    if (!tile.y)
        sums[CAMBI_SUM_TOTAL(scale.index)] += before[CAMBI_SUM_TOTAL(scale.index)];
    if (before[CAMBI_SUM_EXCESS(scale.index)] <= 0 || tile.height <= 0)
        return;

    cut = cambi_find_cut(before, scale.index);
    if (!tile.y) {
        sums[CAMBI_SUM_EXCESS(scale.index)] += cut.excess;
        sums[CAMBI_SUM_PREFIX(scale.index)] += lowest + cut.bin;
    }
    sums[CAMBI_SUM_TOTAL(scale.index)] -=
        cambi_sort_contrasts((const float *)pass->sources[1] + (scale.first + tile.y * scale.width),
                             tile.height * scale.width, args->digit, lowest, lowest + cut.bin,
                             &sums[CAMBI_SUM_BIN(scale.index, 0)]);
}

static void cambi_last_round_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const int64_t *before = pass->sources[0];

    for (int scale = tile.y; scale < tile.y + tile.height; scale++) {
        CambiCut cut;

        sums[CAMBI_SUM_TOTAL(scale)] += before[CAMBI_SUM_TOTAL(scale)];
        if (before[CAMBI_SUM_EXCESS(scale)] <= 0)
            continue;
        cut = cambi_find_cut(before, scale);
        for (int bin = 0; bin <= cut.bin; bin++)
            sums[CAMBI_SUM_TOTAL(scale)] -=
                cambi_dropped_from_bin((uint32_t)before[CAMBI_SUM_PREFIX(scale)], cut, bin,
                                       (int)before[CAMBI_SUM_BIN(scale, bin)]);
    }
}

static av_cold void cambi_select_bind(CpuPass *pass)
{
    const CambiSelectArgs *args = pass->args;

    pass->run         = args->digit < CAMBI_DIGITS - 1 ? cambi_select_tile : cambi_last_round_tile;
    pass->tile_width  = 1;
    pass->tile_height = CAMBI_SELECT_TILE_HEIGHT;
}
