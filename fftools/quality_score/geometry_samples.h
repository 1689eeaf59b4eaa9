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
 * Looks at pictures from several places in an encode, until they settle its geometry.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_SAMPLES_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_SAMPLES_H

#include "geometry.h"
#include "request.h"

/**
 * Both files must be seekable.
 *
 * @param lead of the encode's clock over the source's, to within 16 frames
 * @return 1 if two samples agree, or one settles it and no other does; else 0 or an error
 */
int geometry_sample(Geometry *geometry, const ScoreFile *source, const ScoreFile *encode,
                    int64_t lead, const char *scaler);

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_SAMPLES_H */
