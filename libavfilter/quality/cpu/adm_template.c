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
 * ADM on the CPU. A tile is transformed row by row. Each measure keeps the masking of the last
 * three rows, and scores the middle one.
 *
 * Both passes of the transform are dot products of 16-bit pairs: of two rows, then of two columns.
 * A wider value is filtered in two signed halves, which is exact. Each row of a stored area is
 * the lower halves of the distorted picture, any upper halves, and then the same of the reference.
 */

#include "libavutil/intreadwrite.h"

#include "libavfilter/quality/metrics/adm_math.h"

#include "pass.h"
#include "rows.h"

/** The positions in a row of a tile, with one more on either side. */
#define ADM_SPAN        416
#define ADM_TILE_HEIGHT 48
/** The most positions that a loop takes at a time. It may begin at any, and has no scalar tail. */
#define ADM_STEP (2 * MAX_LANES)
#define ADM_ROOM (ADM_SPAN + ADM_STEP)

/** The 16-bit halves in a value that a scale reads, and in one after the vertical pass. */
#define ADM_INPUT_HALVES(scale)  ((scale) > 1 ? 2 : 1)
#define ADM_COLUMN_HALVES(scale) ((scale) > 0 ? 2 : 1)

typedef struct AdmTransform {
    uint16_t rows[2][2][2 * ADM_ROOM];                     ///< [half][row]
    uint32_t row_pairs[QUALITY_NB_INPUTS][2][2][ADM_ROOM]; ///< [input][half][parity of the column]
    uint32_t column_pairs[2][2][ADM_ROOM];                 ///< [wavelet][half]
    int low[QUALITY_NB_INPUTS][ADM_ROOM];
    int bands[QUALITY_NB_INPUTS][ADM_BANDS][ADM_ROOM];
} AdmTransform;

/** What a measure keeps of one row. */
typedef struct AdmRow {
    uint32_t neighbour[MAX_LANES + ADM_ROOM]; ///< starts at MAX_LANES
    uint32_t centre[ADM_ROOM];                ///< less the neighbour term
    int contrast[ADM_BANDS][ADM_ROOM];
} AdmRow;

typedef struct AdmScratch {
    AdmTransform transform;
    int scored[ADM_ROOM]; ///< all ones or zero
    uint32_t sizes[ADM_BANDS][ADM_ROOM];
    int aligned[ADM_ROOM];
    int restored[ADM_BANDS][ADM_ROOM];
    AdmRow rows[ADM_MAX_MEASURES][3];
} AdmScratch;

/** The columns of the input under a row of a tile. */
typedef struct AdmInput {
    int x, count;
    int begin, end; ///< those that can be read, counted from x
} AdmInput;

/** The scored part of a tile. */
typedef struct AdmRegion {
    int left, right, top, bottom;
    int skipped; ///< transformed positions before the one on its left
} AdmRegion;

static av_always_inline uint16_t *adm_stored_row(const void *area, int width, int y, int input,
                                                 int half, int halves)
{
    return (uint16_t *)area +
           (ptrdiff_t)ADM_PITCH(width) * ((y * QUALITY_NB_INPUTS + input) * halves + half);
}

static av_always_inline void adm_read(uint16_t *row, const CpuPass *pass, AdmInput in, int y,
                                      int input, int half, int scale)
{
    const AdmArgs *args = pass->args;

    y = adm_mirror(y, args->input_height);
    if (scale)
        memcpy(row + in.begin,
               adm_stored_row(pass->sources[0], args->source_width, y - args->source_top, input,
                              half, ADM_INPUT_HALVES(scale)) +
                   (in.x + in.begin - args->source_left),
               (in.end - in.begin) * sizeof(*row));
    else
        read_row(row + in.begin, &pass->in[input], in.x + in.begin, y, in.end - in.begin);

    if (in.x < 0)
        row[-1 - in.x] = row[1 - in.x];
    for (int x = args->input_width; x < FFMIN(args->input_width + 2, in.x + in.count); x++)
        row[x - in.x] = row[FFMAX(adm_mirror(x, args->input_width) - in.x, 0)];
}

