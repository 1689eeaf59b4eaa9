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
 * One scale of ADM, and the low-pass pictures for the next.
 *
 * A group transforms a tile of 16 rows of 32 positions, of which it scores all but the rim. First
 * each thread filters a piece of two columns of the input into shared memory. From then on it keeps a run
 * of adjacent positions of one row in registers, and shares only their masking and their sums.
 *
 * The stored area of scale 0 has both pictures in one word, the reference above. The others have
 * each row of the distorted picture followed by that of the reference.
 */

#if defined(VARIANT_u8)
#define SCALE       0
#define SAMPLE_SIZE 1
#elif defined(VARIANT_u16)
#define SCALE       0
#define SAMPLE_SIZE 2
#elif defined(VARIANT_scale1)
#define SCALE 1
#else
/* Scales 2 and 3 differ only in a few shifts, which come from args.scale. */
#define SCALE 2
#endif

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 7
#define ARGS            AdmArgs

#include "libavfilter/quality/metrics/adm_math.h"

#include "libavfilter/quality/kernels/device.h"

#define ROWS (ADM_GROUP_HEIGHT + 2)
#define RUNS (GROUP_SIZE / ROWS) ///< in a row
#define RUN  4

/* A thread's part of the tile: in the vertical pass, and afterwards. */
#define INPUT_COLUMNS (2 * RUNS * RUN)
#define FILTERED_ROWS RUN
#define INPUT_ROWS    (2 * FILTERED_ROWS + 2)
#define INPUTS        (2 * INPUT_ROWS)
#define INPUT_COLUMN  (2 * THREAD & (INPUT_COLUMNS - 1))
#define FIRST_ROW     (2 * THREAD / INPUT_COLUMNS * FILTERED_ROWS)
#define SECOND_HALF   (GROUP_SIZE / 2)
#define INPUT_RUN     (2 * RUN + 2)
#define ROW           (THREAD & (ROWS - 1))
#define COLUMN        (THREAD / ROWS * RUN)

/*
 * The filtered columns fill the shared memory. Later it holds the masking, with room for a
 * neighbour on either side, and the sums of the runs. All rows are whole quads, for wide loads.
 */
#define PITCH         (INPUT_COLUMNS + 4)
#define MASKING       4
#define MASKING_PITCH (RUNS * RUN + 4)
#define PARTIAL_SUMS  (2 * MASKING + ROWS * MASKING_PITCH)

SHARED uint32_t tile[2 * ROWS * PITCH];

#ifdef VARIANT_u8
#define DEPTH 8
#else
#define DEPTH args.depth
#endif

#define EXACT_SCALE (SCALE < 2 ? SCALE : args.scale)

/** A threshold that hides any coefficient, for positions that are not scored. */
#define HIDES_ALL (SCALE == 0 ? (1u << 21) - 1u : 0x7fffffffu)

/** A run of the detail bands of one picture, or of a part of it. */
#define Bands(name) int name[ADM_BANDS][RUN]

/** The place in the source of a column or row of the input. Unused ones may be any. */
Q_FUNCTION int locate(int i, int size, int first, int count)
{
    return Q_MIN(Q_MAX(adm_mirror(i, size) - first, 0), count - 1);
}

Q_FUNCTION void load_pair(PASS_PARAMETER int x, int y, int i, Q_INOUT int ref[INPUTS],
                          Q_INOUT int dist[INPUTS])
{
#if SCALE == 0
    ref[i]  = Q_CAST(int, load_sample(REFERENCE, x, y));
    dist[i] = Q_CAST(int, load_sample(DISTORTED, x, y));
#elif SCALE == 1
    const uint32_t pair = load_source(0, y * ADM_PITCH(args.source_width) + x);

    ref[i]  = Q_CAST(int, pair) >> 16;
    dist[i] = Q_CAST(int, pair << 16) >> 16;
#else
    ref[i]  = Q_CAST(int, load_source(0, (2 * y + REFERENCE) * ADM_PITCH(args.source_width) + x));
    dist[i] = Q_CAST(int, load_source(0, (2 * y + DISTORTED) * ADM_PITCH(args.source_width) + x));
#endif
}

