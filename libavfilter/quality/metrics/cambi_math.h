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
 * CAMBI, the banding index: constants, per-pixel maths and the layout of the
 * buffers that its passes share.
 */

#ifndef AVFILTER_QUALITY_METRICS_CAMBI_MATH_H
#define AVFILTER_QUALITY_METRICS_CAMBI_MATH_H

#include "portable.h"

#define CAMBI_SCALES 5
/** Steps of 1 to this many 10-bit levels count as banding. */
#define CAMBI_STEPS       4
#define CAMBI_MAX_WINDOW  69
#define CAMBI_MASK_RADIUS 3

/*
 * A pixel of a scale is 16 bits: its level, 0 to 1024, and a flag if it lies in a textured
 * area. The flag puts it above every level, so that one comparison tests both.
 */
#define CAMBI_MAX_LEVEL  1024
#define CAMBI_LEVEL_BITS 0x7ff
#define CAMBI_TEXTURED   0x800

/* A CPU's vectors hold twice as many of a narrow type, which a GPU would have to emulate. */
#if defined(VULKAN) || defined(__CUDA__) || defined(__CUDACC__)
#define CambiPixel int
#else
#define CambiPixel int16_t
#endif

/*
 * A contrast is 0 or a float from 1/2 to 2^13. Its key, the distance of its bits from those of
 * 1/2, has three digits. The smallest contrasts are found and dropped one digit at a time.
 */
#define CAMBI_DIGITS     3
#define CAMBI_DIGIT_BITS 9
#define CAMBI_BINS       (1 << CAMBI_DIGIT_BITS)
#define CAMBI_HALF_BITS  0x3f000000u
#define CAMBI_UNIT_BITS  24

/*
 * The sums that describe a scale between two rounds of that selection: the total of the contrasts
 * that are left, how many more to drop if positive, the leading digits of the largest of those,
 * and a histogram of the next digit among the contrasts that have these.
 */
#define CAMBI_SUM_TOTAL(scale)    (scale)
#define CAMBI_SUM_EXCESS(scale)   (CAMBI_SCALES + (scale))
#define CAMBI_SUM_PREFIX(scale)   (2 * CAMBI_SCALES + (scale))
#define CAMBI_SUM_BIN(scale, bin) (3 * CAMBI_SCALES + (scale) * CAMBI_BINS + (bin))
#define CAMBI_NB_SUMS             CAMBI_SUM_BIN(CAMBI_SCALES, 0)

/** Passes over all scales stack them in their area, each from a multiple of this many rows on. */
#define CAMBI_STACK_ROWS 64
/** In buffers, each scale starts at a multiple of this many pixels. */
#define CAMBI_ALIGNMENT 128

/* What one GPU group covers. */
#define CAMBI_MASK_COLUMNS  118
#define CAMBI_MASK_ROWS     26
#define CAMBI_SCALES_TILE   32
#define CAMBI_CONTRAST_ROWS 32
#define CAMBI_SELECT_ROWS   4
/** In small scales, up to 2 to this power of groups divide those rows of the contrasts. */
#define CAMBI_CONTRAST_SPLIT 2

Q_STRUCT(CambiMaskArgs)
{
    int depth;
    int picks;     ///< 1 if the table has the image's column for each x, then its row for each y
    int undither;  ///< 1 or 0
    int halve;     ///< 1 if scale 0 has only every other row and column
    int threshold; ///< a pixel is textured unless more than this many around it are flat
};

Q_STRUCT(CambiScalesArgs)
{
    int width, height; ///< of scale 0
};

Q_STRUCT(CambiContrastArgs)
{
    int width, height; ///< of scale 0
    int window;
    int darkest;                ///< the lowest level at which the largest step is visible
    int brightest[CAMBI_STEPS]; ///< the highest at which each step is; they do not fall
};

Q_STRUCT(CambiSelectArgs)
{
    int width, height; ///< of scale 0
    int digit;         ///< whose histogram the pass reads; 0 is the most significant
};

Q_STRUCT(CambiScale)
{
    int index;
    int width, height;
    int first; ///< its place in the buffers of pixels and of contrasts
    int top;   ///< its place in the stack
};

/** Where the histogram of a digit reaches the number of contrasts to drop. */
Q_STRUCT(CambiCut)
{
    int bin;
    int excess; ///< how many to drop from that bin
};

Q_FUNCTION CambiScale cambi_first_scale(int width, int height)
{
    const CambiScale scale = { 0, width, height, 0, 0 };

    return scale;
}

Q_FUNCTION CambiScale cambi_next_scale(CambiScale scale)
{
    scale.index  += 1;
    scale.first  += (scale.width * scale.height + CAMBI_ALIGNMENT - 1) & -CAMBI_ALIGNMENT;
    scale.top    += (scale.height + CAMBI_STACK_ROWS - 1) & -CAMBI_STACK_ROWS;
    scale.width   = (scale.width + 1) >> 1;
    scale.height  = (scale.height + 1) >> 1;
    return scale;
}