/** Filters four values, of which there are two pairs of each half, and drops the low bits. */
static av_always_inline Lanes adm_dot(int wavelet, const Lanes first[2], const Lanes second[2],
                                      int halves, int offset, int bits)
{
    const int *taps            = adm_taps[wavelet];
    const uint32_t first_taps  = PAIR(taps[0] & 0xffffu, taps[1] & 0xffffu);
    const uint32_t second_taps = PAIR(taps[2] & 0xffffu, taps[3] & 0xffffu);
    const Lanes sum =
        add_dot(add_dot(fill_lanes(offset), first[0], first_taps), second[0], second_taps);
    const Lanes lower = (Lanes)((SignedLanes)sum >> bits);

    if (halves == 1)
        return lower;
    return lower + (add_dot(add_dot(fill_lanes(0), first[1], first_taps), second[1], second_taps)
                    << (16 - bits));
}

/** The upper half that goes with a signed lower one. */
#define ADM_UPPER_HALF(v) (((v) + 0x8000u) >> 16)

/** Reads the last two rows under row y. That row is right if the last call was for the one above. */
static av_always_inline void adm_vertical(AdmTransform *t, const CpuPass *pass, AdmInput in, int y,
                                          int input, int scale)
{
    const int depth = ((const AdmArgs *)pass->args)->depth;
    const int bits  = ADM_VERTICAL_BITS(scale, depth);
    /* Only 16-bit samples need mid-gray subtracted beforehand, to fit the signed dot product. */
    const uint32_t bias = !scale && depth == 16 ? PAIR(0x8000u, 0x8000u) : 0;
    const int rounding  = 1 << bits >> 1;
    const int offsets[] = { scale || bias ? rounding : rounding * (1 - ADM_LOW_GAIN), rounding };

    for (int half = 0; half < ADM_INPUT_HALVES(scale); half++)
        for (int row = 0; row < 2; row++)
            adm_read(t->rows[half][row], pass, in, 2 * y + 1 + row, input, half, scale);

    for (ptrdiff_t i = 0; i < in.count / 2; i += LANES) {
        Lanes above[2][2], below[2][2]; /* [parity][half] */

        Q_UNROLL
        for (int half = 0; half < ADM_INPUT_HALVES(scale); half++) {
            const Lanes upper = load_lanes(&t->rows[half][0][2 * i]) ^ bias;
            const Lanes lower = load_lanes(&t->rows[half][1][2 * i]) ^ bias;

            below[0][half] = PAIR(FIRST(upper), FIRST(lower));
            below[1][half] = PAIR(SECOND(upper), SECOND(lower));
            Q_UNROLL
            for (int parity = 0; parity < 2; parity++) {
                above[parity][half] = load_lanes(&t->row_pairs[input][half][parity][i]);
                store_lanes(&t->row_pairs[input][half][parity][i], below[parity][half]);
            }
        }
        Q_UNROLL
        for (int wavelet = 0; wavelet < 2; wavelet++) {
            const Lanes even = adm_dot(wavelet, above[0], below[0], ADM_INPUT_HALVES(scale),
                                       offsets[wavelet], bits);
            const Lanes odd  = adm_dot(wavelet, above[1], below[1], ADM_INPUT_HALVES(scale),
                                       offsets[wavelet], bits);

            store_lanes(&t->column_pairs[wavelet][0][i], PAIR(even & 0xffff, odd & 0xffff));
            if (ADM_COLUMN_HALVES(scale) > 1)
                store_lanes(&t->column_pairs[wavelet][1][i],
                            PAIR(ADM_UPPER_HALF(even), ADM_UPPER_HALF(odd)));
        }
    }
}

