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

/** Logs each conflict with its remedy, and fails if there is any. */
int ff_quality_tags_check(void *log_ctx, const AVFrame *distorted, const AVFrame *reference);

#endif /* AVFILTER_QUALITY_ALIGN_TAGS_H */
