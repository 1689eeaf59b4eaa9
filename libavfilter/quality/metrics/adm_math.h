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
 * The detail loss metric: constants and the maths of one wavelet coefficient. Every
 * result is an exact integer, so all back ends produce the same sums.
 *
 * Coefficients have 16 bits at scale 0 and 31 above it. The code is shortest where
 * the scale and the band are constants.
 */

#ifndef AVFILTER_QUALITY_METRICS_ADM_MATH_H
#define AVFILTER_QUALITY_METRICS_ADM_MATH_H

#include "portable.h"

#define ADM_SCALES 4

/* The detail bands. */
#define ADM_HORIZONTAL 0
#define ADM_VERTICAL   1
#define ADM_DIAGONAL   2
#define ADM_BANDS      3

/* The two filters of the wavelet. Output i weighs the inputs 2 i - 1 to 2 i + 2. */
#define ADM_LOW  0
#define ADM_HIGH 1
#define ADM_TAPS 4
/** The sum of the low-pass taps; that of the others is 0. */
#define ADM_LOW_GAIN 46342

Q_TABLE int adm_taps[2][ADM_TAPS] = {
    { 15826, 27411, 7345, -4240 },
    { -4240, -7345, 27411, -15826 },
};

/* The bits that each pass rounds off. The first of all takes mid-gray for zero. */
#define ADM_VERTICAL_BITS(scale, depth) ((scale) == 0 ? (depth) : (scale) == 1 ? 0 : 16)
#define ADM_HORIZONTAL_BITS(scale)      (16 - (scale) % 2)

/* The results of adm_estimate_alignment(). */
#define ADM_NOT_ALIGNED 0
#define ADM_ALIGNED     1
#define ADM_UNDECIDED   2

/**
 * One way to split the distorted picture's detail into a restored and an added part, and to
 * weigh one part against the masking by the other. It gives one sum for each band of a scale.
 */
Q_STRUCT(AdmMeasure)
{
    int gain_whole, gain_fraction; ///< the gain limit: the nearest integer, and the rest * 2^32
    int max_restored; ///< from here on the limit cannot bind, and the product could overflow
    int weight, diagonal_weight; ///< of contrast sensitivity
    int scores_added;            ///< 1 for the additive impairment, 0 for the restored detail
};

#define ADM_MEASURE_WORDS 6
/** The most measures that share one transform. */
#define ADM_MAX_MEASURES 12

/** The positions that a group of GPU threads stores and scores. */
#define ADM_GROUP_WIDTH  28
#define ADM_GROUP_HEIGHT 14

/**
 * The pass of one scale. It covers an area of the bands that holds the scored region, a ring of
 * one position around that, and what the next scale needs. Its table holds the measures. It adds
 * to a sum for each scored row: of each band of the reference, then of each band of each measure.
 * The same area of the low-pass band is stored for the next scale.
 */
Q_STRUCT(AdmArgs)
{
    int scale;
    int depth;                     ///< of the frames' samples
    int input_width, input_height; ///< of the whole picture that this scale halves
    int source_left, source_top, source_width, source_height; ///< the part of it that can be read
    int left, top;                                            ///< of the area
    int margin_x, margin_y;                                   ///< around the scored region
    int width_bits, scored_width_bits;                        ///< base 2 logarithms, rounded up
    int nb_measures;
    int enhances; ///< 0 if alignment would change nothing
};

/** The values from row to row of a stored area. */
#define ADM_PITCH(width) (((width) + 15) & -16)

/*
 * The last pass adds up the row sums, each of which libvmaf rounds on its own. A result has
 * three words in its table: the first of its row sums, their number, and the bits to round off.
 */
#define ADM_TOTAL_WORDS 3

/** What a coefficient adds to the masking threshold of its own position and of the eight around. */
Q_STRUCT(AdmMasking)
{
    uint32_t centre;
    uint32_t neighbour;
};

Q_FUNCTION uint32_t adm_abs(int v)
{
    return Q_CAST(uint32_t, Q_MAX(v, -v));
}

/** Reflects an index into 0..size-1, repeating only the last sample. */
Q_FUNCTION int adm_mirror(int i, int size)
{
    return quality_mirror_repeat_edge(Q_MAX(i, -i), size);
}

/** v / 2^bits, rounded half up, for 0 to 32 bits. */
Q_FUNCTION uint64_t adm_round(uint64_t v, int bits)
{
    return (v + (Q_CAST(uint64_t, 1) << bits >> 1)) >> bits;
}

Q_FUNCTION uint64_t adm_product(uint32_t a, uint32_t b, int bits)
{
    return Q_UNSIGNED_WIDE_MAD(a, b, Q_CAST(uint64_t, 1) << bits >> 1) >> bits;
}

