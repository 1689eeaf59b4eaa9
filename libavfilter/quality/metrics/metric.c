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

#include <math.h>

#include "metric.h"

#define X(id, name, help) extern const QualityMetric ff_quality_##name;
QUALITY_METRICS(X)
#undef X

const QualityMetric *const ff_quality_metrics[QUALITY_NB_METRICS] = {
#define X(id, name, help) &ff_quality_##name,
    QUALITY_METRICS(X)
#undef X
};

QualityScore ff_quality_decibels_up_to(double error, double ceiling)
{
    /* Subtracting from zero keeps an error of 1 from giving a negative zero. */
    const double decibels = error > 0 ? 0.0 - 10 * log10(error) : INFINITY;

    return (QualityScore){ fmin(decibels, ceiling), decibels > ceiling };
}

QualityScore ff_quality_decibels(const QualitySetup *setup, double error)
{
    const double samples = (double)setup->width[0] * setup->height[0];
    const double ceiling = ceil(10 * log10(2 * samples * ff_quality_peak_power(setup)));

    return ff_quality_decibels_up_to(error, ceiling);
}

void ff_quality_size_for_planes(const QualitySetup *setup, int side, int *width, int *height)
{
    const QualityLayout *reference = &setup->inputs[QUALITY_REFERENCE];

    *width  = setup->nb_planes > 1 ? side << reference->log2_chroma_w : side;
    *height = setup->nb_planes > 1 ? side << reference->log2_chroma_h : side;
}
