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
 * Measures, to a fraction of a pixel, where an encode's picture lies on a frame of its source.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_FIT_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_FIT_H

#include "geometry_luma.h"

/** How uncertain the low and the high end of the overlap are, in the source's pixels. */
typedef struct Spread {
    double variance[2], covariance;
} Spread;

typedef struct Fit {
    int frame;      ///< of the source
    int transposed; ///< the source's axis n is the encode's axis n ^ transposed
    /**
     * For each axis of the source, where the encode's first and last edge lie, in the source's
     * pixels: { 140, 940 } if bars were cut off, { 0, 1088 } if padded, { 1080, 0 } if flipped.
     */
    double edges[2][2];
    Spread spread[2]; ///< of each axis
    double error;     ///< 1 less the square of the pictures' correlation
} Fit;

/** Sums over pairs of samples. */
typedef struct Moments {
    double count, a, b, aa, bb, ab;
} Moments;

/** As in Fit; 1 if the pictures are flat or inverted. */
double fit_error(const Moments *moments);

/**
 * Improves a fit that is right to about a sample of the source's given level.
 * Returns 1, 0 if the pictures do not hold it in place, or a negative error code.
 */
int fit_refine(Fit *fit, const Luma *encode, const Luma *source, int level);

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_FIT_H */
