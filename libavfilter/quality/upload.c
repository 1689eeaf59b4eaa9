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
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"

#include "convert.h"
#include "upload.h"

/** Lets kernels use their widest loads, and suits every Vulkan queue as the offset of a plane. */
#define ROW_ALIGNMENT 128
/** A thread copies about so many bytes at a time. Fewer would not repay waking it. */
#define BAND_SIZE (512 * 1024)

/** A frame on its way into a staging buffer. */
typedef struct Upload {
    const QualityLayout *layout;
    const QualityPicture *picture;
    QualityCopies *copies;
    QualityStaging staging;
    int buffer;
    uint8_t *memory;
} Upload;

/** Both frames of a job are copied together, so that the threads are woken once. */
typedef struct Batch {
    Upload uploads[QUALITY_NB_INPUTS];
    int count;
    size_t size;
} Batch;

av_cold int ff_quality_uploader_init(QualityUploader *uploader, AVFilterContext *ctx,
                                     const QualityTransfer *transfer, AVBufferRef *device,
                                     int with_chroma)
{
    uploader->ctx         = ctx;
    uploader->transfer    = transfer;
    uploader->with_chroma = with_chroma;
    return av_buffer_replace(&uploader->device, device);
}

AVBufferRef *ff_quality_device_of(const QualityUploader *uploader, const QualityPicture *picture)
{
    const AVBufferRef *frames = picture->frame->hw_frames_ctx;

    return frames ? ((const AVHWFramesContext *)frames->data)->device_ref : uploader->device;
}

static enum AVPixelFormat staging_format(const QualityLayout *layout, int with_chroma)
{
    /* By depth, planar or interleaved, and 4:4:4, 4:2:2 or 4:2:0. */
    static const enum AVPixelFormat formats[2][2][3] = {
        { { AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV420P },
          { AV_PIX_FMT_NV24, AV_PIX_FMT_NV16, AV_PIX_FMT_NV12 } },
        { { AV_PIX_FMT_YUV444P16, AV_PIX_FMT_YUV422P16, AV_PIX_FMT_YUV420P16 },
          { AV_PIX_FMT_P416, AV_PIX_FMT_P216, AV_PIX_FMT_P016 } },
    };
    const int deep     = layout->depth > 8;
    const int sampling = !layout->log2_chroma_w ? 0 : !layout->log2_chroma_h ? 1 : 2;

    if (!with_chroma || layout->nb_planes == 1)
        return deep ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
    return formats[deep][layout->planes[1].step > 1][sampling];
}

/** Equal stagings compare equal with memcmp(). */
static void describe_staging(QualityStaging *staging, const QualityLayout *layout, int with_chroma)
{
    const enum AVPixelFormat format = staging_format(layout, with_chroma);
    const AVPixFmtDescriptor *desc  = av_pix_fmt_desc_get(format);

    memset(staging, 0, sizeof(*staging));
    staging->format    = format;
    staging->nb_planes = av_pix_fmt_count_planes(format);
    for (int i = 0; i < staging->nb_planes; i++) {
        QualityStagedPlane *plane = &staging->planes[i];

        av_assert0(layout->planes[i].index == i);
        plane->offset      = staging->size;
        plane->width       = AV_CEIL_RSHIFT(layout->planes[0].width, i ? desc->log2_chroma_w : 0);
        plane->height      = AV_CEIL_RSHIFT(layout->planes[0].height, i ? desc->log2_chroma_h : 0);
        plane->pixel_size  = desc->comp[i].step;
        plane->pitch       = FFALIGN(plane->width * plane->pixel_size, ROW_ALIGNMENT);
        staging->size     += (size_t)plane->pitch * plane->height;
    }
}

static av_cold int open_bus(QualityUploader *uploader)
{
    if (!(uploader->bus = av_mallocz(uploader->transfer->bus_size)))
        return AVERROR(ENOMEM);
    return uploader->transfer->init(uploader->bus, uploader->ctx, uploader->device);
}

