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

#ifndef AVFILTER_QUALITY_METRICS_PSNR_HVS_H
#define AVFILTER_QUALITY_METRICS_PSNR_HVS_H

#include "psnr_hvs_math.h"

/** Fills the three symmetric 8x8 tables of a plane. */
void ff_quality_psnr_hvs_weights(float weights[PSNR_HVS_NB_WEIGHTS], int plane);

#endif /* AVFILTER_QUALITY_METRICS_PSNR_HVS_H */
