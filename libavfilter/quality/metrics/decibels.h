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
 * Errors as scores in decibels, which stop at a ceiling so that they are always finite.
 */

#ifndef AVFILTER_QUALITY_METRICS_DECIBELS_H
#define AVFILTER_QUALITY_METRICS_DECIBELS_H

#include <math.h>

#include "setup.h"

static inline double ff_quality_peak_power(const QualitySetup *setup)
{
    const double peak = (1 << setup->depth) - 1;

    return peak * peak;
}

/** -10 log10(error), limited to a ceiling. */
static inline QualityScore ff_quality_decibels_up_to(double error, double ceiling)
{
    /* Subtracting from zero keeps an error of 1 from giving a negative zero. */
    const double decibels = error > 0 ? 0.0 - 10 * log10(error) : INFINITY;

    return (QualityScore){ fmin(decibels, ceiling), decibels > ceiling };
}

/** The same with libvmaf's ceiling for pictures of this size and depth. */
static inline QualityScore ff_quality_decibels(const QualitySetup *setup, double error)
{
    const double samples = (double)setup->width[0] * setup->height[0];
    const double ceiling = ceil(10 * log10(2 * samples * ff_quality_peak_power(setup)));

    return ff_quality_decibels_up_to(error, ceiling);
}

#endif /* AVFILTER_QUALITY_METRICS_DECIBELS_H */
