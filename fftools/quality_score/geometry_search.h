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
 * Finds the ways in which an encode's picture may lie on the frames of its source.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_SEARCH_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_SEARCH_H

#include "geometry_fit.h"

/**
 * Gives the best fit and all that come near it, best first, in an array for av_free().
 * The sources have one size. Returns the number of fits, or a negative error code.
 */
int search_fits(Fit **fits, const Luma *encode, const Luma *sources, int nb_sources);

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_SEARCH_H */
