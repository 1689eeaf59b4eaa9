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

#include <math.h>

#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "geometry_luma.h"

static AVFrame *add_level(Luma *luma, int width, int height)
{
    AVFrame *level = av_frame_alloc();

    if (!level)
        return NULL;
    luma->levels[luma->nb_levels++] = level;

    level->format = AV_PIX_FMT_GRAY8;
    level->width  = width;
    level->height = height;
    return av_frame_get_buffer(level, 0) < 0 ? NULL : level;
}

static int add_first_level(Luma *luma, SwsContext *sws, const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    AVFrame *plain                   = av_frame_clone(frame), *level;
    int ret                          = AVERROR(ENOMEM);

    if (!plain)
        return ret;
    /* The first plane of planar RGB is green, which serves as well. */
    if (format->flags & AV_PIX_FMT_FLAG_PLANAR && format->comp[0].depth == 8) {
        luma->levels[luma->nb_levels++] = plain;
        return 0;
    }
    if ((level = add_level(luma, frame->width, frame->height))) {
        /* Brightness and contrast do not matter, so no tag should cause a conversion. */
        plain->flags           &= ~AV_FRAME_FLAG_INTERLACED;
        plain->color_range      = AVCOL_RANGE_JPEG;
        plain->colorspace       = AVCOL_SPC_UNSPECIFIED;
        plain->color_primaries  = AVCOL_PRI_UNSPECIFIED;
        plain->color_trc        = AVCOL_TRC_UNSPECIFIED;
        av_frame_side_data_free(&plain->side_data, &plain->nb_side_data);
        ret = sws_scale_frame(sws, level, plain);
    }
    av_frame_free(&plain);
    return ret;
}

/** Filters with 1, 3, 3, 1: the mean of two would let fine patterns alias into coarse ones. */
static int add_half_level(Luma *luma)
{
    const AVFrame *whole  = luma->levels[luma->nb_levels - 1];
    const AVFrame *half   = add_level(luma, whole->width / 2, whole->height / 2);
    const ptrdiff_t width = whole->width, stride = whole->linesize[0];
    uint16_t *restrict sums = av_calloc(width + 2, sizeof(*sums));

    if (!half || !sums) {
        av_free(sums);
        return AVERROR(ENOMEM);
    }
    for (ptrdiff_t y = 0; y < half->height; y++) {
        const uint8_t *b = whole->data[0] + 2 * y * stride, *c = b + stride;
        const uint8_t *a = y ? b - stride : b, *d = 2 * y + 2 < whole->height ? c + stride : c;
        uint8_t *restrict row = half->data[0] + y * half->linesize[0];

        for (ptrdiff_t x = 0; x < width; x++)
            sums[x + 1] = a[x] + 3 * (b[x] + c[x]) + d[x];
        sums[0]         = sums[1];
        sums[width + 1] = sums[width];
        for (ptrdiff_t x = 0; x < width / 2; x++)
            row[x] =
                (sums[2 * x] + 3 * (sums[2 * x + 1] + sums[2 * x + 2]) + sums[2 * x + 3] + 32) >> 6;
    }
    av_free(sums);
    return 0;
}

int luma_init(Luma *luma, SwsContext *sws, const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const AVRational sar             = frame->sample_aspect_ratio;
    int ret;

    *luma = (Luma){
        .size        = { frame->width, frame->height },
        .chroma_step = { 1 << format->log2_chroma_w, 1 << format->log2_chroma_h },
        .sar         = sar.num > 0 && sar.den > 0 ? av_q2d(sar) : 1,
    };
    ret = add_first_level(luma, sws, frame);
    while (ret >= 0 && luma->nb_levels < LUMA_MAX_LEVELS &&
           FFMIN(frame->width, frame->height) >> luma->nb_levels >= 2)
        ret = add_half_level(luma);
    return ret;
}

void luma_uninit(Luma *luma)
{
    while (luma->nb_levels)
        av_frame_free(&luma->levels[--luma->nb_levels]);
}

int luma_level(const Luma *luma, double pixels)
{
    return av_clip((int)lrint(log2(pixels)), 0, luma->nb_levels - 1);
}
