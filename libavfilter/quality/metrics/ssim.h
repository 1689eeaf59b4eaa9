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

/** The side of the boxes by which SSIM reduces the pictures; at most 64. */
int ff_quality_ssim_box_factor(const QualitySetup *setup);

/** What turns the sum of a box into a sample in the 8-bit range. */
float ff_quality_ssim_box_scale(const QualitySetup *setup);

#endif /* AVFILTER_QUALITY_METRICS_SSIM_H */
