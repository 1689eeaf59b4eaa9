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

#ifndef AVFILTER_QUALITY_METRICS_SSIM_H
#define AVFILTER_QUALITY_METRICS_SSIM_H

#include "setup.h"
#include "ssim_math.h"

/** The parameters of ff_quality_ssim. */
enum {
    SSIM_SCALE
};

/** The boxes by which SSIM reduces the pictures. Their side is at most 64. */
SsimBoxArgs ff_quality_ssim_boxes(const QualitySetup *setup, const QualityFeature *feature);

#endif /* AVFILTER_QUALITY_METRICS_SSIM_H */
