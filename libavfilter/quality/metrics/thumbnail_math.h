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
 * The cells of a thumbnail, for the host and the GPU.
 *
 * They divide a picture into equal areas whatever its size, so a sample can lie partly in several.
 */

#ifndef AVFILTER_QUALITY_METRICS_THUMBNAIL_MATH_H
#define AVFILTER_QUALITY_METRICS_THUMBNAIL_MATH_H

#include "portable.h"

#define QUALITY_THUMBNAIL_WIDTH  32
#define QUALITY_THUMBNAIL_HEIGHT 18
#define QUALITY_THUMBNAIL_SIZE   (QUALITY_THUMBNAIL_WIDTH * QUALITY_THUMBNAIL_HEIGHT)

Q_STRUCT(ThumbnailArgs)
{
    int height; ///< the rows that are read
    int step;   ///< from one of them to the next
};

/** Of a very tall picture, some of the rows are enough. */
Q_FUNCTION int thumbnail_row_step(int height)
{
    return 1 + height / 1440;
}

/**
 * How much of a sample lies in a cell, along a side of so many samples and cells. A whole sample
 * counts nb_cells, and so a whole cell nb_samples.
 */
Q_FUNCTION int thumbnail_overlap(int position, int nb_samples, int cell, int nb_cells)
{
    return Q_MIN((position + 1) * nb_cells, (cell + 1) * nb_samples) -
           Q_MAX(position * nb_cells, cell * nb_samples);
}

/** The first sample that lies in a cell. */
Q_FUNCTION int thumbnail_first(int nb_samples, int cell, int nb_cells)
{
    return cell * nb_samples / nb_cells;
}

Q_FUNCTION int thumbnail_last(int nb_samples, int cell, int nb_cells)
{
    return ((cell + 1) * nb_samples - 1) / nb_cells;
}

#endif /* AVFILTER_QUALITY_METRICS_THUMBNAIL_MATH_H */