static av_always_inline void adm_horizontal(AdmTransform *t, int count, int input, int scale)
{
    const int bits           = ADM_HORIZONTAL_BITS(scale);
    int *const outputs[2][2] = {
        { t->low[input], t->bands[input][ADM_VERTICAL] },
        { t->bands[input][ADM_HORIZONTAL], t->bands[input][ADM_DIAGONAL] },
    };

    for (ptrdiff_t i = 0; i < count; i += LANES) {
        Q_UNROLL
        for (int down = 0; down < 2; down++) {
            Lanes first[2], second[2];

            Q_UNROLL
            for (int half = 0; half < ADM_COLUMN_HALVES(scale); half++) {
                first[half]  = load_lanes(&t->column_pairs[down][half][i]);
                second[half] = load_lanes(&t->column_pairs[down][half][i + 1]);
            }
            Q_UNROLL
            for (int across = 0; across < 2; across++)
                store_lanes(&outputs[down][across][i],
                            adm_dot(across, first, second, ADM_COLUMN_HALVES(scale),
                                    1 << (bits - 1), bits));
        }
    }
}

static av_always_inline void adm_store_low_pass(const AdmTransform *t, const CpuPass *pass,
                                                CpuTile tile, int row, int input, int scale)
{
    const int halves = ADM_INPUT_HALVES(scale + 1);

    Q_UNROLL
    for (int half = 0; half < halves; half++) {
        uint16_t *target =
            adm_stored_row(pass->targets[0], pass->width, row, input, half, halves) + tile.x;

        VECTORIZE
        for (int i = 0; i < tile.width; i++)
            target[i] =
                half ? ADM_UPPER_HALF(t->low[input][1 + i]) : (uint32_t)t->low[input][1 + i];
    }
}

/** Takes the sizes two at a time, which suits multipliers with 64-bit lanes. */
static av_always_inline uint64_t adm_sum_cubes(const uint32_t *sizes, int count, int of_reference,
                                               int bits, int band, int scale)
{
    uint64_t sum = 0;

    VECTORIZE_BY(LANES / 2 + (LANES == 1), 2)
    for (ptrdiff_t i = 0; i < count / 2; i++) {
        const uint64_t two = AV_RN64A(sizes + 2 * i);

        Q_UNROLL
        for (int k = 0; k < 2; k++) {
            const uint32_t size = (uint32_t)(two >> 32 * k);

            sum += adm_product(of_reference ? adm_reference_square(scale, size)
                                            : adm_visible_square(scale, band, size),
                               size, bits);
        }
    }
    return sum;
}

static av_always_inline uint64_t adm_sum_reference(AdmScratch *s, const int *ref, int count,
                                                   int bits, int scale)
{
    VECTORIZE
    for (int i = 0; i < count; i++)
        s->sizes[0][i] = adm_abs(ref[i]) & s->scored[i];
    return adm_sum_cubes(s->sizes[0], count, 1, adm_reference_shift(scale, bits), 0, scale);
}

static av_noinline void adm_align_row(AdmScratch *s, int skipped, int count)
{
    const int *ref_h  = s->transform.bands[QUALITY_REFERENCE][ADM_HORIZONTAL] + skipped;
    const int *ref_v  = s->transform.bands[QUALITY_REFERENCE][ADM_VERTICAL] + skipped;
    const int *dist_h = s->transform.bands[QUALITY_DISTORTED][ADM_HORIZONTAL] + skipped;
    const int *dist_v = s->transform.bands[QUALITY_DISTORTED][ADM_VERTICAL] + skipped;
    int verdicts      = 0;

    VECTORIZE
    for (int i = 0; i < count; i++)
        verdicts |= s->aligned[i] =
            adm_estimate_alignment(ref_h[i], ref_v[i], dist_h[i], dist_v[i]);
    for (int i = 0; verdicts & ADM_UNDECIDED && i < count; i++)
        if (s->aligned[i] == ADM_UNDECIDED)
            s->aligned[i] = adm_exact_alignment(ref_h[i], ref_v[i], dist_h[i], dist_v[i]);
}

