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
 * How a frame represents colours, and the filters that messages advise for changing that.
 */

#ifndef AVFILTER_QUALITY_COLOUR_H
#define AVFILTER_QUALITY_COLOUR_H

#include "libavutil/attributes.h"
#include "libavutil/frame.h"

typedef struct QualityColour {
    enum AVPixelFormat format; ///< the software format
    int full_range;
    enum AVColorSpace matrix;
    enum AVColorTransferCharacteristic transfer;
    enum AVColorPrimaries primaries;
} QualityColour;

/** A part of a message. */
typedef struct QualityText {
    char text[384];
} QualityText;

av_printf_format(1, 2) QualityText ff_quality_text(const char *format, ...);

/** For the name of a tag's value, which libavutil may not have. */
static inline const char *ff_quality_known(const char *name)
{
    return name ? name : "unknown";
}

QualityColour ff_quality_colour(const AVFrame *frame);

/** Whether a software format needs a matrix to become YUV. Palettes and XYZ do too. */
int ff_quality_is_rgb(enum AVPixelFormat format);

/** The planar YUV or gray format with a format's subsampling and, up to 16 bits, a given depth. */
enum AVPixelFormat ff_quality_planar_format(enum AVPixelFormat format, int depth);

/** The filters that convert a frame, as they are written in a graph. */
QualityText ff_quality_conversion(QualityColour from, QualityColour to);

#endif /* AVFILTER_QUALITY_COLOUR_H */
