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
 * VIF on the CPU.
 *
 * Both passes of the filter are dot products of 16-bit pairs: of two rows in the
 * vertical pass, of two columns in the horizontal one. The same pairs, under
 * weights moved by one place, give the even and the odd outputs. The products of
 * samples take 32 bits and are filtered in halves, which is exact.
 */

#include "libavfilter/quality/metrics/vif_math.h"

#include "pass.h"
#include "rows.h"
#include "vif_log.h"

#define VIF_TILE_WIDTH  480
#define VIF_TILE_HEIGHT 64
/** The radius in whole pairs, and the pairs under a filter. */
#define VIF_MARGIN(scale) ((VIF_RADIUS(scale) + 1) / 2)
#define VIF_PAIRS(scale)  (2 * VIF_MARGIN(scale) + 1)
/** The pairs in a row of a tile, with its margins. */
#define VIF_SPAN (VIF_TILE_WIDTH / 2 + MAX_LANES)
/** Makes an unsigned 16-bit value fit the signed dot product. */
#define VIF_BIAS 0x8000u

/** What is filtered. The upper half of a product follows the lower. */
enum VifTerm {
    VIF_X,
    VIF_Y,
    VIF_XX,
    VIF_YY       = VIF_XX + 2,
    VIF_XY       = VIF_YY + 2,
    VIF_NB_TERMS = VIF_XY + 2,
};

/** Two rows of a term, biased: [parity of the column][2 * (column / 2) + row]. */
typedef uint16_t VifRowPair[2][2 * VIF_SPAN];
/** One row of a term after the vertical pass, biased. */
typedef uint16_t VifRow[2 * VIF_SPAN];

typedef struct VifScratch {
    uint16_t samples[2][2 * VIF_SPAN];
    struct {
        VifRowPair terms[VIF_NB_TERMS];
        uint8_t skew[5 * CACHE_LINE]; ///< or all taps would fall in one set of the cache
    } ring[VIF_PAIRS(0)];
    VifRow vertical[2][VIF_NB_TERMS];
    /** Of x, y, xx, yy and xy: the even columns, then the odd ones. */
    uint32_t means[5][VIF_TILE_WIDTH];
    uint32_t variance[VIF_TILE_WIDTH], signal[VIF_TILE_WIDTH], noise[VIF_TILE_WIDTH];
    uint32_t flat_variance[VIF_TILE_WIDTH];
} VifScratch;

/** Two rows or columns of filter outputs. */
typedef struct VifSums {
    Lanes even, odd;
} VifSums;

/** The last scale's central tap fits 15 bits only if all its taps, which are even, are halved. */
static av_always_inline int vif_tap_shift(int scale)
{
    return vif_taps[scale][0] > INT16_MAX;
}

static av_always_inline uint32_t vif_tap(int scale, int offset)
{
    return FFABS(offset) > VIF_RADIUS(scale)
               ? 0
               : vif_taps[scale][FFABS(offset)] >> vif_tap_shift(scale);
}

static av_always_inline Lanes vif_add_pairs(Lanes sum, Lanes pairs, int scale, int offset)
{
    const uint32_t weights = PAIR(vif_tap(scale, offset), vif_tap(scale, offset + 1));

    return weights ? add_dot(sum, pairs, weights) : sum;
}

/**
 * Filters two runs of pairs, which share the loads of the weights. Pair k of run j
 * is at taps[k] + offset + j * distance. The sums are free of the bias.
 */
static av_always_inline void vif_filter(VifSums sums[2], const uint16_t *const *taps,
                                        ptrdiff_t offset, ptrdiff_t distance, int scale)
{
    const Lanes start = fill_lanes(VIF_BIAS << (16 - vif_tap_shift(scale)));

    sums[0] = sums[1] = (VifSums){ start, start };
    Q_UNROLL
    for (int k = 0; k < VIF_PAIRS(0); k++) {
        Q_UNROLL
        for (int j = 0; j < 2; j++) {
            if (k < VIF_PAIRS(scale)) {
                const Lanes pairs = load_lanes(taps[k] + offset + j * distance);
                const int first   = 2 * (k - VIF_MARGIN(scale));

                sums[j].even = vif_add_pairs(sums[j].even, pairs, scale, first);
                sums[j].odd  = vif_add_pairs(sums[j].odd, pairs, scale, first - 1);
            }
        }
    }
    Q_UNROLL
    for (int j = 0; j < 2; j++) {
        sums[j].even <<= vif_tap_shift(scale);
        sums[j].odd  <<= vif_tap_shift(scale);
    }
}

