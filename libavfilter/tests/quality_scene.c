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

#include "libavutil/common.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"

#include "quality_rig.h"
#include "quality_scene.h"

#define WHITE 65535

enum Pattern {
    NOISE,
    BINARY,
    FLAT,
    CHECKERS,
    RAMP,
    DITHER,
    WAVES,
    BANDS,
    PATCHES,
    NB_PATTERNS
};
enum Distortion {
    NONE,
    FAINT,
    NOISY,
    COARSE,
    STRETCHED,
    NEGATED,
    UNRELATED,
    NB_DISTORTIONS
};

static uint32_t mix(uint32_t a, uint32_t b)
{
    a = (a ^ b * 0x9e3779b1) * 0x85ebca6b;
    a = (a ^ a >> 15) * 0xc2b2ae35;
    return a ^ a >> 16;
}

/** A 16-bit sample. */
static int pattern(uint32_t seed, int x, int y)
{
    const uint32_t style = mix(seed, 1), noise = mix(mix(seed, x), y);
    const int level = (int[]){ 0, WHITE, 248 << 8, (int)(style >> 16) }[style & 3];
    const int scale = (int)(style >> 2 & 3);

    switch (mix(seed, 2) % NB_PATTERNS) {
    case NOISE:
        return (int)(noise >> 16);
    case BINARY:
        return noise >> 31 ? WHITE : 0;
    case FLAT:
        return level;
    case CHECKERS:
        return ((x >> scale) + (style & 16 ? y >> scale : 0)) & 1 ? WHITE : 0;
    case RAMP:
        return (level + (x * 37 + y * 91) * (1 << scale)) & WHITE;
    case DITHER:
        return level ^ ((x + y) & 1) << (8 - 2 * scale);
    case WAVES:
        return FFABS(((3 * y * y + 2 * x * x + x * y) >> scale & 0x1ffff) - WHITE) & WHITE;
    case BANDS:
        return 4096 + (style >> 20) + ((3 * y * y + 2 * x * x + x * y) >> (14 - scale)) % 200 * 256;
    default:
        return pattern(mix(mix(seed, x / 23 + 3), y / 19), x, y);
    }
}

static enum Distortion distortion_of(uint32_t seed)
{
    return mix(seed, 3) % NB_DISTORTIONS;
}

int scene_is_unrelated(uint32_t seed)
{
    return distortion_of(mix(seed, 0)) == UNRELATED;
}

static int distort(uint32_t seed, int x, int y)
{
    const int v = pattern(seed, x, y), noise = (int)(mix(mix(~seed, x), y) >> 16) - 32768;

    switch (distortion_of(seed)) {
    case NONE:
        return v;
    case FAINT:
        return v + noise / 100;
    case NOISY:
        return v + noise / 8;
    case COARSE:
        return v & 0xf000;
    case STRETCHED:
        return v + (v - 32768) / 2;
    case NEGATED:
        return WHITE - v;
    default:
        return pattern(~seed, x, y);
    }
}

/** What is stored for a sample, which in one scene of four can be above the depth. */
static int sample(uint32_t seed, int input, int component, int x, int y, int depth)
{
    const uint32_t plane_seed = mix(seed, component);
    const uint32_t noise      = mix(mix(plane_seed + input, y), x);

    if (!(seed & 3) && !(noise & 15))
        return (int)(noise >> 16) | ((1 << depth) - 1);
    return av_clip_uint16(input ? pattern(plane_seed, x, y) : distort(plane_seed, x, y)) >>
           (16 - depth);
}

static int plane_height(const AVFrame *frame, int plane)
{
    const int shift = av_pix_fmt_desc_get(frame->format)->log2_chroma_h;

    return AV_CEIL_RSHIFT(frame->height, plane == 1 || plane == 2 ? shift : 0);
}

/* Each plane gets a buffer of its own, so that a sanitizer sees any read beyond it. */
static int allocate_padded(AVFrame *frame, const SceneStorage *storage)
{
    const int ret =
        av_image_fill_linesizes(frame->linesize, frame->format, frame->width + storage->padding);

    for (int p = 0; ret >= 0 && p < av_pix_fmt_count_planes(frame->format); p++) {
        const size_t size = (size_t)frame->linesize[p] * plane_height(frame, p);

        frame->buf[p] = av_buffer_allocz(size);
        if (!frame->buf[p])
            return AVERROR(ENOMEM);
        frame->data[p] = frame->buf[p]->data;
        if (storage->bottom_up) {
            frame->data[p]     += size - frame->linesize[p];
            frame->linesize[p] *= -1;
        }
    }
    return ret;
}

static void paint_component(AVFrame *frame, uint32_t seed, int input, const SceneStorage *storage,
                            int c, uint16_t *values)
{
    const AVPixFmtDescriptor *desc   = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor comp = desc->comp[c];
    const int shift_x = c ? desc->log2_chroma_w : 0, shift_y = c ? desc->log2_chroma_h : 0;
    const int left = storage->left >> shift_x, top = storage->top >> shift_y;
    const int right  = left + AV_CEIL_RSHIFT(storage->width, shift_x);
    const int bottom = top + AV_CEIL_RSHIFT(storage->height, shift_y);
    const int width  = AV_CEIL_RSHIFT(frame->width, shift_x);
    const int max    = storage->dirty ? WHITE : (1 << comp.depth) - 1;

    for (int y = 0; y < AV_CEIL_RSHIFT(frame->height, shift_y); y++) {
        uint8_t *row = frame->data[comp.plane] + (ptrdiff_t)y * frame->linesize[comp.plane];

        for (int x = 0; x < width; x++) {
            const int visible = x >= left && x < right && y >= top && y < bottom;
            const int v       = visible ? sample(seed, input, c, x - left, y - top, comp.depth)
                                        : (int)(mix(x, y) >> 16);

            values[x] = FFMIN(v, max);
        }
        rig_write_row(frame, c, y, values, width);

        for (int x = 0; storage->dirty && comp.shift && x < width; x++)
            *(uint16_t *)(row + comp.offset + (ptrdiff_t)x * comp.step) |=
                mix(x, y) >> (32 - comp.shift);
    }
}

AVFrame *scene_paint(uint32_t seed, int input, const SceneStorage *storage)
{
    const int width  = storage->left + storage->width + storage->right;
    uint16_t *values = av_malloc_array(width, sizeof(*values));
    AVFrame *frame   = av_frame_alloc();
    int ret          = AVERROR(ENOMEM);

    if (frame && values) {
        frame->format      = storage->format;
        frame->width       = width;
        frame->height      = storage->top + storage->height + storage->bottom;
        frame->crop_left   = storage->left;
        frame->crop_top    = storage->top;
        frame->crop_right  = storage->right;
        frame->crop_bottom = storage->bottom;
        ret = storage->padding ? allocate_padded(frame, storage) : av_frame_get_buffer(frame, 0);
    }
    if (ret < 0)
        av_frame_free(&frame);
    for (int c = 0; frame && c < FFMIN(av_pix_fmt_desc_get(frame->format)->nb_components, 3); c++)
        paint_component(frame, seed, input, storage, c, values);
    av_free(values);
    return frame;
}
