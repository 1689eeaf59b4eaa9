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
 * What is to be measured, on pictures of which shape. It is validated here,
 * once, so that back ends need no checks of their own.
 */

#ifndef AVFILTER_QUALITY_METRICS_SETUP_H
#define AVFILTER_QUALITY_METRICS_SETUP_H

#include "libavfilter/quality/picture.h"

#include "feature.h"
#include "resample.h"

/** What is asked for, before any picture has been seen. */
typedef struct QualityRequest {
    const QualityFeatureSet *features;
    enum QualityScaler scaler;
    int urgent; ///< the work is brief, and the scoring of pairs waits for it
} QualityRequest;

typedef struct QualitySetup {
    QualityRequest request;
    QualityLayout inputs[QUALITY_NB_INPUTS];

    /* The pictures as they are scored. A subsampled side is rounded down. */
    int depth;
    int nb_planes; ///< 1 unless a wanted output reads chroma and the pictures have it
    int width[QUALITY_MAX_PLANES], height[QUALITY_MAX_PLANES];
} QualitySetup;

int ff_quality_reads_chroma(const QualityFeatureSet *features);

/** Logs the reason for refusing a pair of layouts. The features must outlive the setup. */
int ff_quality_setup_init(void *log_ctx, QualitySetup *setup, const QualityRequest *request,
                          const QualityLayout inputs[QUALITY_NB_INPUTS]);

/** Whether an input's luma has another size than that which is scored. */
int ff_quality_is_scaled(const QualitySetup *setup, enum QualityInput input);

/** The depth at which a feature sees both inputs: the scored one, or its min_scaled_depth. */
int ff_quality_feature_depth(const QualitySetup *setup, const QualityFeature *feature);

/** The least luma size at which every scored plane has sides of the given length. */
void ff_quality_size_for_planes(const QualitySetup *setup, int side, int *width, int *height);

#endif /* AVFILTER_QUALITY_METRICS_SETUP_H */