/** The same for signed factors, at least one bit, and a result that fits. */
Q_FUNCTION int adm_signed_product(int a, int b, int bits)
{
    return Q_CAST(int,
                  Q_CAST(uint64_t, Q_WIDE_MAD(a, b, Q_CAST(int64_t, 1 << (bits - 1)))) >> bits);
}

/**
 * Whether the detail of both pictures, as vectors of the horizontal and the vertical band, is
 * within one degree. It is then taken for a change of contrast. The margin around
 * tan(1 degree) covers any rounding of the floats.
 */
Q_FUNCTION int adm_estimate_alignment(int ref_h, int ref_v, int dist_h, int dist_v)
{
    const float rh = Q_CAST(float, ref_h), rv = Q_CAST(float, ref_v);
    const float dh = Q_CAST(float, dist_h), dv = Q_CAST(float, dist_v);
    const float along  = Q_ROUGH_FMA(rh, dh, rv * dv);
    const float across = Q_FABS(Q_ROUGH_FMA(rh, dv, -rv * dh));

    return across <= 0.01744f * along  ? ADM_ALIGNED
           : across > 0.01747f * along ? ADM_NOT_ALIGNED
                                       : ADM_UNDECIDED;
}

Q_FUNCTION int adm_log2_wide(int64_t v)
{
    const uint32_t high = Q_CAST(uint32_t, v >> 32);

    return high != 0u ? 32 + Q_LOG2(high) : Q_LOG2(Q_CAST(uint32_t, v));
}

/** The leading 24 bits of a positive value, rounded to even as a conversion to float would. */
Q_FUNCTION int64_t adm_mantissa(int64_t v)
{
    const uint64_t top = Q_CAST(uint64_t, v) << (62 - adm_log2_wide(v));

    return Q_CAST(int64_t, (top + (Q_CAST(uint64_t, 1) << 38) - 1u + (top >> 39 & 1u)) >> 39);
}

/**
 * Settles an undecided position as libvmaf does, which rounds the three dot products to float
 * and compares in double, with cos^2(1 degree) = 1 - 5110 / 2^24.
 */
Q_FUNCTION int adm_exact_alignment(int ref_h, int ref_v, int dist_h, int dist_v)
{
    const int64_t both = Q_CAST(int64_t, ref_h) * dist_h + Q_CAST(int64_t, ref_v) * dist_v;
    const int64_t ref  = Q_CAST(int64_t, ref_h) * ref_h + Q_CAST(int64_t, ref_v) * ref_v;
    const int64_t dist = Q_CAST(int64_t, dist_h) * dist_h + Q_CAST(int64_t, dist_v) * dist_v;
    const int shift    = 2 * adm_log2_wide(both) - adm_log2_wide(ref) - adm_log2_wide(dist) + 2;
    const int64_t most = 4 * adm_mantissa(ref) * adm_mantissa(dist);
    const int64_t rest = most - (adm_mantissa(both) * adm_mantissa(both) << shift);

    return rest <= 5110 * most >> 24 ? ADM_ALIGNED : ADM_NOT_ALIGNED;
}

/**
 * 2^30 / m rounded down, for m up to 2^15. The first estimate is a little low. The second, of
 * the remainder and a half, is further from any integer than the floats can be off.
 */
Q_FUNCTION uint32_t adm_reciprocal(int m)
{
    const float inverse = Q_ROUGH_DIV(1.0f, Q_CAST(float, m));
    const int estimate  = Q_CAST(int, inverse * 1073739776.0f);
    const int rest      = (1 << 30) - estimate * m;

    return Q_CAST(uint32_t, estimate + Q_CAST(int, (Q_CAST(float, rest) + 0.5f) * inverse));
}

/** The reference's coefficient, times the quotient of the two limited to 0..1. */
Q_FUNCTION int adm_restore(int scale, int ref, int dist)
{
    const int size      = Q_MAX(Q_MAX(ref, -ref), 1);
    const uint32_t kept = Q_CAST(uint32_t, Q_MAX(ref < 0 ? -dist : dist, 0));

    if (scale == 0) {
        const uint32_t quotient = adm_reciprocal(size) * Q_MIN(kept, Q_CAST(uint32_t, size) + 1u);
        const int share         = Q_CAST(int, Q_MIN((quotient + 16384u) >> 15, 32768u));

        return Q_ROUND_SHIFT(share * ref, 15);
    } else {
        /* The divisor is rounded to its leading 15 bits; a float's exponent finds them. */
        const int shift = 16 + 127 - Q_CAST(int, Q_FLOAT_BITS(Q_CAST(float, size >> 14 | 1)) >> 23);
        const int divisor       = Q_CAST(int, Q_ROUND_SHIFT(Q_CAST(uint32_t, size << shift), 16));
        const uint32_t dividend = Q_MIN(kept, 2u * Q_CAST(uint32_t, size)) << shift;
        const uint32_t quotient =
            Q_CAST(uint32_t, adm_product(2u * adm_reciprocal(divisor), dividend, 32));

        return adm_signed_product(ref, Q_CAST(int, Q_MIN(quotient, 32768u)), 15);
    }
}

