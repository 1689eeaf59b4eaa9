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

#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avconfig.h"
#include "libavutil/common.h"
#include "libavutil/hwcontext.h"
#include "libavutil/log.h"
#include "libavutil/pixdesc.h"

#include "picture.h"

static int count_planes(const AVPixFmtDescriptor *desc)
{
    return desc->nb_components < 3 ? 1 : 3;
}

int ff_quality_format_supported(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const uint64_t allowed_flags   = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_ALPHA |
                                     (AV_HAVE_BIGENDIAN ? AV_PIX_FMT_FLAG_BE : 0);
    int depth, size;

    if (!desc || !desc->nb_components || desc->flags & ~allowed_flags)
        return 0;

    depth = desc->comp[0].depth;
    size  = ff_quality_sample_size(depth);
    if (depth < 8 || depth > 16 || desc->comp[0].step != size)
        return 0;
    if (size > 1 && !!(desc->flags & AV_PIX_FMT_FLAG_BE) != AV_HAVE_BIGENDIAN)
        return 0;
    return count_planes(desc) == 1 || desc->flags & AV_PIX_FMT_FLAG_PLANAR;
}

enum AVPixelFormat ff_quality_software_format(const AVFrame *frame)
{
    if (frame->hw_frames_ctx)
        return ((const AVHWFramesContext *)frame->hw_frames_ctx->data)->sw_format;
    return frame->format;
}

int ff_quality_is_yuvj(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUVJ411P || format == AV_PIX_FMT_YUVJ420P ||
           format == AV_PIX_FMT_YUVJ422P || format == AV_PIX_FMT_YUVJ440P ||
           format == AV_PIX_FMT_YUVJ444P;
}

int ff_quality_is_full_range(const AVFrame *frame)
{
    return frame->color_range == AVCOL_RANGE_JPEG ||
           ff_quality_is_yuvj(ff_quality_software_format(frame));
}

/** What the crops leave of a side, or 0. */
static int visible_side(int side, size_t before, size_t after)
{
    if (side <= 0 || before >= (size_t)side || after >= side - before)
        return 0;
    return (int)(side - before - after);
}

int ff_quality_visible_width(const AVFrame *frame)
{
    return visible_side(frame->width, frame->crop_left, frame->crop_right);
}

int ff_quality_visible_height(const AVFrame *frame)
{
    return visible_side(frame->height, frame->crop_top, frame->crop_bottom);
}

int ff_quality_describe(void *log_ctx, const AVFrame *frame, QualityLayout *layout,
                        QualityPicture *picture)
{
    const enum AVPixelFormat format = ff_quality_software_format(frame);
    const AVPixFmtDescriptor *desc  = av_pix_fmt_desc_get(format);
    const int width                 = ff_quality_visible_width(frame);
    const int height                = ff_quality_visible_height(frame);

    av_assert0(ff_quality_format_supported(format));
    if (!width || !height) {
        av_log(log_ctx, AV_LOG_ERROR, "The crop fields of a %dx%d frame leave no picture.\n",
               frame->width, frame->height);
        return AVERROR(EINVAL);
    }
    if (width > QUALITY_MAX_SIZE || height > QUALITY_MAX_SIZE) {
        av_log(log_ctx, AV_LOG_ERROR, "A %dx%d picture exceeds the limit of %d pixels a side.\n",
               width, height, QUALITY_MAX_SIZE);
        return AVERROR(EINVAL);
    }

    memset(layout, 0, sizeof(*layout));
    layout->format          = format;
    layout->depth           = desc->comp[0].depth;
    layout->nb_planes       = count_planes(desc);
    layout->log2_chroma_w   = desc->log2_chroma_w;
    layout->log2_chroma_h   = desc->log2_chroma_h;
    layout->full_range      = ff_quality_is_full_range(frame);
    layout->chroma_location = frame->chroma_location;

    *picture = (QualityPicture){ .frame = frame };
    for (int i = 0; i < layout->nb_planes; i++) {
        const AVComponentDescriptor *comp = &desc->comp[i];
        const int size                    = ff_quality_sample_size(layout->depth);
        const int log2_w                  = i ? desc->log2_chroma_w : 0;
        const int log2_h                  = i ? desc->log2_chroma_h : 0;

        layout->planes[i] = (QualityPlaneLayout){
            .index  = comp->plane,
            .step   = comp->step / size,
            .offset = comp->offset / size,
            .shift  = comp->shift,
            .width  = AV_CEIL_RSHIFT(width, log2_w),
            .height = AV_CEIL_RSHIFT(height, log2_h),
        };
        picture->left[i] = (int)(frame->crop_left >> log2_w);
        picture->top[i]  = (int)(frame->crop_top >> log2_h);
    }
    return 0;
}
