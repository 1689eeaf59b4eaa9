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
 * Whether the code values of two frames mean the same.
 */

#ifndef AVFILTER_QUALITY_ALIGN_TAGS_H
#define AVFILTER_QUALITY_ALIGN_TAGS_H

#include "libavutil/frame.h"

#include "libavfilter/quality/colour.h"

/** Added to an angle in degrees. */
#define QUALITY_MIRRORED 360

/** Logs each conflict with its remedy, and fails if there is any. */
int ff_quality_tags_check(void *log_ctx, const AVFrame *distorted, const AVFrame *reference);

/** The filters that settle a conflict of range or matrix alone; else an empty text. */
QualityText ff_quality_tags_conversion(const AVFrame *distorted, const AVFrame *reference);

/** The clockwise degrees, 0 to 359, by which a player turns the frame; plus QUALITY_MIRRORED. */
int ff_quality_rotation(const AVFrame *frame);

/** The filters that turn a picture by such an angle. */
QualityText ff_quality_turning(int angle);

#endif /* AVFILTER_QUALITY_ALIGN_TAGS_H */
