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

#include <stdarg.h>
#include <stdio.h>

#include "libavutil/avstring.h"
#include "libavutil/pixdesc.h"
#include "libswscale/swscale.h"

#include "colour.h"
#include "picture.h"

#define APPEND(to, ...) av_strlcatf((to).text, sizeof((to).text), __VA_ARGS__)

QualityText ff_quality_text(const char *format, ...)
{
    QualityText result;
    va_list args;

    va_start(args, format);
    vsnprintf(result.text, sizeof(result.text), format, args);
    va_end(args);
    return result;
}

QualityColour ff_quality_colour(const AVFrame *frame)
{
    const enum AVPixelFormat format = ff_quality_software_format(frame);
    /* RGB is never subsampled. Its tag is 0, which vp8_cuvid and vp9_cuvid give to every frame. */
    const int mistagged =
        frame->colorspace == AVCOL_SPC_RGB && av_pix_fmt_desc_get(format)->log2_chroma_w;

    return (QualityColour){
        .format     = format,
        .full_range = ff_quality_is_full_range(frame),
        .matrix     = mistagged ? AVCOL_SPC_UNSPECIFIED : frame->colorspace,
        .transfer   = frame->color_trc,
        .primaries  = frame->color_primaries,
    };
}

int ff_quality_is_rgb(enum AVPixelFormat format)
{
    return !!(av_pix_fmt_desc_get(format)->flags &
              (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_XYZ));
}

static int is_gray(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->nb_components < 3 && !ff_quality_is_rgb(format);
}

enum AVPixelFormat ff_quality_planar_format(enum AVPixelFormat format, int depth)
{
    const AVPixFmtDescriptor *like = av_pix_fmt_desc_get(format);
    const int nb_planes            = is_gray(format) ? 1 : 3;
    enum AVPixelFormat best        = is_gray(format) ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_YUV444P16;
    int best_depth                 = INT_MAX;

    /* The plain formats come before their yuvj and msb variants. */
    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));) {
        const enum AVPixelFormat candidate = av_pix_fmt_desc_get_id(desc);

        if (ff_quality_format_supported(candidate) && desc->nb_components == nb_planes &&
            av_pix_fmt_count_planes(candidate) == nb_planes &&
            desc->log2_chroma_w == like->log2_chroma_w &&
            desc->log2_chroma_h == like->log2_chroma_h && desc->comp[0].depth >= depth &&
            desc->comp[0].depth < best_depth) {
            best       = candidate;
            best_depth = desc->comp[0].depth;
        }
    }
    return best;
}

/** libswscale knows only the matrices that weigh R, G and B. */
static int scale_knows(QualityColour colour)
{
    return ff_quality_is_rgb(colour.format) ||
           (colour.matrix != AVCOL_SPC_RGB && sws_test_colorspace(colour.matrix, 0));
}

static int colorspace_knows(QualityColour colour)
{
    return scale_knows(colour) || colour.matrix == AVCOL_SPC_YCGCO;
}

static const char *range_name(QualityColour colour)
{
    return colour.full_range ? "pc" : "tv";
}

static const char *matrix_name(QualityColour colour)
{
    return ff_quality_known(av_color_space_name(colour.matrix));
}

static const char *transfer_name(QualityColour colour)
{
    return ff_quality_known(av_color_transfer_name(colour.transfer));
}

/** scale and zscale take the same values, under the given names for matrix, range and so on. */
static QualityText scaling(const char *filter, const char *const options[4], QualityColour from,
                           QualityColour to)
{
    QualityText text = ff_quality_text("%s=%s=%s", filter, options[0], range_name(to));

    if (to.matrix != from.matrix && to.matrix != AVCOL_SPC_UNSPECIFIED)
        APPEND(text, ":%s=%s", options[1], matrix_name(to));
    if (to.transfer != from.transfer)
        APPEND(text, ":%s=%s", options[2], transfer_name(to));
    if (to.primaries != from.primaries)
        APPEND(text, ":%s=%s", options[3], ff_quality_known(av_color_primaries_name(to.primaries)));
    if (to.format != from.format)
        APPEND(text, ",format=%s", av_get_pix_fmt_name(to.format));
    return text;
}

static QualityText with_scale(QualityColour from, QualityColour to)
{
    static const char *const options[] = { "out_range", "out_color_matrix", "out_transfer",
                                           "out_primaries" };

    return scaling("scale", options, from, to);
}

static QualityText with_zscale(QualityColour from, QualityColour to)
{
    static const char *const options[] = { "range", "matrix", "transfer", "primaries" };

    return ff_quality_text("%s (in an FFmpeg built with libzimg)",
                           scaling("zscale", options, from, to).text);
}

/** It insists on a transfer and primaries, and changes neither if they are the same on both sides. */
static QualityText with_colorspace(QualityColour from, QualityColour to)
{
    QualityText text = { "" };

    if (to.format != from.format && scale_knows(from)) {
        QualityColour yuv = to;

        yuv.matrix = ff_quality_is_rgb(from.format) ? AVCOL_SPC_BT709 : from.matrix;
        APPEND(text, "%s,", with_scale(from, yuv).text);
        from = yuv;
    }
    APPEND(text, "colorspace=iall=bt709:all=bt709:ispace=%s:space=%s:irange=%s:range=%s",
           matrix_name(from), matrix_name(to), range_name(from), range_name(to));
    if (to.format != from.format)
        APPEND(text, ":format=%s", av_get_pix_fmt_name(to.format));
    APPEND(text, ",setparams=color_trc=%s", transfer_name(to));
    return text;
}

/** scale takes all gray for full range. */
static QualityText with_lut(QualityColour from, QualityColour to)
{
    const int depth = av_pix_fmt_desc_get(from.format)->comp[0].depth;
    const int black = 16 << (depth - 8), span = 219 << (depth - 8), peak = (1 << depth) - 1;

    return to.full_range
               ? ff_quality_text("lut=c0=val*%d/%d-%.2f,setparams=range=pc", peak, span,
                                 (double)black * peak / span - 0.5)
               : ff_quality_text("lut=c0=val*%d/%d+%d.5,setparams=range=tv", span, peak, black);
}

QualityText ff_quality_conversion(QualityColour from, QualityColour to)
{
    if (is_gray(from.format) && from.full_range != to.full_range)
        return with_lut(from, to);
    if (scale_knows(from) && scale_knows(to) && sws_test_transfer(from.transfer, 0) &&
        sws_test_transfer(to.transfer, 1))
        return with_scale(from, to);
    if (colorspace_knows(from) && colorspace_knows(to) && from.transfer == to.transfer)
        return with_colorspace(from, to);
    return with_zscale(from, to);
}
