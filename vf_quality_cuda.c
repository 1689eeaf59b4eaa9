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
 * Video quality metrics with CUDA.
 *
 * The work runs in the reference's context. Each slot has a stream of its own,
 * so that one pair's small scales overlap another's large ones.
 */

#include "libavutil/cuda_check.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"

#include "avfilter.h"
#include "filters.h"
#include "quality/cuda/graph.h"
#include "quality/cuda/transfer.h"
#include "quality/quality.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(s->ctx, s->cu, x)

/** Few, because NVDEC may have only a few frames to spare. */
#define NB_SLOTS 4

typedef struct Source {
    AVBufferRef *device_ref;
    AVCUDADeviceContext *device;
    CUevent written; ///< in the device's own context
} Source;

typedef struct Slot {
    CUstream stream;
    CUevent done;
    QualityCudaGraph graph;
    /** Of the distorted frame, if that lies in another context, which kernels may not read. */
    QualityCudaPlane copies[QUALITY_MAX_PLANES];
} Slot;

struct QualityScorer {
    AVFilterContext *ctx;
    QualityUploader *uploader;
    const QualitySetup *setup;
    const CudaFunctions *cu;
    AVCUDADeviceContext *device; ///< the reference's
    Source sources[QUALITY_NB_INPUTS];
    QualityCudaProgram program;
    Slot slots[NB_SLOTS];
};

/** NULL for a frame that came in on the device. */
static const QualityCudaUpload *upload_of(const QualityPicture *picture)
{
    return picture->frame->hw_frames_ctx ? NULL : picture->frame->private_ref;
}

static int enter(const QualityScorer *s, const AVCUDADeviceContext *device)
{
    return ff_quality_cuda_enter(s->ctx, device);
}

static int leave(const QualityScorer *s, int ret)
{
    return ff_quality_cuda_leave(s->ctx, s->device, ret);
}

static int is_foreign(const QualityScorer *s, int input)
{
    return s->sources[input].device->cuda_ctx != s->device->cuda_ctx;
}

/** The bytes from a row's first sample to the end of its last. */
static int row_size(const QualityLayout *layout, int plane)
{
    const QualityPlaneLayout *p = &layout->planes[plane];

    return ((p->width - 1) * p->step + 1) * ff_quality_sample_size(layout->depth);
}

static av_cold int init_source(QualityScorer *s, Source *source, const QualityPicture *picture)
{
    const AVBufferRef *device = ff_quality_device_of(s->uploader, picture);
    int ret;

    source->device     = ff_quality_cuda_device(device);
    source->device_ref = av_buffer_ref(device);
    if (!source->device_ref)
        return AVERROR(ENOMEM);
    if ((ret = enter(s, source->device)) < 0)
        return ret;
    return leave(s, CHECK_CU(s->cu->cuEventCreate(&source->written, CU_EVENT_DISABLE_TIMING)));
}

static av_cold int init_slot(QualityScorer *s, Slot *slot)
{
    const QualityLayout *layout = &s->setup->inputs[QUALITY_DISTORTED];
    const int nb_copies         = is_foreign(s, QUALITY_DISTORTED) ? s->setup->nb_planes : 0;
    int ret;

    if ((ret = CHECK_CU(s->cu->cuStreamCreate(&slot->stream, CU_STREAM_NON_BLOCKING))) < 0 ||
        (ret = CHECK_CU(s->cu->cuEventCreate(&slot->done, CU_EVENT_DISABLE_TIMING))) < 0)
        return ret;
    for (int i = 0; i < nb_copies; i++)
        if ((ret = ff_quality_cuda_plane_alloc(&slot->copies[i], &s->program, row_size(layout, i),
                                               layout->planes[i].height)) < 0)
            return ret;
    return ff_quality_cuda_graph_init(&slot->graph, &s->program, slot->stream);
}