static av_always_inline Lanes vif_round(Lanes v, int bits)
{
    return (v + (1u << bits >> 1)) >> bits;
}

static av_always_inline void vif_store_pairs(uint16_t *row, Lanes first, Lanes second)
{
    store_lanes(row, PAIR(first & 0xffff, second & 0xffff) ^ PAIR(VIF_BIAS, VIF_BIAS));
}

/** Reads rows y and y + 1, and makes all their terms. */
static av_always_inline void vif_read(VifScratch *s, VifRowPair *terms, const CpuPass *pass,
                                      CpuTile tile, int y, int scale, int deep)
{
    const int width = tile.width + 4 * VIF_MARGIN(scale);
    const int count = 2 * whole_vectors((width + 1) / 2);

    for (int term = VIF_X; term <= VIF_Y; term++) {
        const CpuPlane *plane = &pass->in[term == VIF_X ? QUALITY_REFERENCE : QUALITY_DISTORTED];

        for (int row = 0; row < 2; row++)
            read_mirrored(s->samples[row], plane, tile.x - 2 * VIF_MARGIN(scale), y + row, width,
                          MIRROR_SKIP_EDGE);
        for (int i = 0; i < count; i += 2 * LANES) {
            const Lanes upper = load_lanes(&s->samples[0][i]),
                        lower = load_lanes(&s->samples[1][i]);

            vif_store_pairs(&terms[term][0][i], FIRST(upper), FIRST(lower));
            vif_store_pairs(&terms[term][1][i], SECOND(upper), SECOND(lower));
        }
    }

    for (int parity = 0; parity < 2; parity++) {
        VECTORIZE_WORDS
        for (int i = 0; i < count; i++) {
            const uint16_t a = terms[VIF_X][parity][i] ^ VIF_BIAS;
            const uint16_t b = terms[VIF_Y][parity][i] ^ VIF_BIAS;

            terms[VIF_XX][parity][i] = (uint32_t)a * a ^ VIF_BIAS;
            terms[VIF_YY][parity][i] = (uint32_t)b * b ^ VIF_BIAS;
            terms[VIF_XY][parity][i] = (uint32_t)a * b ^ VIF_BIAS;
            if (deep) {
                terms[VIF_XX + 1][parity][i] = (uint16_t)((uint32_t)a * a >> 16) ^ VIF_BIAS;
                terms[VIF_YY + 1][parity][i] = (uint16_t)((uint32_t)b * b >> 16) ^ VIF_BIAS;
                terms[VIF_XY + 1][parity][i] = (uint16_t)((uint32_t)a * b >> 16) ^ VIF_BIAS;
            }
        }
    }
}

static av_always_inline void vif_filter_down(VifSums columns[2], const uint16_t *const *window,
                                             int term, int i, int scale)
{
    vif_filter(columns, window, (ptrdiff_t)term * 4 * VIF_SPAN + i, (ptrdiff_t)2 * VIF_SPAN, scale);
}

static av_always_inline void vif_filter_across(VifSums terms[2], const uint16_t *row, int scale)
{
    const uint16_t *taps[VIF_PAIRS(0)];

    Q_UNROLL
    for (ptrdiff_t k = 0; k < VIF_PAIRS(0); k++)
        taps[k] = row + 2 * k;
    vif_filter(terms, taps, 0, (ptrdiff_t)2 * VIF_SPAN, scale);
}

static av_always_inline void vif_vertical_samples(VifScratch *s, const uint16_t *const *window,
                                                  int count, int scale, int depth, int rows)
{
    for (int term = VIF_X; term <= VIF_Y; term++) {
        for (int i = 0; i < count; i += 2 * LANES) {
            VifSums v[2];

            vif_filter_down(v, window, term, i, scale);
            vif_store_pairs(&s->vertical[0][term][i], vif_round(v[0].even, depth),
                            vif_round(v[1].even, depth));
            if (rows > 1)
                vif_store_pairs(&s->vertical[1][term][i], vif_round(v[0].odd, depth),
                                vif_round(v[1].odd, depth));
        }
    }
}

static av_always_inline void vif_store_halves(VifRow *halves, int i, Lanes first, Lanes second)
{
    vif_store_pairs(&halves[0][i], first, second);
    vif_store_pairs(&halves[1][i], first >> 16, second >> 16);
}

