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
 * Tells nearly equal pictures apart by the steady pattern in which a rate conversion keeps frames.
 *
 * In a slow scene, a starved encode is often a little closer to a neighbour than to its source.
 */

#ifndef AVFILTER_QUALITY_ALIGN_CADENCE_H
#define AVFILTER_QUALITY_ALIGN_CADENCE_H

#include "search.h"

/** A cadence keeps the last frame before a fixed lead, of which so many per frame are tried. */
#define QUALITY_CADENCE_STEPS     8
#define QUALITY_NB_USUAL_CADENCES 5
#define QUALITY_NB_CADENCES                                                                        \
    (QUALITY_NB_USUAL_CADENCES + 2 * QUALITY_MAX_REACH * QUALITY_CADENCE_STEPS)

/** Starts zeroed. */
typedef struct QualityCadences {
    double misfits[QUALITY_NB_CADENCES]; ///< how far each has lately been from the closest pictures
} QualityCadences;

/**
 * Returns the position that the best-fitting cadence keeps, unless another picture is much closer.
 * While the closest pictures follow one of the cadences, they are the ones returned.
 *
 * @param times by position, in reference frames after the distorted frame
 * @param ratio reference frames per distorted frame
 */
int ff_quality_cadences_choose(QualityCadences *cadences, const QualitySearch *search,
                               const double *times, double ratio);

#endif /* AVFILTER_QUALITY_ALIGN_CADENCE_H */
