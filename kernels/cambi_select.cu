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
 * One round of dropping CAMBI's smallest contrasts. It finds the bin of the last histogram in
 * which the dropping ends, takes the contrasts of the lower bins off the total, and makes the
 * histogram of the next digit for that bin. The last round needs only the histogram, and has one
 * group for each scale. Few pictures have so much banding that there is anything to drop.
 *
 * Source 0 holds the sums of the round before, and source 1 the contrasts.
 */

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8
#define ARGS            CambiSelectArgs

#include "libavfilter/quality/metrics/cambi_math.h"

#include "libavfilter/quality/kernels/device.h"

/** The cut is first found among blocks of this many bins. */
#define BLOCK 16
#define BATCH 8

/* Counts fit the low word of a sum. */
#define load_count(i) Q_CAST(int, load_source(0, 2 * (i)))

SHARED uint32_t histogram[CAMBI_BINS];
SHARED uint32_t blocks[CAMBI_BINS / BLOCK];
SHARED int cut_bin, cut_excess;

Q_FUNCTION CambiCut find_cut(PASS_PARAMETER int scale, int excess)
{
    CambiCut cut = { 0, excess };

    Q_UNROLL
    for (int i = 0; i < CAMBI_BINS / GROUP_SIZE; i++)
        histogram[i * THREADS + THREAD] =
            Q_CAST(uint32_t, load_count(CAMBI_SUM_BIN(scale, i * THREADS + THREAD)));
    sync_group();

    if (THREAD < CAMBI_BINS / BLOCK) {
        uint32_t sum = 0u;

        Q_UNROLL
        for (int i = 0; i < BLOCK; i++)
            sum += histogram[THREAD * BLOCK + i];
        blocks[THREAD] = sum;
    }
    sync_group();

    if (THREAD == 0) {
        int first;

        Q_UNROLL
        for (int i = 0; i < CAMBI_BINS / BLOCK; i++)
            cut = cambi_advance_cut(cut, i * BLOCK, BLOCK, Q_CAST(int, blocks[i]));
        first = cut.bin;
        Q_UNROLL
        for (int i = 0; i < BLOCK; i++)
            cut = cambi_advance_cut(cut, first + i, 1, Q_CAST(int, histogram[first + i]));
        cut_bin    = cut.bin;
        cut_excess = cut.excess;
    }
    sync_group();

    cut.bin    = cut_bin;
    cut.excess = cut_excess;
    return cut;
}

Q_FUNCTION void carry_total(PASS_PARAMETER int scale)
{
    const uint32_t low  = load_source(0, 2 * CAMBI_SUM_TOTAL(scale));
    const uint32_t high = load_source(0, 2 * CAMBI_SUM_TOTAL(scale) + 1);

    atomic_add_to_sum(CAMBI_SUM_TOTAL(scale), Q_CAST(int64_t, Q_CAST(uint64_t, high) << 32 | low));
}

#ifdef VARIANT_last

KERNEL
{
    const int scale       = GROUP_Y;
    const int excess      = load_count(CAMBI_SUM_EXCESS(scale));
    const uint32_t prefix = Q_CAST(uint32_t, load_count(CAMBI_SUM_PREFIX(scale)));
    int64_t dropped       = 0;
    CambiCut cut;

    if (THREAD == 0)
        carry_total(PASS scale);
    if (excess <= 0)
        return;
    cut = find_cut(PASS scale, excess);
    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS)
        dropped += cambi_dropped_from_bin(prefix, cut, bin, Q_CAST(int, histogram[bin]));
    add_to_sum(CAMBI_SUM_TOTAL(scale), -dropped);
}

#else

/** Goes through a range of contrasts, given the leading digits of the bins 0 and of the cut. */
Q_FUNCTION void sort_contrasts(PASS_PARAMETER int scale, int first, int end, uint32_t lowest,
                               uint32_t at_cut)
{
    int64_t dropped = 0;

    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS)
        histogram[bin] = 0u;
    sync_group();

    for (int at = first + THREAD; at < end; at += BATCH * THREADS) {
        uint32_t bits[BATCH];

        Q_UNROLL
        for (int i = 0; i < BATCH; i++)
            bits[i] = at + i * THREADS < end ? load_source(1, at + i * THREADS) : 0u;
        Q_UNROLL
        for (int i = 0; i < BATCH; i++) {
            const uint32_t key    = cambi_key(Q_BITS_FLOAT(bits[i]));
            const uint32_t digits = cambi_leading_digits(key, args.digit);

            if (digits >= lowest && digits < at_cut)
                dropped += cambi_value(key);
            if (digits == at_cut)
                shared_add(histogram[cambi_leading_digits(key, args.digit + 1) % CAMBI_BINS], 1u);
        }
    }
    sync_group();

    for (int bin = THREAD; bin < CAMBI_BINS; bin += THREADS)
        if (histogram[bin] != 0u)
            atomic_add_to_count(CAMBI_SUM_BIN(scale, bin), histogram[bin]);
    add_to_sum(CAMBI_SUM_TOTAL(scale), -dropped);
}

KERNEL
{
    const CambiScale scale = cambi_scale_at(args.width, args.height, GROUP_Y * grid.rows);
    const int top          = GROUP_Y * grid.rows - scale.top;
    const int bottom       = Q_MIN(top + grid.rows, scale.height);
    const int excess       = load_count(CAMBI_SUM_EXCESS(scale.index));
    const int lowest       = load_count(CAMBI_SUM_PREFIX(scale.index)) * CAMBI_BINS;
    CambiCut cut;

    if (top + THREAD == 0)
        carry_total(PASS scale.index);
    if (excess <= 0 || top >= bottom)
        return;

    cut = find_cut(PASS scale.index, excess);
    if (top + THREAD == 0) {
        atomic_add_to_sum(CAMBI_SUM_EXCESS(scale.index), Q_CAST(int64_t, cut.excess));
        atomic_add_to_sum(CAMBI_SUM_PREFIX(scale.index), Q_CAST(int64_t, lowest + cut.bin));
    }
    sort_contrasts(PASS scale.index, scale.first + top * scale.width,
                   scale.first + bottom * scale.width, Q_CAST(uint32_t, lowest),
                   Q_CAST(uint32_t, lowest + cut.bin));
}

#endif
