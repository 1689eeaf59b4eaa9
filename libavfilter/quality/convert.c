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

#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"
#include "libavutil/refstruct.h"
#include "libswscale/swscale.h"

#include "libavfilter/filters.h"

#include "convert.h"
#include "notes.h"

static int depth_of(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->comp[0].depth;
}

enum AVPixelFormat ff_quality_link_format(AVFilterLink *link)
{
    const AVBufferRef *frames = ff_filter_link(link)->hw_frames_ctx;

    return frames ? ((const AVHWFramesContext *)frames->data)->sw_format : link->format;
}

/** RGB is converted as the other input was, and by default as FFmpeg does it: to limited BT.601. */
static QualityColour choose_target(const AVFilterContext *ctx, enum QualityInput input,
                                   QualityColour colour)
{
    AVFilterLink *other                   = ctx->inputs[!input];
    const enum AVPixelFormat other_format = ff_quality_link_format(other);
    int depth                             = depth_of(colour.format);

    if (ff_quality_is_rgb(colour.format)) {
        const int follows = !ff_quality_is_rgb(other_format);

        colour.matrix     = follows ? other->colorspace : AVCOL_SPC_UNSPECIFIED;
        colour.full_range = follows && other->color_range == AVCOL_RANGE_JPEG;
        depth             = FFMAX(depth, depth_of(other_format));
    }
    colour.format = ff_quality_planar_format(colour.format, depth);
    return colour;
}

QualityText ff_quality_rgb_conversion(const AVFilterContext *ctx, enum QualityInput input,
                                      enum AVPixelFormat format)
{
    const QualityColour rgb = { format, 1, AVCOL_SPC_RGB, AVCOL_TRC_UNSPECIFIED,
                                AVCOL_PRI_UNSPECIFIED };

    return ff_quality_conversion(rgb, choose_target(ctx, input, rgb));
}

int ff_quality_format_accepted(enum AVPixelFormat format)
{
    return ff_quality_format_supported(format) || sws_test_format(format, 0);
}

static int refuse(AVFilterContext *ctx, enum QualityInput input, const AVFrame *frame,
                  QualityColour target)
{
    const QualityColour source = ff_quality_colour(frame);

    av_log(ctx, AV_LOG_ERROR,
           "The %s input is %s, which cannot be converted %s%s. Add %s to it%s.\n",
           avfilter_pad_get_name(ctx->input_pads, input), av_get_pix_fmt_name(source.format),
           frame->hw_frames_ctx ? "on the device" : "by libswscale to ",
           frame->hw_frames_ctx ? "" : ff_quality_known(av_color_space_name(target.matrix)),
           ff_quality_conversion(source, target).text, ff_quality_where_to_filter(frame));
    return AVERROR(EINVAL);
}

static void free_copies(av_unused AVRefStructOpaque opaque, void *object)
{
    QualityCopies *copies = object;

    av_frame_free(&copies->original);
    av_frame_free(&copies->uploaded);
}

int ff_quality_attach_copies(AVFrame *frame, enum QualityInput input)
{
    QualityCopies *copies = av_refstruct_alloc_ext(sizeof(*copies), 0, NULL, free_copies);

    if (!copies)
        return AVERROR(ENOMEM);
    copies->input = input;
    av_refstruct_unref(&frame->private_ref);
    frame->private_ref = copies;
    return 0;
}

static int fill_copy(SwsContext *scaler, AVFrame *copy, const AVFrame *frame, QualityColour target)
{
    AVFrame source = *frame;
    int ret        = av_frame_copy_props(copy, frame);

    if (ret < 0)
        return ret;
    copy->width  = frame->width;
    copy->height = frame->height;
    copy->format = target.format;
    if (ff_quality_is_rgb(frame->format)) {
        copy->colorspace  = target.matrix;
        copy->color_range = target.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    }
    if (ff_quality_is_stand_in(frame))
        return av_buffer_replace(&copy->buf[0], frame->buf[0]);
    if (ff_quality_is_rgb(frame->format))
        return sws_scale_frame(scaler, copy, frame);

    /* Samples only move, so that even a matrix that libswscale does not know is of no concern. */
    source.colorspace = copy->colorspace = AVCOL_SPC_UNSPECIFIED;
    ret                                  = sws_scale_frame(scaler, copy, &source);
    copy->colorspace                     = frame->colorspace;
    return ret;
}

int ff_quality_convert(AVFilterContext *ctx, QualityConverter *converter, enum QualityInput input,
                       AVFrame **frame)
{
    const QualityColour source = ff_quality_colour(*frame);
    SwsContext **scaler        = &converter->scalers[input];
    AVFrame *copy;
    QualityColour target;
    int ret;

    if (ff_quality_format_supported(source.format))
        return (*frame)->hw_frames_ctx ? 0 : ff_quality_attach_copies(*frame, input);
    target = choose_target(ctx, input, source);
    if ((*frame)->hw_frames_ctx ||
        (ff_quality_is_rgb(source.format) && !sws_test_colorspace(target.matrix, 1)))
        return refuse(ctx, input, *frame, target);

    if (!*scaler) {
        if (!(*scaler = sws_alloc_context()))
            return AVERROR(ENOMEM);
        (*scaler)->flags   = SWS_BICUBIC | SWS_ACCURATE_RND | SWS_BITEXACT;
        (*scaler)->threads = ff_filter_get_nb_threads(ctx);
    }
    if (!(copy = av_frame_alloc()))
        return AVERROR(ENOMEM);
    if ((ret = fill_copy(*scaler, copy, *frame, target)) < 0 ||
        (ret = ff_quality_attach_copies(copy, input)) < 0) {
        av_frame_free(&copy);
        return ret;
    }
    ((QualityCopies *)copy->private_ref)->original = *frame;
    *frame                                         = copy;
    return 0;
}

int ff_quality_restore(AVFrame **frame)
{
    const QualityCopies *copies = (*frame)->private_ref;
    AVFrame *restored;

    if (!copies || !copies->original) {
        av_refstruct_unref(&(*frame)->private_ref);
        return 0;
    }
    if (!(restored = av_frame_clone(copies->original)))
        return AVERROR(ENOMEM);
    FFSWAP(AVDictionary *, restored->metadata, (*frame)->metadata);
    av_frame_free(frame);
    *frame = restored;
    return 0;
}

void ff_quality_converter_uninit(QualityConverter *converter)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        sws_free_context(&converter->scalers[i]);
}
