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

#include "resample.h"

/** The options that change the sums. */
typedef struct QualityParams {
    int metrics; ///< bit n selects ff_quality_metrics[n]
    int scaler;  ///< enum QualityScaler
    double vif_gain_limit;
    int ssim_scale; ///< 0 is automatic
    int luma_only;
} QualityParams;

typedef struct QualitySetup {
    QualityParams params;
    QualityLayout inputs[QUALITY_NB_INPUTS];

    /* The pictures as they are scored. A subsampled side is rounded down. */
    int depth;
    int nb_planes; ///< 1 unless a selected metric reads chroma and the pictures have it
    int width[QUALITY_MAX_PLANES], height[QUALITY_MAX_PLANES];

    /** NULL for a plane that is scored where it lies. */
    QualityResampler *resamplers[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
} QualitySetup;

/** Logs the reason for refusing a pair of layouts. Leaves nothing to free on failure. */
int ff_quality_setup_init(void *log_ctx, QualitySetup *setup, const QualityParams *params,
                          const QualityLayout inputs[QUALITY_NB_INPUTS]);

/** Accepts a zeroed setup, and leaves one. */
void ff_quality_setup_uninit(QualitySetup *setup);

#endif /* AVFILTER_QUALITY_METRICS_SETUP_H */
