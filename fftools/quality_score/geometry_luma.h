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
 * The luma of a frame at its own size, at half of it, a quarter, and so on.
 */

#ifndef FFTOOLS_QUALITY_SCORE_GEOMETRY_LUMA_H
#define FFTOOLS_QUALITY_SCORE_GEOMETRY_LUMA_H

#include "libavutil/common.h"
#include "libavutil/frame.h"
#include "libswscale/swscale.h"

#define LUMA_MAX_LEVELS 12

/** Arrays of two are indexed by the axis: 0 is horizontal, 1 vertical. */
typedef struct Luma {
    int size[2];
    int chroma_step[2]; ///< pixels to a chroma sample of the frame
    double sar;         ///< 1 if it is unknown
    /** The first plane of each, of 8 bits. A sample of level n covers 2^n pixels each way. */
    AVFrame *levels[LUMA_MAX_LEVELS];
    int nb_levels;
} Luma;

/** The frame must be at least 2x2. Call luma_uninit() even after a failure. */
int luma_init(Luma *luma, SwsContext *sws, const AVFrame *frame);
void luma_uninit(Luma *luma);

/** The level whose samples are nearest to this many pixels wide. */
int luma_level(const Luma *luma, double pixels);

/** Interpolates a level. The first sample covers 0 to 1 each way, so its centre is at 0.5. */
static inline float luma_sample(const AVFrame *level, float x, float y)
{
    const float column = av_clipf(x - 0.5f, 0, level->width - 1);
    const float row    = av_clipf(y - 0.5f, 0, level->height - 1);
    const int left = FFMIN((int)column, level->width - 2), top = FFMIN((int)row, level->height - 2);
    const uint8_t *a  = level->data[0] + (ptrdiff_t)top * level->linesize[0] + left;
    const uint8_t *b  = a + level->linesize[0];
    const float upper = a[0] + (column - left) * (a[1] - a[0]);
    const float lower = b[0] + (column - left) * (b[1] - b[0]);

    return upper + (row - top) * (lower - upper);
}

#endif /* FFTOOLS_QUALITY_SCORE_GEOMETRY_LUMA_H */