static av_always_inline void vif_vertical_products(VifScratch *s, const uint16_t *const *window,
                                                   int count, int scale, int depth, int deep)
{
    const int bits = 2 * depth - 16;

    for (int term = VIF_XX; term < VIF_NB_TERMS; term += 2) {
        for (int i = 0; i < count; i += 2 * LANES) {
            VifSums v[2], high[2];

            vif_filter_down(v, window, term, i, scale);
            if (deep) {
                vif_filter_down(high, window, term + 1, i, scale);
                Q_UNROLL
                for (int j = 0; j < 2; j++) {
                    v[j].even = (high[j].even << (16 - bits)) + vif_round(v[j].even, bits);
                    v[j].odd  = (high[j].odd << (16 - bits)) + vif_round(v[j].odd, bits);
                }
            }
            vif_store_halves(&s->vertical[0][term], i, v[0].even, v[1].even);
            vif_store_halves(&s->vertical[1][term], i, v[0].odd, v[1].odd);
        }
    }
}

static av_always_inline void vif_horizontal(VifScratch *s, int row, int half, int scale)
{
    for (ptrdiff_t i = 0; i < half; i += LANES) {
        VifSums v[2];

        vif_filter_across(v, &s->vertical[row][VIF_X][2 * i], scale);
        Q_UNROLL
        for (int j = 0; j < 2; j++) {
            store_lanes(&s->means[j][i], v[j].even);
            store_lanes(&s->means[j][half + i], v[j].odd);
        }
    }
    for (int term = VIF_XX; term < VIF_NB_TERMS; term += 2) {
        uint32_t *means = s->means[1 + term / 2];

        for (ptrdiff_t i = 0; i < half; i += LANES) {
            VifSums v[2];

            vif_filter_across(v, &s->vertical[row][term][2 * i], scale);
            store_lanes(&means[i], v[1].even + vif_round(v[0].even, 16));
            store_lanes(&means[half + i], v[1].odd + vif_round(v[0].odd, 16));
        }
    }
}

/** Makes the next scale's row that lies on row y. */
static av_always_inline void vif_reduce(VifScratch *s, const CpuPass *pass, CpuTile tile, int y,
                                        const uint16_t *const *window, int scale, int depth)
{
    const int skipped = VIF_MARGIN(scale) - VIF_MARGIN(scale + 1);
    const int count   = tile.width / 2;

    vif_vertical_samples(s, window + skipped, tile.width + 4 * VIF_MARGIN(scale), scale + 1, depth,
                         1);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        VifSums v[2];

        vif_filter_across(v, &s->vertical[0][VIF_X][2 * (i + skipped)], scale + 1);
        store_lanes(&s->means[VIF_X][i], vif_round(v[VIF_X].even, 16));
        store_lanes(&s->means[VIF_Y][i], vif_round(v[VIF_Y].even, 16));
    }
    for (int term = VIF_X; term <= VIF_Y; term++) {
        uint16_t *out =
            output_row(pass, term == VIF_X ? QUALITY_REFERENCE : QUALITY_DISTORTED, y / 2);

        VECTORIZE_WORDS
        for (int i = 0; i < count; i++)
            out[tile.x / 2 + i] = s->means[term][i];
    }
}

static void vif_clear_means(VifScratch *s, int begin, int end)
{
    for (int term = 0; begin < end && term < 5; term++)
        memset(&s->means[term][begin], 0, (end - begin) * sizeof(**s->means));
}

static av_always_inline int vif_fast_log(uint32_t v)
{
    return vif_computed_log(v, HAS_FMA);
}

static av_always_inline VifPixel vif_stored_pixel(const VifScratch *s, int i)
{
    return (VifPixel){ .variance = s->variance[i], .signal = s->signal[i], .noise = s->noise[i] };
}

static av_always_inline int vif_sum_received(const VifScratch *s, VifGainLimit limit, int count)
{
    int sum = 0;

    INTERLEAVE(2)
    for (int i = 0; i < count; i++)
        sum += vif_fast_log(vif_received(vif_stored_pixel(s, i), limit));
    return sum;
}

/** The usual limits are whole, and need no wide products. Inlined, it would be merged away. */
static av_noinline int vif_sum_received_whole(const VifScratch *s, VifGainLimit limit, int count)
{
    limit.fraction = 0;
    return vif_sum_received(s, limit, count);
}

