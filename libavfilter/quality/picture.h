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
 * Where the samples of a frame lie, in host or device memory.
 */

#ifndef AVFILTER_QUALITY_PICTURE_H
#define AVFILTER_QUALITY_PICTURE_H

#include "libavutil/frame.h"
#include "libavutil/pixfmt.h"

#define QUALITY_MAX_PLANES 3
/** The longest side; no sum can overflow up to it. */
#define QUALITY_MAX_SIZE 16384

/** The filters' inputs, in the order of their pads. */
enum QualityInput {
    QUALITY_DISTORTED,
    QUALITY_REFERENCE,
    QUALITY_NB_INPUTS,
};

/** Y, Cb or Cr. A sample's value is min(stored value >> shift, 2^depth - 1). */
typedef struct QualityPlaneLayout {
    int index;  ///< the plane of the frame that holds it
    int step;   ///< stored values from one sample to the next: 1, or 2 for interleaved chroma
    int offset; ///< its place among those step values
    int shift;
    int width, height; ///< visible samples; a subsampled side is rounded up
} QualityPlaneLayout;

/** What stays the same from frame to frame of an input. */
typedef struct QualityLayout {
    enum AVPixelFormat format; ///< the software format
    int depth;                 ///< 8 bits are stored in a byte, 9 to 16 in a native-endian word
    int nb_planes;             ///< 1 or 3; alpha is ignored
    int log2_chroma_w, log2_chroma_h;
    int full_range;
    enum AVChromaLocation chroma_location;
    QualityPlaneLayout planes[QUALITY_MAX_PLANES];
} QualityLayout;

typedef struct QualityPicture {
    const AVFrame *frame;
    /** The first visible sample of each plane. */
    int left[QUALITY_MAX_PLANES], top[QUALITY_MAX_PLANES];
} QualityPicture;

/** Whether a software format is planar or semi-planar YUV or gray of 8 to 16 bits. */
int ff_quality_format_supported(enum AVPixelFormat format);

/** A software frame's format, or that of a hardware frame's samples. */
enum AVPixelFormat ff_quality_software_format(const AVFrame *frame);

/** Ends a sentence that names a software filter to add to a frame's input. */
static inline const char *ff_quality_where_to_filter(const AVFrame *frame)
{
    return frame->hw_frames_ctx ? " (decoded in software, before hwupload)" : "";
}

int ff_quality_is_yuvj(enum AVPixelFormat format);

/** An untagged frame counts as limited range. */
int ff_quality_is_full_range(const AVFrame *frame);

/** What the crop fields leave of a frame; 0 if they leave nothing. */
int ff_quality_visible_width(const AVFrame *frame);
int ff_quality_visible_height(const AVFrame *frame);

/**
 * Describes the visible part of a software or hardware frame of a supported format. Equal
 * layouts compare equal with memcmp(). Logs the reason for refusing a size.
 */
int ff_quality_describe(void *log_ctx, const AVFrame *frame, QualityLayout *layout,
                        QualityPicture *picture);

static inline int ff_quality_sample_size(int depth)
{
    return depth > 8 ? 2 : 1;
}

/**
 * The address of a plane's first visible sample, for frames whose data are addresses (software
 * and CUDA). Rows are frame->linesize[layout->planes[plane].index] bytes apart.
 */
static inline const uint8_t *ff_quality_plane_data(const QualityLayout *layout,
                                                   const QualityPicture *picture, int plane)
{
    const QualityPlaneLayout *p = &layout->planes[plane];
    const ptrdiff_t column      = (ptrdiff_t)picture->left[plane] * p->step + p->offset;

    return picture->frame->data[p->index] +
           (ptrdiff_t)picture->top[plane] * picture->frame->linesize[p->index] +
           column * ff_quality_sample_size(layout->depth);
}

#endif /* AVFILTER_QUALITY_PICTURE_H */
