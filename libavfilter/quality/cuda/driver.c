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

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "libavfilter/quality/devices.h"

#include "api.h"

/* ffnvcodec's loader keeps these to itself, and logs an error if there is no driver. */
#if defined(_WIN32) || defined(__CYGWIN__)
#define LIBRARY "nvcuda.dll"
#else
#define LIBRARY "libcuda.so.1"
#endif

#define LOAD(library, name) ((t##name *)FFNV_SYM_FUNC(library, #name))

typedef CUresult CUDAAPI tcuMemGetInfo_v2(size_t *available, size_t *total);

static av_cold enum QualityGpuKind kind_of_chip(FFNV_LIB_HANDLE library, CUdevice device)
{
    tcuDeviceComputeCapability *capability = LOAD(library, cuDeviceComputeCapability);
    QualityCudaApi api;
    int major, minor;

    /* NVIDIA's integrated chips are as far ahead of their CPUs as its cards are. */
    return capability && capability(&major, &minor, device) == CUDA_SUCCESS &&
                   major * 10 + minor >= QUALITY_CUDA_TURING &&
                   !ff_quality_cuda_find_api(&api, library)
               ? QUALITY_GPU_DISCRETE
               : QUALITY_GPU_UNUSABLE;
}

static av_cold int list_loaded(FFNV_LIB_HANDLE library, enum QualityGpuKind kinds[QUALITY_MAX_GPUS])
{
    tcuInit *init                = LOAD(library, cuInit);
    tcuDeviceGetCount *get_count = LOAD(library, cuDeviceGetCount);
    tcuDeviceGet *get            = LOAD(library, cuDeviceGet);
    int count;

    if (!init || !get_count || !get || init(0) != CUDA_SUCCESS || get_count(&count) != CUDA_SUCCESS)
        return 0;
    count = FFMIN(count, QUALITY_MAX_GPUS);
    for (int i = 0; i < count; i++) {
        CUdevice device;

        kinds[i] =
            get(&device, i) == CUDA_SUCCESS ? kind_of_chip(library, device) : QUALITY_GPU_UNUSABLE;
    }
    return count;
}

/** A driver that has devices stays loaded, since it would take as long to start it again. */
static av_cold int list(enum QualityGpuKind kinds[QUALITY_MAX_GPUS])
{
    FFNV_LIB_HANDLE library = FFNV_LOAD_FUNC(LIBRARY);
    const int count         = library ? list_loaded(library, kinds) : 0;

    if (library && !count)
        FFNV_FREE_FUNC(library);
    return count;
}

static av_cold enum QualityGpuKind kind(const AVHWDeviceContext *context)
{
    const AVCUDADeviceContext *hwctx = context->hwctx;
    const CudaFunctions *cu          = hwctx->internal->cuda_dl;
    CUcontext popped;
    CUdevice device;
    CUresult result;

    if (cu->cuCtxPushCurrent(hwctx->cuda_ctx) != CUDA_SUCCESS)
        return QUALITY_GPU_UNUSABLE;
    result = cu->cuCtxGetDevice(&device);
    cu->cuCtxPopCurrent(&popped);
    return result == CUDA_SUCCESS ? kind_of_chip(cu->lib, device) : QUALITY_GPU_UNUSABLE;
}

static av_cold uint64_t free_memory(const AVHWDeviceContext *context)
{
    const AVCUDADeviceContext *hwctx = context->hwctx;
    const CudaFunctions *cu          = hwctx->internal->cuda_dl;
    tcuMemGetInfo_v2 *get_info       = LOAD(cu->lib, cuMemGetInfo_v2);
    size_t available, total;
    CUcontext popped;
    CUresult result;

    if (!get_info || cu->cuCtxPushCurrent(hwctx->cuda_ctx) != CUDA_SUCCESS)
        return 0;
    result = get_info(&available, &total);
    cu->cuCtxPopCurrent(&popped);
    return result == CUDA_SUCCESS ? available : 0;
}

const QualityDriver ff_quality_cuda_driver = { AV_HWDEVICE_TYPE_CUDA, list, kind, free_memory };
