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
 */

#include "libavfilter/quality/metrics/adm_math.h"

#include "pass.h"
#include "rows.h"

/** The positions in a row of a tile, with one more on either side. */
#define ADM_SPAN        416
#define ADM_TILE_HEIGHT 48
/** Lets a loop of whole vectors begin at any position. */
#define ADM_ROOM (ADM_SPAN + MAX_LANES)

typedef struct AdmTransform {
    /* Scale 0 has 16-bit values, which it filters as dot products of pairs. */
    uint16_t samples[2][2 * ADM_ROOM];
    uint32_t row_pairs[QUALITY_NB_INPUTS][2][ADM_ROOM]; ///< of the even columns, then the odd
    uint32_t column_pairs[2][ADM_ROOM];

    int columns[2][2 * ADM_ROOM];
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

static av_always_inline void adm_mirror_columns(void *row, int size, AdmInput in, int width)
{
    uint8_t *values = row;

    if (in.x < 0)
        memcpy(values + (-1 - in.x) * size, values + (1 - in.x) * size, size);
    for (int x = width; x < FFMIN(width + 2, in.x + in.count); x++)
        if (adm_mirror(x, width) >= in.x)
            memcpy(values + (x - in.x) * size, values + (adm_mirror(x, width) - in.x) * size, size);
}

static av_always_inline Lanes adm_dot(int wavelet, int offset, Lanes first, Lanes second, int bits)
{
    const int *taps = adm_taps[wavelet];
    Lanes sum       = fill_lanes(offset);

    sum = add_dot(sum, first, PAIR(taps[0] & 0xffffu, taps[1] & 0xffffu));
    sum = add_dot(sum, second, PAIR(taps[2] & 0xffffu, taps[3] & 0xffffu));
    return (Lanes)((SignedLanes)sum >> bits);
}

/** Transforms row y of scale 0, provided that the last call was for the row above. */
static av_always_inline void adm_transform_samples(AdmTransform *t, const CpuPass *pass, int input,
                                                   AdmInput in, int y)
{
    const CpuPlane *plane = &pass->in[input];
    const int depth       = ((const AdmArgs *)pass->args)->depth;
    /* Only 16-bit samples must have mid-gray subtracted to fit the signed dot product. */
    const uint32_t bias = depth == 16 ? PAIR(0x8000u, 0x8000u) : 0;
    const int half      = 1 << (depth - 1);
    const int offsets[] = { bias ? half : half * (1 - ADM_LOW_GAIN), half };

    for (int row = 0; row < 2; row++) {
        read_row(t->samples[row] + in.begin, plane, in.x + in.begin,
                 adm_mirror(2 * y + 1 + row, plane->height), in.end - in.begin);
        adm_mirror_columns(t->samples[row], sizeof(uint16_t), in, plane->width);
    }
    for (ptrdiff_t i = 0; i < in.count / 2; i += LANES) {
        const Lanes upper      = load_lanes(&t->samples[0][2 * i]) ^ bias;
        const Lanes lower      = load_lanes(&t->samples[1][2 * i]) ^ bias;
        const Lanes even       = PAIR(FIRST(upper), FIRST(lower)),
                    odd        = PAIR(SECOND(upper), SECOND(lower));
        const Lanes even_above = load_lanes(&t->row_pairs[input][0][i]);
        const Lanes odd_above  = load_lanes(&t->row_pairs[input][1][i]);

        store_lanes(&t->row_pairs[input][0][i], even);
        store_lanes(&t->row_pairs[input][1][i], odd);
        Q_UNROLL
        for (int k = 0; k < 2; k++)
            store_lanes(&t->column_pairs[k][i],
                        PAIR(adm_dot(k, offsets[k], even_above, even, depth) & 0xffff,
                             adm_dot(k, offsets[k], odd_above, odd, depth) & 0xffff));
    }
    for (int i = 0; i < in.count / 2 - 1; i += LANES) {
        int *const outputs[2][2] = {
            { t->low[input], t->bands[input][ADM_VERTICAL] },
            { t->bands[input][ADM_HORIZONTAL], t->bands[input][ADM_DIAGONAL] },
        };

        Q_UNROLL
        for (int down = 0; down < 2; down++) {
            const Lanes first  = load_lanes(&t->column_pairs[down][i]);
            const Lanes second = load_lanes(&t->column_pairs[down][i + 1]);

            Q_UNROLL
            for (int across = 0; across < 2; across++)
                store_lanes(&outputs[down][across][i], adm_dot(across, 1 << 15, first, second, 16));
        }
    }
}

/** Transforms row y of a later scale. */
static av_always_inline void adm_transform_low_pass(AdmTransform *t, const CpuPass *pass, int input,
                                                    AdmInput in, int y, int scale)
{
    const AdmArgs *args   = pass->args;
    const ptrdiff_t pitch = ADM_PITCH(args->source_width);
    const int count       = whole_vectors(in.count / 2 - 1);
    const uint32_t *rows[ADM_TAPS];

    for (int k = 0; k < ADM_TAPS; k++) {
        const int row = adm_mirror(2 * y - 1 + k, args->input_height) - args->source_top;

        rows[k] = (const uint32_t *)pass->sources[0] +
                  (scale == 1 ? row : 2 * row + input) * pitch +
                  (in.x + in.begin - args->source_left);
    }
    VECTORIZE
    for (int i = 0; i < in.end - in.begin; i++) {
        const int unused = scale == 1 && input == QUALITY_DISTORTED ? 16 : 0;
        const int shift  = scale == 1 ? 16 : 0;
        const int a      = (int)(rows[0][i] << unused) >> shift,
                  b      = (int)(rows[1][i] << unused) >> shift;
        const int c      = (int)(rows[2][i] << unused) >> shift,
                  d      = (int)(rows[3][i] << unused) >> shift;

        t->columns[ADM_LOW][in.begin + i]  = adm_filter_down(scale, 0, ADM_LOW, a, b, c, d);
        t->columns[ADM_HIGH][in.begin + i] = adm_filter_down(scale, 0, ADM_HIGH, a, b, c, d);
    }
    for (int down = 0; down < 2; down++) {
        int *v    = t->columns[down];
        int *low  = down == ADM_LOW ? t->low[input] : t->bands[input][ADM_HORIZONTAL];
        int *high = t->bands[input][down == ADM_LOW ? ADM_VERTICAL : ADM_DIAGONAL];

        adm_mirror_columns(v, sizeof(*v), in, args->input_width);
        VECTORIZE
        for (ptrdiff_t i = 0; i < count; i++) {
            const int a = v[2 * i], b = v[2 * i + 1], c = v[2 * i + 2], d = v[2 * i + 3];

            low[i]  = adm_filter_across(scale, ADM_LOW, a, b, c, d);
            high[i] = adm_filter_across(scale, ADM_HIGH, a, b, c, d);
        }
    }
}

static av_always_inline void adm_store_low_pass(const AdmTransform *t, const CpuPass *pass,
                                                CpuTile tile, int row, int scale)
{
    const ptrdiff_t pitch = ADM_PITCH(pass->width);
    uint32_t *target      = (uint32_t *)pass->targets[0] + (scale ? 2 * row : row) * pitch + tile.x;

    if (scale) {
        for (int input = 0; input < QUALITY_NB_INPUTS; input++)
            memcpy(target + input * pitch, &t->low[input][1], tile.width * sizeof(*target));
        return;
    }
    VECTORIZE
    for (int i = 0; i < tile.width; i++)
        target[i] = (uint32_t)t->low[QUALITY_REFERENCE][1 + i] << 16 |
                    (t->low[QUALITY_DISTORTED][1 + i] & 0xffff);
}

static av_always_inline uint64_t adm_term(AdmCube cube, int bits)
{
    return adm_product(cube.square, cube.size, bits);
}

/** Entries 1 to width of a row are scored. */
static av_always_inline int adm_is_scored(int i, int width)
{
    return i > 0 && i <= width;
}

static av_always_inline uint64_t adm_sum_reference(const int *ref, int width, int bits, int scale)
{
    const int count = whole_vectors(width + 2);
    uint64_t sum    = 0;

    VECTORIZE
    for (int i = 0; i < count; i++)
        sum += adm_term(adm_reference_cube(scale, ref[i] & -adm_is_scored(i, width)),
                        adm_reference_shift(scale, bits));
    return sum;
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

static av_always_inline void adm_score_row(uint64_t *sums, ptrdiff_t step, const AdmRow *above,
                                           AdmRow *row, const AdmRow *below, int width, int bits,
                                           int scale)
{
    const int count = whole_vectors(width + 2);

    VECTORIZE
    for (int i = 0; i < count; i++) {
        uint32_t threshold = row->centre[i];

        Q_UNROLL
        for (int k = MAX_LANES - 1; k <= MAX_LANES + 1; k++)
            threshold += above->neighbour[i + k] + row->neighbour[i + k] + below->neighbour[i + k];
        row->centre[i] = adm_is_scored(i, width) ? threshold : ADM_HIDES_ALL(scale);
    }
    Q_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        uint64_t sum = 0;

        VECTORIZE
        for (int i = 0; i < count; i++)
            sum +=
                adm_term(adm_visible_cube(scale, band, row->contrast[band][i], (int)row->centre[i]),
                         adm_visible_shift(scale, band, bits));
        sums[band * step] += sum;
    }
}

/** Takes in the transformed row y of a region or of the ring around it, and scores the row above. */
static av_always_inline void adm_add_row(AdmScratch *s, const CpuPass *pass, AdmRegion region,
                                         int y, uint64_t *sums, int scale)
{
    const AdmArgs *args        = pass->args;
    const AdmMeasure *measures = pass->table;
    const ptrdiff_t step       = (args->input_height + 1) / 2 - 2 * args->margin_y;
    const int width            = region.right - region.left;
    const int count            = whole_vectors(width + 2);
    const int n                = y - (region.top - 1);

    for (int band = 0; y >= region.top && y < region.bottom && band < ADM_BANDS; band++)
        sums[band * step + y - args->margin_y] +=
            adm_sum_reference(s->transform.bands[QUALITY_REFERENCE][band] + region.skipped, width,
                              args->scored_width_bits, scale);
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
            adm_score_row(&sums[step * ADM_BANDS * (1 + m) + y - 1 - args->margin_y], step,
                          &rows[(n - 2) % 3], &rows[(n - 1) % 3], &rows[n % 3], width,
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

    for (int y = scale ? first : first - 1; y < end; y++) {
        Q_UNROLL
        for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
            if (scale)
                adm_transform_low_pass(&s->transform, pass, input, in, adm_mirror(y, height),
                                       scale);
            else
                adm_transform_samples(&s->transform, pass, input, in, y);
        }
        if (scale < ADM_SCALES - 1 && y >= top && y < bottom)
            adm_store_low_pass(&s->transform, pass, tile, y - args->top, scale);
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
    pass->tile_width   = whole_vectors((pass->width + columns - 1) / columns + 2) - 2;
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