/** The scale at a row of the stack, given the size of scale 0. */
Q_FUNCTION CambiScale cambi_scale_at(int width, int height, int row)
{
    CambiScale scale = cambi_first_scale(width, height);

    while (cambi_next_scale(scale).top <= row)
        scale = cambi_next_scale(scale);
    return scale;
}

/*
 * A tile makes scales 1 to 4 without waiting for its neighbours. For that it needs so many
 * unfiltered pixels of each scale before and after its own.
 */
#define CAMBI_MARGIN_BEFORE(scale) ((32 >> (scale)) - 1)
#define CAMBI_MARGIN_AFTER(scale)  (16 >> (scale))

/** How many of a scale's contrasts are pooled: the largest three fifths. */
Q_FUNCTION int cambi_pooled(CambiScale scale)
{
    return Q_MAX(3 * scale.width * scale.height / 5, 1);
}

Q_FUNCTION int cambi_ten_bits(int value, int depth)
{
    return depth <= 10 ? value << (10 - depth) : Q_ROUND_SHIFT(value, depth - 10);
}

/** Makes a pixel of a level, given how many of the 7x7 around it are flat. */
Q_FUNCTION CambiPixel cambi_mark(CambiPixel level, CambiPixel nb_flat, CambiPixel threshold)
{
    return Q_CAST(CambiPixel, nb_flat > threshold ? level : level | CAMBI_TEXTURED);
}

/** The level that occurs at least twice, or else the least. */
Q_FUNCTION CambiPixel cambi_majority(CambiPixel a, CambiPixel b, CambiPixel c)
{
    const CambiPixel lower = Q_MIN(b, c);
    const CambiPixel upper = Q_MAX(b, c);
    const CambiPixel least = Q_MIN(a, lower);

    return lower == upper || a == upper ? upper : least;
}

/** The horizontal half of the mode filter, for pixels with their flags. */
Q_FUNCTION CambiPixel cambi_row_mode(CambiPixel left, CambiPixel centre, CambiPixel right)
{
    return cambi_majority(left & CAMBI_LEVEL_BITS, centre & CAMBI_LEVEL_BITS,
                          right & CAMBI_LEVEL_BITS);
}

/** The vertical half, from three results of cambi_row_mode(). The pixel keeps its flag. */
Q_FUNCTION CambiPixel cambi_mode(CambiPixel pixel, CambiPixel above, CambiPixel centre,
                                 CambiPixel below)
{
    return cambi_majority(above, centre, below) | (pixel & CAMBI_TEXTURED);
}

/**
 * The contrast of one step at a pixel that is not textured. Its window holds own pixels of its
 * level and other pixels of the commoner level a step away; reciprocal is 1 / (own + other).
 */
Q_FUNCTION float cambi_step_contrast(int step, int own, int other, float reciprocal)
{
    Q_EXACT const float contrast = Q_CAST(float, step * own * other) * reciprocal;

    return contrast;
}

Q_FUNCTION int cambi_is_visible(int level, int step, int darkest, int brightest)
{
    return level >= darkest + CAMBI_STEPS - step && level <= brightest ? 1 : 0;
}

/** Zero gets a key with more than three digits. */
Q_FUNCTION uint32_t cambi_key(float contrast)
{
    return Q_FLOAT_BITS(contrast) - CAMBI_HALF_BITS;
}

/** A key's digits up to the given one. */
Q_FUNCTION uint32_t cambi_leading_digits(uint32_t key, int digit)
{
    return key >> (CAMBI_DIGITS - 1 - digit) * CAMBI_DIGIT_BITS;
}

/** A contrast other than zero, exactly, in units of 2^-CAMBI_UNIT_BITS. */
Q_FUNCTION int64_t cambi_value(uint32_t key)
{
    return Q_CAST(int64_t, (key & 0x7fffffu) | 0x800000u) << (key >> 23 & 15u);
}

/** Moves a cut, which starts at bin 0, past a number of bins if all their contrasts are dropped. */
Q_FUNCTION CambiCut cambi_advance_cut(CambiCut cut, int first_bin, int bins, int count)
{
    if (cut.bin == first_bin && count <= cut.excess) {
        cut.bin    += bins;
        cut.excess -= count;
    }
    return cut;
}

/** What the last digit takes off the total, for one bin of its histogram. */
Q_FUNCTION int64_t cambi_dropped_from_bin(uint32_t prefix, CambiCut cut, int bin, int count)
{
    const int dropped = bin < cut.bin ? count : bin == cut.bin ? cut.excess : 0;

    return cambi_value(prefix << CAMBI_DIGIT_BITS | Q_CAST(uint32_t, bin)) * dropped;
}

#endif /* AVFILTER_QUALITY_METRICS_CAMBI_MATH_H */