/** Loads this thread's two columns, row by row, for the tile that starts at (left, top). */
Q_FUNCTION void load_input(PASS_PARAMETER int left, int top, Q_INOUT int ref[INPUTS],
                           Q_INOUT int dist[INPUTS])
{
    const int x = 2 * left - 1 + INPUT_COLUMN, y = 2 * (top + FIRST_ROW) - 1;
    const int columns[2] = { locate(x, args.input_width, args.source_left, args.source_width),
                             locate(x + 1, args.input_width, args.source_left, args.source_width) };

    if (y >= Q_MAX(args.source_top, 0) &&
        y + INPUT_ROWS <= Q_MIN(args.source_top + args.source_height, args.input_height) &&
        (SCALE > 0 || (x >= 0 && x + 1 < args.input_width))) {
#if SCALE == 0
        load_block(REFERENCE, x, y, 2, INPUT_ROWS, ref);
        load_block(DISTORTED, x, y, 2, INPUT_ROWS, dist);
#else
        Q_UNROLL
        for (int i = 0; i < INPUTS; i++)
            load_pair(PASS columns[i % 2], y - args.source_top + i / 2, i, ref, dist);
#endif
    } else {
        Q_UNROLL
        for (int i = 0; i < INPUTS; i++)
            load_pair(PASS columns[i % 2],
                      locate(y + i / 2, args.input_height, args.source_top, args.source_height), i,
                      ref, dist);
    }
}

/** The weighted sum plus an offset, less its low bits. Only a wide one can need 64 bits. */
Q_FUNCTION int weigh(int wavelet, bool wide, int offset, int bits, int a, int b, int c, int d)
{
    const int v[ADM_TAPS] = { a, b, c, d };
    uint32_t sum          = Q_CAST(uint32_t, offset);
    int64_t wide_sum      = offset;

    Q_UNROLL
    for (int k = 0; k < ADM_TAPS; k++) {
        if (wide)
            wide_sum = Q_WIDE_MAD(v[k], adm_taps[wavelet][k], wide_sum);
        else
            sum += Q_CAST(uint32_t, adm_taps[wavelet][k] * v[k]);
    }
    return wide ? Q_CAST(int, wide_sum >> bits) : Q_CAST(int, sum) >> bits;
}

Q_FUNCTION void filter_down(PASS_PARAMETER int wavelet, const int v[INPUTS])
{
    const int bits   = ADM_VERTICAL_BITS(SCALE, DEPTH);
    const int offset = (1 << bits >> 1) * (SCALE == 0 && wavelet == ADM_LOW ? 1 - ADM_LOW_GAIN : 1);

    Q_UNROLL
    for (int i = 0; i < 2 * FILTERED_ROWS; i++) {
        const int row = i / 2, first = 4 * row + i % 2;

        tile[(wavelet * ROWS + FIRST_ROW + row) * PITCH + INPUT_COLUMN + i % 2] =
            Q_CAST(uint32_t, weigh(wavelet, SCALE > 1, offset, bits, v[first], v[first + 2],
                                   v[first + 4], v[first + 6]));
    }
}

/** The last position of a row takes in two stale words. Nothing uses it. */
Q_FUNCTION void filter_across(PASS_PARAMETER int down, int across, Q_INOUT int band[RUN])
{
    const int bits = ADM_HORIZONTAL_BITS(EXACT_SCALE);
    int v[INPUT_RUN];

    Q_UNROLL
    for (int i = 0; i < INPUT_RUN; i++)
        v[i] = Q_CAST(int, tile[(down * ROWS + ROW) * PITCH + 2 * COLUMN + i]);
    Q_UNROLL
    for (int i = 0; i < RUN; i++)
        band[i] = weigh(across, SCALE > 0, 1 << (bits - 1), bits, v[2 * i], v[2 * i + 1],
                        v[2 * i + 2], v[2 * i + 3]);
}