static int add_upload(QualityUploader *uploader, Batch *batch, const QualityLayout *layout,
                      const QualityPicture *picture)
{
    Upload *upload = &batch->uploads[batch->count++];
    int ret;

    if (!uploader->bus && (ret = open_bus(uploader)) < 0)
        return ret;

    upload->layout  = layout;
    upload->picture = picture;
    upload->copies  = picture->frame->private_ref;
    upload->buffer  = uploader->next_buffer;
    describe_staging(&upload->staging, layout, uploader->with_chroma);
    batch->size           += upload->staging.size;
    uploader->next_buffer  = (uploader->next_buffer + 1) % QUALITY_STAGING_BUFFERS;

    if (!(upload->copies->uploaded = av_frame_alloc()))
        return AVERROR(ENOMEM);
    return uploader->transfer->map(uploader->bus, upload->buffer, upload->staging.size,
                                   &upload->memory);
}

static void copy_rows(const Upload *upload, int plane, int band, int nb_bands)
{
    const QualityPlaneLayout *from = &upload->layout->planes[plane];
    const QualityStagedPlane *to   = &upload->staging.planes[plane];
    const ptrdiff_t linesize       = upload->picture->frame->linesize[plane];
    /* In NV21 a row starts one sample before its first Cb. */
    const uint8_t *source = ff_quality_plane_data(upload->layout, upload->picture, plane) -
                            (ptrdiff_t)from->offset * ff_quality_sample_size(upload->layout->depth);
    const int end         = from->height * (band + 1) / nb_bands;

    for (int y = from->height * band / nb_bands; y < end; y++)
        memcpy(upload->memory + to->offset + (size_t)y * to->pitch, source + y * linesize,
               (size_t)from->width * to->pixel_size);
}

static int copy_band(av_unused AVFilterContext *ctx, void *arg, int band, int nb_bands)
{
    const Batch *batch = arg;

    for (int i = 0; i < batch->count; i++)
        for (int plane = 0; plane < batch->uploads[i].staging.nb_planes; plane++)
            copy_rows(&batch->uploads[i], plane, band, nb_bands);
    return 0;
}

static int send_upload(QualityUploader *uploader, const Upload *upload)
{
    const enum QualityInput input = upload->copies->input;
    const QualityStaging *staging = &upload->staging;
    int ret;

    if (memcmp(&uploader->pools[input], staging, sizeof(*staging)) != 0) {
        if ((ret = uploader->transfer->open_pool(uploader->bus, input, staging)) < 0)
            return ret;
        memcpy(&uploader->pools[input], staging, sizeof(*staging));
    }
    return uploader->transfer->send(uploader->bus, upload->buffer, input, staging,
                                    upload->copies->uploaded);
}

static int upload_pair(QualityUploader *uploader, const QualityLayout layouts[QUALITY_NB_INPUTS],
                       const QualityPicture given[QUALITY_NB_INPUTS],
                       QualityPicture on_device[QUALITY_NB_INPUTS])
{
    Batch batch = { 0 };
    int ret     = 0;

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const QualityCopies *copies = given[i].frame->private_ref;

        on_device[i] = given[i];
        if (given[i].frame->hw_frames_ctx)
            continue;
        if (!copies->uploaded && (ret = add_upload(uploader, &batch, &layouts[i], &given[i])) < 0)
            return ret;
        on_device[i] = (QualityPicture){ .frame = copies->uploaded };
    }
    if (batch.count)
        ret = ff_filter_execute(uploader->ctx, copy_band, &batch, NULL,
                                (int)(batch.size / BAND_SIZE) + 1);
    for (int i = 0; i < batch.count && ret >= 0; i++)
        ret = send_upload(uploader, &batch.uploads[i]);
    return ret;
}

int ff_quality_upload(QualityUploader *uploader, const QualityLayout layouts[QUALITY_NB_INPUTS],
                      const QualityPicture given[QUALITY_NB_INPUTS],
                      QualityPicture on_device[QUALITY_NB_INPUTS])
{
    if (!uploader->error)
        uploader->error = upload_pair(uploader, layouts, given, on_device);
    return uploader->error;
}

av_cold void ff_quality_uploader_uninit(QualityUploader *uploader)
{
    if (uploader->bus)
        uploader->transfer->uninit(uploader->bus);
    av_free(uploader->bus);
    av_buffer_unref(&uploader->device);
    memset(uploader, 0, sizeof(*uploader));
}