/** In one loop, the chains of dependent steps would be too long to overlap. */
static av_noinline void vif_score_row(VifScratch *s, const VifArgs *args, int width, int64_t *sums)
{
    const int half     = whole_vectors((width + 1) / 2);
    uint32_t flat_high = 0, flat_low = 0, detailed = 0;
    int noise = 0, sent = 0;

    vif_clear_means(s, (width + 1) / 2, half);
    vif_clear_means(s, half + width / 2, 2 * half);

    INTERLEAVE(2)
    for (int i = 0; i < 2 * half; i++) {
        const VifPixel pixel = vif_pixel(s->means[0][i], s->means[1][i], s->means[2][i],
                                         s->means[3][i], s->means[4][i]);

        s->variance[i]       = pixel.variance;
        s->signal[i]         = pixel.signal;
        s->noise[i]          = pixel.noise;
        s->flat_variance[i]  = pixel.flat_variance;
        detailed            += pixel.detailed;
    }
    INTERLEAVE(2)
    for (int i = 0; i < 2 * half; i++) {
        noise     += vif_fast_log(s->noise[i]);
        sent      += vif_fast_log(vif_sent(vif_stored_pixel(s, i)));
        flat_high += s->flat_variance[i] >> 16;
        flat_low  += s->flat_variance[i] & 0xffff;
    }

    for (int k = 0; k < args->nb_limits; k++, sums += VIF_NB_RESULTS) {
        const VifGainLimit limit = args->limits[k];
        const int received       = limit.fraction ? vif_sum_received(s, limit, 2 * half)
                                                  : vif_sum_received_whole(s, limit, 2 * half);

        sums[VIF_SUM_NUMERATOR]     += received - noise;
        sums[VIF_SUM_DENOMINATOR]   += sent;
        sums[VIF_SUM_FLAT_VARIANCE] += ((int64_t)flat_high << 16) + flat_low;
        sums[VIF_SUM_DETAILED]      += detailed;
    }
}

/** deep is 0 only for 8-bit samples, whose products have no upper half. */
static av_always_inline void vif_scale_tile(const CpuPass *pass, CpuTile tile, VifScratch *s,
                                            int64_t *sums, int scale, int deep)
{
    const VifArgs *args = pass->args;
    const int depth     = scale ? 16 : deep ? args->depth : 8;
    const int count     = tile.width + 4 * VIF_MARGIN(scale);
    const int end       = tile.y + tile.height;

    /* y is the first row of the pair in the middle of the window. */
    for (int n = 0, y = tile.y - 4 * VIF_MARGIN(scale); y < end; n++, y += 2) {
        const uint16_t *window[VIF_PAIRS(0)];

        vif_read(s, s->ring[n % VIF_PAIRS(scale)].terms, pass, tile, y + 2 * VIF_MARGIN(scale),
                 scale, deep);
        if (y < tile.y)
            continue;
        for (int k = 0; k < VIF_PAIRS(scale); k++)
            window[k] = (const uint16_t *)s->ring[(n + 1 + k) % VIF_PAIRS(scale)].terms;

        if (scale < VIF_SCALES - 1 && y + 1 < end)
            vif_reduce(s, pass, tile, y, window, scale, depth);
        vif_vertical_samples(s, window, count, scale, depth, 2);
        vif_vertical_products(s, window, count, scale, depth, deep);
        for (int row = 0; row < FFMIN(end - y, 2); row++) {
            vif_horizontal(s, row, whole_vectors((tile.width + 1) / 2), scale);
            vif_score_row(s, args, tile.width, sums);
        }
    }
}

static void vif_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const VifArgs *args = pass->args;

    if (args->scale == 3)
        vif_scale_tile(pass, tile, scratch, sums, 3, 1);
    else if (args->scale == 2)
        vif_scale_tile(pass, tile, scratch, sums, 2, 1);
    else if (args->scale == 1)
        vif_scale_tile(pass, tile, scratch, sums, 1, 1);
    else if (args->depth > 8)
        vif_scale_tile(pass, tile, scratch, sums, 0, 1);
    else
        vif_scale_tile(pass, tile, scratch, sums, 0, 0);
}

static av_cold void vif_bind(CpuPass *pass)
{
    const VifArgs *args = pass->args;

    pass->run          = vif_tile;
    pass->scratch_size = sizeof(VifScratch);
    pass->tile_width   = VIF_TILE_WIDTH;
    pass->tile_height  = args->scale ? VIF_TILE_HEIGHT / 2 : VIF_TILE_HEIGHT;
    if (pass->sources[0])
        ff_quality_cpu_planes(pass->in, pass->sources[0], pass->width, pass->height, 16);
    if (pass->targets[0])
        ff_quality_cpu_planes(pass->out, pass->targets[0], pass->width / 2, pass->height / 2, 16);
}