Q_FUNCTION void transform(PASS_PARAMETER const int v[INPUTS], Q_INOUT int low[RUN],
                          Q_INOUT Bands(bands))
{
    filter_down(PASS ADM_LOW, v);
    filter_down(PASS ADM_HIGH, v);
    sync_group();
    filter_across(PASS ADM_LOW, ADM_LOW, low);
    filter_across(PASS ADM_LOW, ADM_HIGH, bands[ADM_VERTICAL]);
    filter_across(PASS ADM_HIGH, ADM_LOW, bands[ADM_HORIZONTAL]);
    filter_across(PASS ADM_HIGH, ADM_HIGH, bands[ADM_DIAGONAL]);
    sync_group();
}

Q_FUNCTION Quad make_quad(const int run[RUN])
{
    const Quad quad = { run[0], run[1], run[2], run[3] };

    return quad;
}

Q_FUNCTION void store_low_pass(PASS_PARAMETER Q_INOUT int ref[RUN], const int dist[RUN])
{
    const int x     = GROUP_X * ADM_GROUP_WIDTH + COLUMN;
    const int y     = GROUP_Y * ADM_GROUP_HEIGHT + ROW;
    const int pitch = ADM_PITCH(grid.width);

    if (COLUMN >= ADM_GROUP_WIDTH || x >= grid.width || ROW >= ADM_GROUP_HEIGHT || y >= grid.height)
        return;
#if SCALE == 0
    Q_UNROLL
    for (int i = 0; i < RUN; i++)
        ref[i] = Q_CAST(int, Q_CAST(uint32_t, ref[i]) << 16) | (dist[i] & 0xffff);
    store_target_quad(0, y * pitch + x, make_quad(ref));
#else
    store_target_quad(0, (2 * y + REFERENCE) * pitch + x, make_quad(ref));
    store_target_quad(0, (2 * y + DISTORTED) * pitch + x, make_quad(dist));
#endif
}

/** The part of a tile, from its corner, that is scored, and where it lies. */
Q_STRUCT(Region)
{
    int left, top; ///< of the tile
    int first_column, end_column;
    int first_row, end_row;
    int width, height; ///< of the bands
};

Q_FUNCTION bool scores_column(Region region, int i)
{
    return Q_CAST(uint32_t, COLUMN + i - region.first_column) <
           Q_CAST(uint32_t, region.end_column - region.first_column);
}

/**
 * Adds up the sums of all runs, by band and row. The threads from the given one on get a total
 * each, and the rest 0. A barrier must pass before the next call.
 */
Q_FUNCTION uint64_t sum_rows(const uint64_t sums[ADM_BANDS], int first_thread)
{
    const int band = THREAD / ROWS - first_thread / ROWS;
    uint64_t total = 0u;

    Q_UNROLL
    for (int b = 0; b < ADM_BANDS; b++) {
        tile[PARTIAL_SUMS + 2 * (b * GROUP_SIZE + THREAD)]     = Q_CAST(uint32_t, sums[b]);
        tile[PARTIAL_SUMS + 2 * (b * GROUP_SIZE + THREAD) + 1] = Q_CAST(uint32_t, sums[b] >> 32);
    }
    sync_group();
    if (band >= 0 && band < ADM_BANDS) {
        Q_UNROLL
        for (int run = 0; run < RUNS; run++) {
            const int i = PARTIAL_SUMS + 2 * (band * GROUP_SIZE + run * ROWS + ROW);

            total += Q_CAST(uint64_t, tile[i + 1]) << 32 | tile[i];
        }
    }
    return total;
}

/** Adds this thread's result of sum_rows() to the row sums of the reference, 0, or of a measure. */
Q_FUNCTION void add_row(PASS_PARAMETER Region region, int kind, uint64_t total)
{
    const int band        = (THREAD & (SECOND_HALF - 1)) / ROWS;
    const int scored_rows = region.height - 2 * args.margin_y;

    if (total != 0u && ROW >= region.first_row && ROW < region.end_row)
        atomic_add_to_sum((kind * ADM_BANDS + band) * scored_rows + region.top + ROW -
                              args.margin_y,
                          Q_CAST(int64_t, total));
}