static av_always_inline void adm_restore_row(AdmScratch *s, int skipped, int count, int scale)
{
    for (int band = 0; band < ADM_BANDS; band++) {
        const int *ref  = s->transform.bands[QUALITY_REFERENCE][band] + skipped;
        const int *dist = s->transform.bands[QUALITY_DISTORTED][band] + skipped;

        INTERLEAVE(2)
        for (int i = 0; i < count; i++)
            s->restored[band][i] = adm_restore(scale, ref[i], dist[i]);
    }
}

static av_always_inline void adm_mask_row(AdmRow *row, const AdmScratch *s, AdmMeasure measure,
                                          int skipped, int count, int scale)
{
    VECTORIZE
    for (int i = 0; i < count; i++) {
        uint32_t centre = 0, neighbour = 0;

        Q_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int dist   = s->transform.bands[QUALITY_DISTORTED][band][skipped + i];
            const int added  = adm_added(scale, s->restored[band][i], dist, s->aligned[i], measure);
            const int signal = adm_signal(added, dist, measure);
            const AdmMasking masking = adm_masking(scale, band, dist - signal, measure);

            row->contrast[band][i]  = adm_contrast(scale, band, signal, measure);
            centre                 += masking.centre;
            neighbour              += masking.neighbour;
        }
        row->neighbour[MAX_LANES + i] = neighbour;
        row->centre[i]                = centre - neighbour;
    }
}

static av_always_inline void adm_score_row(AdmScratch *s, uint64_t *sums, ptrdiff_t step,
                                           const AdmRow *above, const AdmRow *row,
                                           const AdmRow *below, int count, int bits, int scale)
{
    VECTORIZE
    for (int i = 0; i < count; i++) {
        uint32_t threshold = row->centre[i];

        Q_UNROLL
        for (int k = MAX_LANES - 1; k <= MAX_LANES + 1; k++)
            threshold += above->neighbour[i + k] + row->neighbour[i + k] + below->neighbour[i + k];
        Q_UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            s->sizes[band][i] =
                adm_visible(scale, band, row->contrast[band][i], threshold) & s->scored[i];
    }
    Q_UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band * step] += adm_sum_cubes(s->sizes[band], count, 0,
                                           adm_visible_shift(scale, band, bits), band, scale);
}

/** Takes in the transformed row y of a region or of the ring around it, and scores the row above. */
static av_always_inline void adm_add_row(AdmScratch *s, const CpuPass *pass, AdmRegion region,
                                         int y, uint64_t *sums, int scale)
{
    const AdmArgs *args        = pass->args;
    const AdmMeasure *measures = pass->table;
    const ptrdiff_t step       = (args->input_height + 1) / 2 - 2 * args->margin_y;
    const int width            = region.right - region.left;
    const int count            = FFALIGN(width + 2, 2 * LANES);
    const int n                = y - (region.top - 1);

    for (int band = 0; y >= region.top && y < region.bottom && band < ADM_BANDS; band++)
        sums[band * step + y - args->margin_y] +=
            adm_sum_reference(s, s->transform.bands[QUALITY_REFERENCE][band] + region.skipped,
                              count, args->scored_width_bits, scale);
    if (args->enhances)
        adm_align_row(s, region.skipped, count);
    adm_restore_row(s, region.skipped, count, scale);

    for (int m = 0; m < args->nb_measures; m++) {
        AdmMeasure measure  = measures[m];
        AdmRow *rows        = s->rows[m];
        uint32_t *neighbour = rows[n % 3].neighbour + MAX_LANES;

        if (measure.gain_fraction) {
            adm_mask_row(&rows[n % 3], s, measure, region.skipped, count, scale);
        } else {
            /* The usual case, for which the compiler drops a wide product. */
            measure.gain_fraction = 0;
            adm_mask_row(&rows[n % 3], s, measure, region.skipped, count, scale);
        }
        if (!args->margin_x) {
            neighbour[0]         = neighbour[2];
            neighbour[width + 1] = neighbour[width];
        }
        if (n >= 2)
            adm_score_row(s, &sums[step * ADM_BANDS * (1 + m) + y - 1 - args->margin_y], step,
                          &rows[(n - 2) % 3], &rows[(n - 1) % 3], &rows[n % 3], count,
                          args->width_bits, scale);
    }
}

