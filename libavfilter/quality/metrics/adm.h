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

#ifndef AVFILTER_QUALITY_METRICS_ADM_H
#define AVFILTER_QUALITY_METRICS_ADM_H

#include "adm_math.h"
#include "feature.h"

enum AdmParameter {
    ADM_CSF_MODE,
    ADM_DLM_WEIGHT,
    ADM_GAIN_LIMIT,
    ADM_MIN_VALUE,
    ADM_NOISE_WEIGHT,
    ADM_VIEW_DISTANCE,
    ADM_DISPLAY_HEIGHT,
};

enum AdmOutput {
    ADM_OUTPUT_ADM2,
    ADM_OUTPUT_AIM,
    ADM_OUTPUT_ADM3,
    ADM_OUTPUT_SCALE0,
};

/** An instance's results are unsigned sums of cubes: of each of these, scale and band. */
enum AdmDetail {
    ADM_REFERENCE,
    ADM_RESTORED,
    ADM_ADDED, ///< zeros unless ff_quality_adm_needs_added()
    ADM_NB_DETAILS,
};

#define ADM_RESULT(detail, scale) (((detail) * ADM_SCALES + (scale)) * ADM_BANDS)
#define ADM_NB_RESULTS            ADM_RESULT(ADM_NB_DETAILS, 0)

static inline int ff_quality_adm_needs_added(const QualityFeature *feature)
{
    return !!(feature->wanted & (1 << ADM_OUTPUT_AIM | 1 << ADM_OUTPUT_ADM3));
}

/** The measure of an instance's restored detail. */
AdmMeasure ff_quality_adm_measure(const QualityFeature *feature, int scale);

#endif /* AVFILTER_QUALITY_METRICS_ADM_H */
