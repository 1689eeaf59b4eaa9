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
 * Turns a measured position into the crops, in whole pixels, that must have caused it.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_LAYOUT_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_LAYOUT_H

#include "geometry_fit.h"

#define LAYOUT_MIN_SIZE 16

enum Side {
    ENCODE,
    SOURCE
};

typedef struct Span {
    int start, end;
} Span;

/** Which part of the encode, once it is turned, shows which part of the source. */
typedef struct Layout {
    int orientation;  ///< bit 2 transposes the encode; then bit 0 flips its x, and bit 1 its y
    Span spans[2][2]; ///< by axis and side
} Layout;

/** Costs are negative natural logarithms of probabilities. */
typedef struct Explanation {
    Layout layout;
    double cost; ///< infinite if no crop or bars put the encode there
    double lead; ///< how much more the next layout costs
} Explanation;

/** The likeliest layout. */
Explanation layout_explain(const Fit *fit, const Luma *encode, const Luma *source);

static inline int span_length(Span span)
{
    return span.end - span.start;
}

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_LAYOUT_H */
