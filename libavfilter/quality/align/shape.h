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
 * Whether scaling the distorted picture to the reference's size lays it over the same scene.
 */

#ifndef AVFILTER_QUALITY_ALIGN_SHAPE_H
#define AVFILTER_QUALITY_ALIGN_SHAPE_H

#include "libavutil/frame.h"

#include "libavfilter/quality/options.h"

/** Fails, and logs the remedy, unless the shapes agree. */
int ff_quality_shapes_check(void *log_ctx, const QualityOptions *options, const AVFrame *distorted,
                            const AVFrame *reference);

/** Warns, and returns 1, if pictures of one size are meant to be shown in different shapes. */
int ff_quality_shapes_warn(void *log_ctx, const AVFrame *distorted, const AVFrame *reference);

#endif /* AVFILTER_QUALITY_ALIGN_SHAPE_H */
