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
 * What one search for a distorted frame's picture among the reference frames has measured.
 */

#ifndef AVFILTER_QUALITY_ALIGN_SEARCH_H
#define AVFILTER_QUALITY_ALIGN_SEARCH_H

#include <stdint.h>

/** How many reference frames to either side are compared by content. */
#define QUALITY_MIN_REACH 4
#define QUALITY_MAX_REACH 16
/** ffmpeg -r keeps pictures that ended up to so many output frames ago. */
#define QUALITY_MOST_OUTPUT_LAG 1.1

/** Positions count reference frames from the nearest in time. */
typedef struct QualitySearch {
    const double *distances; ///< indexed by position
    int first, last;         ///< the positions that were measured
    int reach;               ///< no rate conversion moves a picture this far
    int best;                ///< the closest picture
    int chosen;              ///< the same, or one nearly as close that fits the cadence
    int64_t in_order;        ///< the position of the nth reference frame, for the nth distorted one
} QualitySearch;

#endif /* AVFILTER_QUALITY_ALIGN_SEARCH_H */
