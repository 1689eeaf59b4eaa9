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

#ifndef AVFILTER_QUALITY_METRICS_CAMBI_H
#define AVFILTER_QUALITY_METRICS_CAMBI_H

#include "cambi_math.h"
#include "setup.h"

/** Scaling an encode into fewer bits than these would add bands of its own. */
#define CAMBI_SCALED_DEPTH 10

/** A size or depth of 0 stands for the input's own. */
enum CambiParameter {
    CAMBI_EOTF,
    CAMBI_HIGH_RES_SPEEDUP,
    CAMBI_MAX_VAL,
    CAMBI_VIS_LUM_THRESHOLD,
    CAMBI_ENC_BITDEPTH,
    CAMBI_ENC_HEIGHT,
    CAMBI_ENC_WIDTH,
    CAMBI_EOTF_ALIAS,
    CAMBI_SRC_HEIGHT,
    CAMBI_SRC_WIDTH,
    CAMBI_FULL_REF,
    /* No option sets these two. They let tests reach every code path with small pictures. */
    CAMBI_FORCED_WINDOW,
    CAMBI_FORCED_HALVING, ///< applies if the window is forced
};

/** How CAMBI looks at one input. */
typedef struct CambiPicture {
    int width, height; ///< the working size: so many samples are picked, with no filter
    int undither;
    int halve;
    int window; ///< the side, at every scale
} CambiPicture;

CambiPicture ff_quality_cambi_picture(const QualitySetup *setup, const QualityFeature *feature,
                                      enum QualityInput input);

/** Changes an instance so that it treats pictures of the given size as it does those of a setup. */
void ff_quality_cambi_imitate(QualityFeature *feature, const QualitySetup *setup, int width,
                              int height);

#endif /* AVFILTER_QUALITY_METRICS_CAMBI_H */