/** Adds a rounded term, but leaves the shift for later. The terms of a run fit 64 bits even so. */
Q_FUNCTION uint64_t add_term(uint64_t sum, uint32_t square, uint32_t size, int bits)
{
    const uint32_t low = (Q_CAST(uint32_t, sum) & ~0u << bits) | 1u << bits >> 1;

    return Q_UNSIGNED_WIDE_MAD(square, size, sum >> 32 << 32 | low);
}

Q_FUNCTION uint64_t sum_reference(PASS_PARAMETER Region region, const Bands(ref))
{
    const int bits = adm_reference_shift(SCALE, args.scored_width_bits);
    uint64_t sums[ADM_BANDS];

    Q_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        uint64_t sum = 0u;

        Q_UNROLL
        for (int i = 0; i < RUN; i++) {
            const uint32_t size = adm_abs(ref[band][i]);

            sum = add_term(sum, adm_reference_square(EXACT_SCALE, size),
                           scores_column(region, i) ? size : 0u, bits);
        }
        sums[band] = sum >> bits;
    }
    return sum_rows(sums, SECOND_HALF);
}

Q_FUNCTION int pick(const int run[RUN], int index)
{
    int v = 0;

    Q_UNROLL
    for (int i = 0; i < RUN; i++)
        v |= i == index ? run[i] : 0;
    return v;
}

/** Bit 2 i is set if position i of the run is aligned. */
Q_FUNCTION int find_aligned(const Bands(ref), const Bands(dist))
{
    int verdicts = 0;

    Q_UNROLL
    for (int i = 0; i < RUN; i++)
        verdicts |= adm_estimate_alignment(ref[0][i], ref[1][i], dist[0][i], dist[1][i]) << 2 * i;
    /* About one position in 30000 */
    while ((verdicts & ADM_UNDECIDED * 0x55) != 0) {
        const int i = Q_LOG2(Q_CAST(uint32_t, verdicts & ADM_UNDECIDED * 0x55)) >> 1;

        verdicts ^= (ADM_UNDECIDED | adm_exact_alignment(pick(ref[0], i), pick(ref[1], i),
                                                         pick(dist[0], i), pick(dist[1], i)))
                    << 2 * i;
    }
    return verdicts;
}

Q_FUNCTION AdmMeasure load_measure(PASS_PARAMETER int index)
{
    AdmMeasure measure;

    measure.gain_whole      = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS));
    measure.gain_fraction   = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS + 1));
    measure.max_restored    = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS + 2));
    measure.weight          = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS + 3));
    measure.diagonal_weight = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS + 4));
    measure.scores_added    = Q_CAST(int, load_table(index * ADM_MEASURE_WORDS + 5));
    return measure;
}

/** Adds the masking by all nine positions around each of the run's to its threshold. */
Q_FUNCTION void add_neighbours(Region region, Q_INOUT uint32_t thresholds[RUN])
{
    /* Scale 0 always has a margin, so there the neighbours never lie outside the bands. */
    const bool top    = SCALE > 0 && region.top + ROW == 0;
    const bool bottom = SCALE > 0 && region.top + ROW == region.height - 1;
    const int above   = Q_MAX(top ? ROW + 1 : ROW - 1, 0);
    const int below   = Q_MIN(bottom ? ROW : ROW + 1, ROWS - 1);
    uint32_t columns[RUN + 2];

    Q_UNROLL
    for (int i = 0; i < RUN + 2; i++) {
        const int column = MASKING + COLUMN + i - 1;

        columns[i] = tile[above * MASKING_PITCH + column] + tile[ROW * MASKING_PITCH + column] +
                     tile[below * MASKING_PITCH + column];
    }
    Q_UNROLL
    for (int i = 0; i < RUN; i++) {
        const bool left  = SCALE > 0 && region.left + COLUMN + i == 0;
        const bool right = SCALE > 0 && region.left + COLUMN + i == region.width - 1;

        thresholds[i] += (left ? columns[i + 2] : columns[i]) + columns[i + 1] +
                         (right ? columns[i + 1] : columns[i + 2]);
    }
}