/**
 * The part of the distorted picture's coefficient that is not restored detail. At an aligned
 * position, all of it counts as restored up to the gain limit.
 */
Q_FUNCTION int adm_added(int scale, int restored, int dist, int aligned, AdmMeasure measure)
{
    const int most     = aligned != 0 ? measure.max_restored : 0x7fffffff;
    const int base     = scale == 0 ? restored : Q_MAX(Q_MIN(restored, most), -most);
    const int fraction = aligned != 0 ? measure.gain_fraction : 0;
    const uint32_t whole =
        Q_CAST(uint32_t, base) * Q_CAST(uint32_t, aligned != 0 ? measure.gain_whole : 1);
    const uint32_t toward_zero = Q_CAST(uint32_t, (scale == 0 ? Q_CAST(int, whole) : base) >> 31);
    const int added            = Q_CAST(
        int, Q_CAST(uint32_t, dist) - whole -
                 Q_CAST(uint32_t, Q_WIDE_MAD(base, fraction, Q_CAST(int64_t, toward_zero)) >> 32));

    /* Only above scale 0 can rounding make the restored part too large by itself. */
    return (added ^ dist) < 0 && (scale == 0 || aligned != 0) ? 0 : added;
}

/** The part that a measure scores. The rest of the distorted picture's coefficient masks it. */
Q_FUNCTION int adm_signal(int added, int dist, AdmMeasure measure)
{
    return measure.scores_added != 0 ? added : dist - added;
}

/** The magnitude of a part, weighted by contrast sensitivity. */
Q_FUNCTION int adm_contrast(int scale, int band, int part, AdmMeasure measure)
{
    const int weight = band == ADM_DIAGONAL ? measure.diagonal_weight : measure.weight;

    return Q_CAST(int, adm_abs(scale == 0 ? part * weight : adm_signed_product(part, weight, 28)));
}

/** 1/15 and 1/30 of the contrast. The odd roundings are libvmaf's, and can give -1. */
Q_FUNCTION AdmMasking adm_masking(int scale, int band, int part, AdmMeasure measure)
{
    AdmMasking masking;

    if (scale == 0) {
        const uint32_t contrast =
            adm_abs(band == ADM_DIAGONAL ? (part * measure.diagonal_weight + 65535) >> 17
                                         : Q_ROUND_SHIFT(part * measure.weight, 15));

        masking.centre    = Q_ROUND_SHIFT(8738u * contrast, 12);
        masking.neighbour = Q_ROUND_SHIFT(4369u * contrast, 12);
    } else {
        const uint32_t contrast = Q_CAST(uint32_t, adm_contrast(scale, band, part, measure));

        masking.centre    = Q_CAST(uint32_t, adm_product(286331153u, contrast, 32)) - 1u;
        masking.neighbour = Q_CAST(uint32_t, adm_product(143165577u, contrast, 32)) - 1u;
    }
    return masking;
}

/** The contrast above the threshold, which is the sum of all masking there, modulo 2^32. */
Q_FUNCTION uint32_t adm_visible(int scale, int band, int contrast, uint32_t threshold)
{
    /* No contrast of scale 0 reaches the limit that keeps this in range. */
    const uint32_t hidden = scale > 0              ? threshold
                            : band != ADM_DIAGONAL ? threshold << 10
                                                   : Q_MIN(threshold, (1u << 19) - 1u) << 12;

    return Q_CAST(uint32_t, Q_MAX(Q_CAST(int, Q_CAST(uint32_t, contrast) - hidden), 0));
}

/* A sum's term is a size times its square, which is below 2^61, less the bits of a shift. */

Q_FUNCTION uint32_t adm_visible_square(int scale, int band, uint32_t size)
{
    return Q_CAST(uint32_t, adm_product(size, size, scale == 0 && band != ADM_DIAGONAL ? 29 : 30));
}

/** For bands of up to 2^width_bits columns. */
Q_FUNCTION int adm_visible_shift(int scale, int band, int width_bits)
{
    return width_bits - (scale > 0 ? 0 : band == ADM_DIAGONAL ? 3 : 4);
}

Q_FUNCTION uint32_t adm_reference_square(int scale, uint32_t size)
{
    const uint64_t square = Q_CAST(uint64_t, size) * size;

    return Q_CAST(uint32_t, scale == 0 ? square : (square >> (scale == 2 ? 30 : 31)) + 1u);
}

Q_FUNCTION int adm_reference_shift(int scale, int scored_width_bits)
{
    return scale > 0 ? scored_width_bits : 0;
}

#endif /* AVFILTER_QUALITY_METRICS_ADM_MATH_H */
