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

#ifndef AVFILTER_QUALITY_METRICS_SPEED_H
#define AVFILTER_QUALITY_METRICS_SPEED_H

#include "speed_math.h"

/** The parameters of ff_quality_speed_chroma. */
enum {
    SPEED_KERNEL_SCALE,
    SPEED_MAX_VALUE,
    SPEED_NOISE_FLOOR,
    SPEED_PRESCALE,
    SPEED_PRESCALE_METHOD,
    SPEED_NOISE,
    SPEED_WEIGHT_MODE,
};

enum {
    SPEED_NEAREST,
    SPEED_BILINEAR,
};

#endif /* AVFILTER_QUALITY_METRICS_SPEED_H */
