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
#include "libavutil/cuda_check.h"
#include "libavutil/error.h"

#include "api.h"

av_cold const char *ff_quality_cuda_find_api(QualityCudaApi *api, FFNV_LIB_HANDLE library)
{
    const char *missing = NULL;

#define X(name, parameters)                                                                        \
    *(void **)&api->name = (void *)FFNV_SYM_FUNC(library, #name);                                  \
    missing              = api->name ? missing : #name;
    QUALITY_CUDA_API(X)
#undef X
    return missing;
}

av_cold int ff_quality_cuda_load_api(void *log_ctx, QualityCudaApi *api, const CudaFunctions *cu)
{
    const char *missing = ff_quality_cuda_find_api(api, cu->lib);

    if (missing) {
        av_log(log_ctx, AV_LOG_ERROR,
               "The NVIDIA driver lacks %s; release 525 or later is needed.\n", missing);
        return AVERROR(ENOSYS);
    }
    return 0;
}

int ff_quality_cuda_enter(void *log_ctx, const AVCUDADeviceContext *device)
{
    const CudaFunctions *cu = device->internal->cuda_dl;

    return FF_CUDA_CHECK_DL(log_ctx, cu, cu->cuCtxPushCurrent(device->cuda_ctx));
}

int ff_quality_cuda_leave(void *log_ctx, const AVCUDADeviceContext *device, int ret)
{
    const CudaFunctions *cu = device->internal->cuda_dl;
    CUcontext context;
    const int pop_ret = FF_CUDA_CHECK_DL(log_ctx, cu, cu->cuCtxPopCurrent(&context));

    return ret < 0 ? ret : pop_ret;
}
