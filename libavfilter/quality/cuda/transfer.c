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

#include "libavutil/cuda_check.h"
#include "libavutil/refstruct.h"

#include "transfer.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(bus->ctx, bus->cu, x)

typedef struct Buffer {
    void *memory; ///< pinned
    size_t size;
    CUevent read;
} Buffer;

struct QualityBus {
    AVFilterContext *ctx;
    AVBufferRef *device_ref;
    const AVCUDADeviceContext *device;
    const CudaFunctions *cu;
    QualityCudaApi api;
    CUstream stream;
    Buffer buffers[QUALITY_STAGING_BUFFERS];
    AVRefStructPool *pools[QUALITY_NB_INPUTS]; ///< of QualityCudaUpload
};

static av_cold int init_bus(QualityBus *bus, AVFilterContext *ctx, AVBufferRef *device)
{
    int ret;

    bus->ctx        = ctx;
    bus->device_ref = device;
    bus->device     = ff_quality_cuda_device(device);
    bus->cu         = bus->device->internal->cuda_dl;
    if ((ret = ff_quality_cuda_load_api(ctx, &bus->api, bus->cu)) < 0 ||
        (ret = ff_quality_cuda_enter(ctx, bus->device)) < 0)
        return ret;

    ret = CHECK_CU(bus->cu->cuStreamCreate(&bus->stream, CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < QUALITY_STAGING_BUFFERS && ret >= 0; i++)
        ret = CHECK_CU(bus->cu->cuEventCreate(&bus->buffers[i].read, CU_EVENT_DISABLE_TIMING));
    return ff_quality_cuda_leave(ctx, bus->device, ret);
}

static av_cold void free_upload(av_unused AVRefStructOpaque opaque, void *object)
{
    QualityCudaUpload *upload = object;
    const AVCUDADeviceContext *device;
    const CudaFunctions *cu;
    void *log_ctx;

    if (!upload->device)
        return;
    log_ctx = upload->device->data;
    device  = ff_quality_cuda_device(upload->device);
    cu      = device->internal->cuda_dl;

    if (ff_quality_cuda_enter(log_ctx, device) >= 0) {
        if (upload->arrived) {
            /* The copy may still run if no job has read the frame. */
            FF_CUDA_CHECK_DL(log_ctx, cu, cu->cuEventSynchronize(upload->arrived));
            FF_CUDA_CHECK_DL(log_ctx, cu, cu->cuEventDestroy(upload->arrived));
        }
        if (upload->memory)
            FF_CUDA_CHECK_DL(log_ctx, cu, cu->cuMemFree(upload->memory));
        ff_quality_cuda_leave(log_ctx, device, 0);
    }
    av_buffer_unref(&upload->device);
}

static av_cold int open_pool(QualityBus *bus, enum QualityInput input,
                             av_unused const QualityStaging *staging)
{
    av_refstruct_pool_uninit(&bus->pools[input]);
    bus->pools[input] = av_refstruct_pool_alloc_ext(sizeof(QualityCudaUpload), 0, NULL, NULL, NULL,
                                                    free_upload, NULL);
    return bus->pools[input] ? 0 : AVERROR(ENOMEM);
}

static av_cold void free_buffer(const QualityBus *bus, Buffer *buffer)
{
    if (buffer->memory)
        CHECK_CU(bus->api.cuMemFreeHost(buffer->memory));
    buffer->memory = NULL;
}

static int map_buffer(QualityBus *bus, int index, size_t size, uint8_t **memory)
{
    Buffer *buffer = &bus->buffers[index];
    int ret        = ff_quality_cuda_enter(bus->ctx, bus->device);

    if (ret < 0)
        return ret;
    /* An event that has never been recorded counts as complete. */
    ret = CHECK_CU(bus->cu->cuEventSynchronize(buffer->read));
    if (ret >= 0 && buffer->size < size) {
        free_buffer(bus, buffer);
        buffer->size = size;
        ret          = CHECK_CU(bus->api.cuMemHostAlloc(&buffer->memory, size, 0));
    }
    *memory = buffer->memory;
    return ff_quality_cuda_leave(bus->ctx, bus->device, ret);
}

static av_cold int init_upload(const QualityBus *bus, QualityCudaUpload *upload, size_t size)
{
    int ret;

    if (!(upload->device = av_buffer_ref(bus->device_ref)))
        return AVERROR(ENOMEM);
    if ((ret = CHECK_CU(bus->cu->cuEventCreate(&upload->arrived, CU_EVENT_DISABLE_TIMING))) < 0)
        return ret;
    return CHECK_CU(bus->cu->cuMemAlloc(&upload->memory, size));
}

/** No kernel reads memory that the pool hands out, since jobs keep their frames to the end. */
static int start_copy(const QualityBus *bus, const Buffer *buffer, QualityCudaUpload *upload,
                      size_t size)
{
    const CudaFunctions *cu = bus->cu;
    int ret;

    if ((!upload->device && (ret = init_upload(bus, upload, size)) < 0) ||
        (ret = CHECK_CU(cu->cuMemcpyHtoDAsync(upload->memory, buffer->memory, size, bus->stream))) <
            0)
        return ret;
    if ((ret = CHECK_CU(cu->cuEventRecord(upload->arrived, bus->stream))) < 0 ||
        (ret = CHECK_CU(cu->cuEventRecord(buffer->read, bus->stream))) < 0)
        CHECK_CU(cu->cuStreamSynchronize(bus->stream));
    return ret;
}

static int send_buffer(QualityBus *bus, int index, enum QualityInput input,
                       const QualityStaging *staging, AVFrame *frame)
{
    QualityCudaUpload *upload = frame->private_ref = av_refstruct_pool_get(bus->pools[input]);
    int ret = upload ? ff_quality_cuda_enter(bus->ctx, bus->device) : AVERROR(ENOMEM);

    if (ret < 0)
        return ret;
    ret = start_copy(bus, &bus->buffers[index], upload, staging->size);
    for (int i = 0; i < staging->nb_planes; i++) {
        frame->data[i]     = (uint8_t *)(upload->memory + staging->planes[i].offset);
        frame->linesize[i] = staging->planes[i].pitch;
    }
    return ff_quality_cuda_leave(bus->ctx, bus->device, ret);
}

static av_cold void uninit_bus(QualityBus *bus)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_refstruct_pool_uninit(&bus->pools[i]);
    if (!bus->stream || ff_quality_cuda_enter(bus->ctx, bus->device) < 0)
        return;

    CHECK_CU(bus->cu->cuStreamSynchronize(bus->stream));
    for (int i = 0; i < QUALITY_STAGING_BUFFERS; i++) {
        free_buffer(bus, &bus->buffers[i]);
        if (bus->buffers[i].read)
            CHECK_CU(bus->cu->cuEventDestroy(bus->buffers[i].read));
    }
    CHECK_CU(bus->cu->cuStreamDestroy(bus->stream));
    ff_quality_cuda_leave(bus->ctx, bus->device, 0);
}

const QualityTransfer ff_quality_cuda_transfer = {
    .bus_size  = sizeof(QualityBus),
    .init      = init_bus,
    .open_pool = open_pool,
    .map       = map_buffer,
    .send      = send_buffer,
    .uninit    = uninit_bus,
};
