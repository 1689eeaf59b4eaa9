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
 * The filters that bring a plane to the scored depth, size and chroma siting.
 */

#ifndef AVFILTER_QUALITY_METRICS_RESAMPLE_H
#define AVFILTER_QUALITY_METRICS_RESAMPLE_H

#include <stdint.h>

#include "libavfilter/quality/picture.h"

#include "resample_math.h"

/** No side of a plane may be reduced more, or the widest scaler would need more taps. */
#define QUALITY_MAX_REDUCTION 4
#define QUALITY_MAX_TAPS      44

enum QualityScaler {
    QUALITY_SCALER_BICUBIC,
    QUALITY_SCALER_LANCZOS,
    QUALITY_SCALER_BILINEAR,
};

/**
 * Output i is the sum over k < taps of weights[i * taps + k] * source[first[i] + k].
 * first[] never decreases, and no tap lies outside the source.
 */
typedef struct QualityAxis {
    int size; ///< outputs
    int taps;
    int32_t *first;
    int32_t *weights;
} QualityAxis;

typedef struct QualityResampler {
    ResampleDeepening deepening;
    QualityAxis vertical, horizontal;
} QualityResampler;

/**
 * Makes the resampler that brings one plane of an input to the size, subsampling and siting of
 * target and to the given depth. *resampler is NULL if the plane already has them.
 */
int ff_quality_resampler_alloc(QualityResampler **resampler, const QualityLayout *source,
                               const QualityLayout *target, int plane, int depth,
                               enum QualityScaler scaler);

void ff_quality_resampler_free(QualityResampler **resampler);

#endif /* AVFILTER_QUALITY_METRICS_RESAMPLE_H */