static av_cold int cuda_init(QualityScorer *s, AVFilterContext *ctx, const QualityPlan *plan,
                             const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    int ret;

    s->ctx      = ctx;
    s->uploader = &((QualityContext *)ctx->priv)->uploader;
    s->setup    = &plan->setup;
    s->device =
        ff_quality_cuda_device(ff_quality_device_of(s->uploader, &pictures[QUALITY_REFERENCE]));
    s->cu = s->device->internal->cuda_dl;

    /* The reference is held first and released last, since its device owns s->cu. */
    for (int i = QUALITY_REFERENCE; i >= QUALITY_DISTORTED; i--)
        if ((ret = init_source(s, &s->sources[i], &pictures[i])) < 0)
            return ret;
    if (is_foreign(s, QUALITY_DISTORTED))
        av_log(
            ctx, AV_LOG_INFO,
            "The inputs are in two CUDA contexts, so distorted frames are copied. "
            "One device for both (-init_hw_device cuda=gpu:0, -hwaccel_device gpu) is faster.\n");

    if ((ret = enter(s, s->device)) < 0)
        return ret;
    ret = ff_quality_cuda_program_init(&s->program, ctx, plan, s->device);
    for (int i = 0; i < NB_SLOTS && ret >= 0; i++)
        ret = init_slot(s, &s->slots[i]);
    return leave(s, ret);
}

/** Makes the slot's stream wait for the work that writes an input's frame. */
static int await_source(const QualityScorer *s, const Slot *slot, int input)
{
    const Source *source = &s->sources[input];
    int ret              = enter(s, source->device);

    if (ret < 0 ||
        (ret = leave(s, CHECK_CU(s->cu->cuEventRecord(source->written, source->device->stream)))) <
            0)
        return ret;
    return CHECK_CU(s->cu->cuStreamWaitEvent(slot->stream, source->written, 0));
}

static int copy_plane(const QualityScorer *s, const Slot *slot, int index, QualityCudaPlane *plane)
{
    const QualityLayout *layout = &s->setup->inputs[QUALITY_DISTORTED];
    const CUDA_MEMCPY2D copy    = {
        .srcMemoryType = QUALITY_CU_MEMORYTYPE_UNIFIED,
        .srcDevice     = (CUdeviceptr)plane->data,
        .srcPitch      = plane->pitch,
        .dstMemoryType = QUALITY_CU_MEMORYTYPE_UNIFIED,
        .dstDevice     = (CUdeviceptr)slot->copies[index].data,
        .dstPitch      = slot->copies[index].pitch,
        .WidthInBytes  = row_size(layout, index),
        .Height        = layout->planes[index].height,
    };

    plane->data  = slot->copies[index].data;
    plane->pitch = slot->copies[index].pitch;
    return CHECK_CU(s->cu->cuMemcpy2DAsync(&copy, slot->stream));
}

static void locate_planes(const QualityLayout *layout, int nb_planes, const QualityPicture *picture,
                          QualityCudaPlane *planes)
{
    for (int i = 0; i < nb_planes; i++)
        planes[i] = (QualityCudaPlane){
            .data  = ff_quality_plane_data(layout, picture, i),
            .pitch = picture->frame->linesize[layout->planes[i].index],
            .step  = layout->planes[i].step * ff_quality_sample_size(layout->depth),
            .shift = layout->planes[i].shift,
            .max   = (1u << layout->depth) - 1,
        };
}

static int await_frames(const QualityScorer *s, const Slot *slot,
                        const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const AVCUDADeviceContext *awaited = NULL;
    int ret                            = 0;

    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++) {
        const QualityCudaUpload *upload = upload_of(&pictures[i]);

        if (upload) {
            ret = CHECK_CU(s->cu->cuStreamWaitEvent(slot->stream, upload->arrived, 0));
        } else if (s->sources[i].device != awaited) {
            awaited = s->sources[i].device;
            ret     = await_source(s, slot, i);
        }
    }
    return ret;
}

static int start_slot(QualityScorer *s, Slot *slot,
                      const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    QualityCudaFrames frames;
    int ret = await_frames(s, slot, pictures);

    if (ret < 0)
        return ret;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        locate_planes(&s->setup->inputs[i], s->setup->nb_planes, &pictures[i], frames.planes[i]);
    for (int i = 0; i < QUALITY_MAX_PLANES && slot->copies[i].data; i++)
        if ((ret = copy_plane(s, slot, i, &frames.planes[QUALITY_DISTORTED][i])) < 0)
            return ret;
    if ((ret = ff_quality_cuda_graph_launch(&slot->graph, &s->program, &frames, slot->stream)) < 0)
        return ret;
    return CHECK_CU(s->cu->cuEventRecord(slot->done, slot->stream));
}

