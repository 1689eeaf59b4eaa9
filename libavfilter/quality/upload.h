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
 * Brings software frames to a GPU, for either API.
 *
 * The filter holds and passes on the software frame. The first job that reads it has the filter's
 * threads copy its visible part to a staging buffer, from which the device fetches it while kernels
 * run and the next buffer is filled. The copy on the device then hangs on the frame and all its
 * clones (see QualityCopies), so that later jobs find it there.
 */

#ifndef AVFILTER_QUALITY_UPLOAD_H
#define AVFILTER_QUALITY_UPLOAD_H

#include "libavfilter/avfilter.h"

#include "picture.h"

/** The threads fill two while the device reads two. */
#define QUALITY_STAGING_BUFFERS (2 * QUALITY_NB_INPUTS)

typedef struct QualityStagedPlane {
    size_t offset;
    int pitch;         ///< in bytes
    int width, height; ///< in pixels
    int pixel_size;    ///< in bytes; a pixel of interleaved chroma has two samples
} QualityStagedPlane;

/** How a picture lies in a staging buffer. */
typedef struct QualityStaging {
    /**
     * One of a few formats that every device holds. Its planes store samples as the frame's do, and
     * are no smaller: yuv420p10 and yuv410p travel as yuv420p16 and yuv420p, luma alone as gray.
     */
    enum AVPixelFormat format;
    int nb_planes;
    QualityStagedPlane planes[QUALITY_MAX_PLANES];
    size_t size;
} QualityStaging;

/** An API's state for the functions below. */
typedef struct QualityBus QualityBus;

/** What an API does for uploads. After any error only uninit() may be called. */
typedef struct QualityTransfer {
    size_t bus_size;

    /** Takes a zeroed bus. The device outlives it. uninit() follows even a failure. */
    int (*init)(QualityBus *bus, AVFilterContext *ctx, AVBufferRef *device);

    /** Replaces the pool from which an input's frames get their device memory. */
    int (*open_pool)(QualityBus *bus, enum QualityInput input, const QualityStaging *staging);

    /** Waits until the device has read a staging buffer, and makes it hold at least size bytes. */
    int (*map)(QualityBus *bus, int buffer, size_t size, uint8_t **memory);

    /**
     * Gives an empty frame memory from a pool, and starts to copy a staging buffer there. The back
     * end's submit() makes its kernels wait for that. The frame may outlive the bus.
     */
    int (*send)(QualityBus *bus, int buffer, enum QualityInput input, const QualityStaging *staging,
                AVFrame *frame);

    /** Waits for the copies in flight and frees all but the bus itself. */
    void (*uninit)(QualityBus *bus);
} QualityTransfer;

typedef struct QualityUploader {
    AVFilterContext *ctx;
    const QualityTransfer *transfer;
    AVBufferRef *device;
    int with_chroma;

    QualityBus *bus;                         ///< opened for the first software frame
    QualityStaging pools[QUALITY_NB_INPUTS]; ///< what each input's pool was made for
    int next_buffer;
    int error; ///< the first, which every later upload repeats
} QualityUploader;

/** Takes a zeroed uploader, and does not touch the device yet. */
int ff_quality_uploader_init(QualityUploader *uploader, AVFilterContext *ctx,
                             const QualityTransfer *transfer, AVBufferRef *device, int with_chroma);

/** The device that holds a picture, or will once it is uploaded. */
AVBufferRef *ff_quality_device_of(const QualityUploader *uploader, const QualityPicture *picture);

/**
 * Gives the pictures as a device reads them, which last as long as the given frames. Hardware
 * frames stay as they are. Software frames must have their QualityCopies.
 */
int ff_quality_upload(QualityUploader *uploader, const QualityLayout layouts[QUALITY_NB_INPUTS],
                      const QualityPicture given[QUALITY_NB_INPUTS],
                      QualityPicture on_device[QUALITY_NB_INPUTS]);

/** Accepts a zeroed uploader, and leaves one. */
void ff_quality_uploader_uninit(QualityUploader *uploader);

#endif /* AVFILTER_QUALITY_UPLOAD_H */
