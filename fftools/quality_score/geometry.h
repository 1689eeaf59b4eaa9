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
 * Finds out from the pictures how an encode was cropped, padded, scaled or turned, and which
 * filters lay it over its source again.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_H

#include "libavutil/frame.h"

typedef struct Geometry {
    /** Filter chains, empty where a picture stays as it is. */
    char encode_filter[160], source_filter[160];
    /** The chains leave two sizes, so the quality filter needs an explicit scaler. */
    int rescaled;
    /** What was found, as a sentence for the user. */
    char description[400];
} Geometry;

/**
 * Looks for one picture of an encode in its source.
 *
 * @param sources consecutive frames of the source, among which the encode's should be. All frames
 *                are in software, of any pixel format.
 * @param from_start whether sources[0] is the source's very first frame
 * @param scaler  the name of the scaler for an encode that is larger than its source
 * @return 1 if the geometry is certain to the pixel; 0 if these pictures do not settle it, as when
 *         they are flat, unrelated, or match in several ways; or a negative error code
 */
int geometry_find(Geometry *geometry, const AVFrame *encode, const AVFrame *const *sources,
                  int nb_sources, int from_start, const char *scaler);

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_H */