Q_FUNCTION uint64_t sum_measure(PASS_PARAMETER Region region, int index, const Bands(restored),
                                const Bands(dist), int aligned)
{
    const AdmMeasure measure = load_measure(PASS index);
    uint64_t sums[ADM_BANDS];
    uint32_t thresholds[RUN];
    Bands(contrast);

    Q_UNROLL
    for (int i = 0; i < RUN; i++) {
        uint32_t centre = 0u, neighbour = 0u;

        Q_UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int added =
                adm_added(SCALE, restored[band][i], dist[band][i], aligned >> 2 * i & 1, measure);
            const int signal         = adm_signal(added, dist[band][i], measure);
            const AdmMasking masking = adm_masking(SCALE, band, dist[band][i] - signal, measure);

            contrast[band][i]  = adm_contrast(SCALE, band, signal, measure);
            centre            += masking.centre;
            neighbour         += masking.neighbour;
        }
        tile[MASKING + ROW * MASKING_PITCH + COLUMN + i] = neighbour;
        thresholds[i]                                    = centre - neighbour;
    }
    sync_group();
    add_neighbours(region, thresholds);

    Q_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const int bits = adm_visible_shift(SCALE, band, args.width_bits);
        uint64_t sum   = 0u;

        Q_UNROLL
        for (int i = 0; i < RUN; i++) {
            const uint32_t size = adm_visible(SCALE, band, contrast[band][i],
                                              scores_column(region, i) ? thresholds[i] : HIDES_ALL);

            sum = add_term(sum, adm_visible_square(SCALE, band, size), size, bits);
        }
        sums[band] = sum >> bits;
    }
    return sum_rows(sums, 0);
}

Q_FUNCTION Region find_region(PASS_PARAMETER int left, int top)
{
    Region region;

    region.left         = left;
    region.top          = top;
    region.width        = (args.input_width + 1) >> 1;
    region.height       = (args.input_height + 1) >> 1;
    region.first_column = Q_MAX(args.margin_x - left, 1);
    region.first_row    = Q_MAX(args.margin_y - top, 1);
    region.end_column   = Q_MIN(region.width - args.margin_x - left, 1 + ADM_GROUP_WIDTH);
    region.end_row      = Q_MIN(region.height - args.margin_y - top, 1 + ADM_GROUP_HEIGHT);
    return region;
}

KERNEL
{
    const Region region = find_region(PASS args.left + GROUP_X * ADM_GROUP_WIDTH,
                                      args.top + GROUP_Y * ADM_GROUP_HEIGHT);
    int ref_column[INPUTS], dist_column[INPUTS], ref_low[RUN], dist_low[RUN];
    uint64_t of_reference;
    int aligned = 0;
    Bands(ref);
    Bands(dist);
    Bands(restored);

    load_input(PASS region.left, region.top, ref_column, dist_column);
    transform(PASS ref_column, ref_low, ref);
    transform(PASS dist_column, dist_low, dist);
    if (EXACT_SCALE < ADM_SCALES - 1)
        store_low_pass(PASS ref_low, dist_low);
    if (region.first_column >= region.end_column || region.first_row >= region.end_row)
        return;

    of_reference = sum_reference(PASS region, ref);
    if (args.enhances != 0)
        aligned = find_aligned(ref, dist);
    Q_UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        Q_UNROLL
        for (int i = 0; i < RUN; i++)
            restored[band][i] = adm_restore(SCALE, ref[band][i], dist[band][i]);
    }
    for (int index = 0; index < args.nb_measures; index++)
        add_row(PASS region, 1 + index, sum_measure(PASS region, index, restored, dist, aligned));
    /* Vulkan waits for each atomic. Here that overlaps the first half's wait for its last. */
    add_row(PASS region, 0, of_reference);
}
