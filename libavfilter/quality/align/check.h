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
 * Whether comparing two frames, sample by sample, would give a score that means something.
 */

#ifndef AVFILTER_QUALITY_ALIGN_CHECK_H
#define AVFILTER_QUALITY_ALIGN_CHECK_H

#include "libavfilter/quality/options.h"

#include "fields.h"

/** Starts zeroed, and holds nothing to free. */
typedef struct QualityPairCheck {
    QualityFieldCheck fields;
    int warned_of_aspect;
} QualityPairCheck;

/** Takes each pair that is to be scored, in order. Logs a remedy if it fails. */
int ff_quality_pair_check(AVFilterContext *ctx, QualityPairCheck *check,
                          const QualityOptions *options, const AVFrame *distorted,
                          const AVFrame *reference);

#endif /* AVFILTER_QUALITY_ALIGN_CHECK_H */