static av_always_inline void adm_scale_tile(const CpuPass *pass, CpuTile tile, AdmScratch *s,
                                            uint64_t *sums, int scale)
{
    const AdmArgs *args = pass->args;
    const int width = (args->input_width + 1) / 2, height = (args->input_height + 1) / 2;
    const int left = args->left + tile.x, top = args->top + tile.y, bottom = top + tile.height;
    const AdmRegion region = {
        .left    = FFMAX(left, args->margin_x),
        .right   = FFMIN(left + tile.width, width - args->margin_x),
        .top     = FFMAX(top, args->margin_y),
        .bottom  = FFMIN(bottom, height - args->margin_y),
        .skipped = FFMAX(args->margin_x - left, 0),
    };
    const int scores = region.left < region.right && region.top < region.bottom;
    const int first  = scores ? FFMIN(top, region.top - 1) : top;
    const int end    = scores ? FFMAX(bottom, region.bottom + 1) : bottom;
    AdmInput in      = { .x = 2 * (left - 1) - 1, .count = 2 * (tile.width + 2) + 2 };

    in.begin = FFMAX3(in.x, args->source_left, 0) - in.x;
    in.end =
        FFMIN3(in.x + in.count, args->source_left + args->source_width, args->input_width) - in.x;
    /* Positions that are not used are still computed, and must not overflow. */
    memset(&s->transform, 0, sizeof(s->transform));
    for (int i = 0; i < ADM_ROOM; i++)
        s->scored[i] = -(i > 0 && i <= region.right - region.left);

    for (int y = first, last = INT_MIN; y < end; y++) {
        const int row = adm_mirror(y, height);

        for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
            for (int next = row == last + 1 ? row : row - 1; next <= row; next++)
                adm_vertical(&s->transform, pass, in, next, input, scale);
            adm_horizontal(&s->transform, tile.width + 2, input, scale);
            if (scale < ADM_SCALES - 1 && y >= top && y < bottom)
                adm_store_low_pass(&s->transform, pass, tile, y - args->top, input, scale);
        }
        last = row;
        if (scores && y >= region.top - 1 && y <= region.bottom)
            adm_add_row(s, pass, region, y, sums, scale);
    }
}

static void adm_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const AdmArgs *args = pass->args;

    if (args->scale == 3)
        adm_scale_tile(pass, tile, scratch, (uint64_t *)sums, 3);
    else if (args->scale == 2)
        adm_scale_tile(pass, tile, scratch, (uint64_t *)sums, 2);
    else if (args->scale == 1)
        adm_scale_tile(pass, tile, scratch, (uint64_t *)sums, 1);
    else
        adm_scale_tile(pass, tile, scratch, (uint64_t *)sums, 0);
}

static av_cold void adm_bind(CpuPass *pass)
{
    const AdmArgs *args = pass->args;
    const int columns   = (pass->width + ADM_SPAN - 3) / (ADM_SPAN - 2);

    pass->run          = adm_tile;
    pass->scratch_size = sizeof(AdmScratch);
    pass->tile_width   = FFALIGN((pass->width + columns - 1) / columns + 2, ADM_STEP) - 2;
    pass->tile_height  = args->scale ? ADM_TILE_HEIGHT / 2 : ADM_TILE_HEIGHT;
}

static void adm_total_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const uint64_t *rows = pass->sources[0];
    uint64_t *results    = (uint64_t *)sums;

    for (ptrdiff_t result = 0; result < pass->height; result++) {
        const uint32_t *total = (const uint32_t *)pass->table + result * ADM_TOTAL_WORDS;

        for (uint32_t row = 0; row < total[1]; row++)
            results[result] += adm_round(rows[total[0] + row], (int)total[2]);
    }
}

static av_cold void adm_total_bind(CpuPass *pass)
{
    pass->run         = adm_total_tile;
    pass->tile_width  = pass->width;
    pass->tile_height = pass->height;
}
