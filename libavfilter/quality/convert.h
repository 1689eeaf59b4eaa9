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
 * Makes planar YUV or gray copies of the software frames that cannot be scored as they are:
 * RGB, packed, paletted, floating-point and those of the other byte order.
 */

#ifndef AVFILTER_QUALITY_CONVERT_H
#define AVFILTER_QUALITY_CONVERT_H

#include "libavutil/frame.h"

#include "libavfilter/avfilter.h"

#include "colour.h"
#include "picture.h"

/**
 * The private_ref of each software frame inside the filter, which its clones share. That field
 * belongs to the library that holds the frame.
 */
typedef struct QualityCopies {
    enum QualityInput input;
    AVFrame *original; ///< the frame that came in, if this one was converted from it
    AVFrame *uploaded; ///< the picture on a device, once a job has needed it there
} QualityCopies;

/** Starts zeroed. */
typedef struct QualityConverter {
    struct SwsContext *scalers[QUALITY_NB_INPUTS];
} QualityConverter;

/** Whether software frames of a format can be scored, as they are or converted. */
int ff_quality_format_accepted(enum AVPixelFormat format);

/** The software format of a configured link's frames. */
enum AVPixelFormat ff_quality_link_format(AVFilterLink *link);

/** The filters that would convert RGB on an input as ff_quality_convert() does. */
QualityText ff_quality_rgb_conversion(const AVFilterContext *ctx, enum QualityInput input,
                                      enum AVPixelFormat format);

/** Gives a software frame its QualityCopies, with none in it. */
int ff_quality_attach_copies(AVFrame *frame, enum QualityInput input);

/**
 * Replaces a frame of an input, if need be, by a copy that can be scored. RGB gets the other
 * input's matrix and range. A hardware frame that would need it is refused, with the filters to
 * add. A software frame gets its QualityCopies. On failure *frame is unchanged.
 */
int ff_quality_convert(AVFilterContext *ctx, QualityConverter *converter, enum QualityInput input,
                       AVFrame **frame);

/** Undoes ff_quality_convert(). An original gets the metadata of its copy. */
int ff_quality_restore(AVFrame **frame);

void ff_quality_converter_uninit(QualityConverter *converter);

#endif /* AVFILTER_QUALITY_CONVERT_H */