static int cuda_submit(QualityScorer *s, int slot, const QualityPicture given[QUALITY_NB_INPUTS])
{
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int ret;

    if ((ret = ff_quality_upload(s->uploader, s->setup->inputs, given, pictures)) < 0 ||
        (ret = enter(s, s->device)) < 0)
        return ret;
    return leave(s, start_slot(s, &s->slots[slot], pictures));
}

static int cuda_collect(QualityScorer *s, int index, int wait, const int64_t **results)
{
    const Slot *slot = &s->slots[index];
    CUresult state;
    int ret;

    if ((ret = enter(s, s->device)) < 0)
        return ret;
    state = wait ? s->cu->cuEventSynchronize(slot->done) : s->cu->cuEventQuery(slot->done);
    if (state != CUDA_ERROR_NOT_READY)
        ret = ff_cuda_check(s->ctx, s->cu->cuGetErrorName, s->cu->cuGetErrorString, state,
                            "Scoring on the GPU");
    if ((ret = leave(s, ret)) < 0)
        return ret;
    if (state == CUDA_ERROR_NOT_READY)
        return AVERROR(EAGAIN);
    *results = slot->graph.results;
    return 0;
}

static av_cold void uninit_slot(QualityScorer *s, Slot *slot)
{
    if (!slot->stream)
        return;
    CHECK_CU(s->cu->cuStreamSynchronize(slot->stream));
    ff_quality_cuda_graph_uninit(&slot->graph, &s->program);
    for (int i = 0; i < QUALITY_MAX_PLANES; i++)
        ff_quality_cuda_plane_free(&slot->copies[i], &s->program);
    if (slot->done)
        CHECK_CU(s->cu->cuEventDestroy(slot->done));
    CHECK_CU(s->cu->cuStreamDestroy(slot->stream));
}

static av_cold void cuda_uninit(QualityScorer *s)
{
    if (s->program.ctx && enter(s, s->device) >= 0) {
        for (int i = 0; i < NB_SLOTS; i++)
            uninit_slot(s, &s->slots[i]);
        ff_quality_cuda_program_uninit(&s->program);
        leave(s, 0);
    }
    /* Host memory goes even if the context is lost. */
    for (int i = 0; i < NB_SLOTS; i++) {
        av_free(s->slots[i].graph.nodes);
        av_free(s->slots[i].graph.copies);
    }

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        Source *source = &s->sources[i];

        if (source->written && enter(s, source->device) >= 0)
            leave(s, CHECK_CU(s->cu->cuEventDestroy(source->written)));
        av_buffer_unref(&source->device_ref);
    }
}

const QualityBackend ff_quality_cuda_backend = {
    .name        = "cuda",
    .hw_format   = AV_PIX_FMT_CUDA,
    .nb_slots    = NB_SLOTS,
    .scorer_size = sizeof(QualityScorer),
    .driver      = &ff_quality_cuda_driver,
    .transfer    = &ff_quality_cuda_transfer,
    .init        = cuda_init,
    .submit      = cuda_submit,
    .collect     = cuda_collect,
    .uninit      = cuda_uninit,
};

static av_cold int init(AVFilterContext *ctx)
{
    return ff_quality_init(ctx, &ff_quality_cuda_backend);
}

AVFILTER_DEFINE_CLASS_EXT(quality_cuda, "quality_cuda", ff_quality_options);

const FFFilter ff_vf_quality_cuda = {
    .p.name = "quality_cuda",
    .p.description =
        NULL_IF_CONFIG_SMALL("Measure VMAF, PSNR-HVS, VIF, MS-SSIM, SSIM and PSNR with CUDA."),
    .p.priv_class   = &quality_cuda_class,
    .init           = init,
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
    QUALITY_FILTER_COMMON(AVFILTER_FLAG_SLICE_THREADS | AVFILTER_FLAG_HWDEVICE),
};
