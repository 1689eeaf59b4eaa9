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
 * The table of metrics, and the step from raw sums to scores.
 */

#ifndef AVFILTER_QUALITY_METRICS_METRIC_H
#define AVFILTER_QUALITY_METRICS_METRIC_H

#include <stdint.h>

#include "setup.h"

#define QUALITY_METRIC_MAX_SUMS 20
#define QUALITY_METRIC_MAX_KEYS 5

/**
 * X(id, name, help), in the order in which results are reported. Each has a QualityMetric
 * ff_quality_name, and a function name_plan() in the CPU's templates.
 */
#define QUALITY_METRICS(X)                                                                         \
    X(QUALITY_PSNR_HVS, psnr_hvs, "PSNR-HVS with contrast masking")                                \
    X(QUALITY_VIF, vif, "visual information fidelity")                                             \
    X(QUALITY_MS_SSIM, ms_ssim, "multi-scale SSIM")                                                \
    X(QUALITY_SSIM, ssim, "structural similarity")                                                 \
    X(QUALITY_PSNR, psnr, "peak signal-to-noise ratio")

enum QualityMetricId {
#define X(id, name, help) id,
    QUALITY_METRICS(X)
#undef X
    QUALITY_NB_METRICS
};

/** All that a back end produces. Each metric's maths header gives the meaning of its row. */
typedef struct QualitySums {
    int64_t of[QUALITY_NB_METRICS][QUALITY_METRIC_MAX_SUMS];
} QualitySums;

typedef struct QualityKey {
    const char *name;     ///< in metadata, the summary and min_* options
    const char *log_name; ///< libvmaf's
    int needs_chroma;     ///< absent where only luma is scored
} QualityKey;

typedef struct QualityScore {
    double value; ///< always finite
    int capped;   ///< the formula gave more than the ceiling, or no number
} QualityScore;

struct QualityPlan;

typedef struct QualityMetric {
    const char *name;
    /** Ends with an unnamed key. The first is the one for the summary line. */
    QualityKey keys[QUALITY_METRIC_MAX_KEYS + 1];
    int reads_chroma;

    /** The least width and height of the luma plane. Needs the setup's sizes but no resamplers. */
    void (*min_size)(const QualitySetup *setup, int *width, int *height);

    /** Appends the GPU passes that produce the sums. */
    int (*plan)(struct QualityPlan *plan, const QualitySetup *setup);

    /** Fills one score for each key that is present, at the key's index. */
    void (*score)(const QualitySetup *setup, const int64_t *sums, QualityScore *scores);
} QualityMetric;

extern const QualityMetric *const ff_quality_metrics[QUALITY_NB_METRICS];

static inline double ff_quality_peak_power(const QualitySetup *setup)
{
    const double peak = (1 << setup->depth) - 1;

    return peak * peak;
}

/** -10 log10(error), limited to a ceiling. */
QualityScore ff_quality_decibels_up_to(double error, double ceiling);

/** The same with libvmaf's ceiling for pictures of this size and depth. */
QualityScore ff_quality_decibels(const QualitySetup *setup, double error);

/** The least luma size at which every scored plane has sides of the given length. */
void ff_quality_size_for_planes(const QualitySetup *setup, int side, int *width, int *height);

#endif /* AVFILTER_QUALITY_METRICS_METRIC_H */
