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
 * Seeded test pictures, aimed at the extremes, which can be stored in any layout.
 */

#ifndef AVFILTER_TESTS_QUALITY_SCENE_H
#define AVFILTER_TESTS_QUALITY_SCENE_H

#include "libavutil/frame.h"

/** How one input's pictures are stored. */
typedef struct SceneStorage {
    enum AVPixelFormat format;
    int width, height;            ///< visible
    int left, top, right, bottom; ///< cropped away; they hold rubbish
    int padding;                  ///< samples after each row; 0 gives FFmpeg's aligned rows
    int bottom_up;                ///< negative strides; needs padding
    int dirty; ///< keep samples above the depth, and put rubbish in unused low bits
} SceneStorage;

/**
 * Makes the distorted (0) or reference (1) picture of a seed. However it is stored, pictures of
 * the same seed, size, depth and subsampling must score alike.
 */
AVFrame *scene_paint(uint32_t seed, int input, const SceneStorage *storage);

/** Whether the distorted luma is another picture altogether. */
int scene_is_unrelated(uint32_t seed);

#endif /* AVFILTER_TESTS_QUALITY_SCENE_H */
