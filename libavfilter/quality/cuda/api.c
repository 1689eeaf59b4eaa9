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
#include "libavutil/error.h"

#include "api.h"

av_cold int ff_quality_cuda_load_api(void *log_ctx, QualityCudaApi *api, const CudaFunctions *cu)
{
    const char *missing = NULL;

#define X(name, parameters)                                                                        \
    *(void **)&api->name = (void *)FFNV_SYM_FUNC(cu->lib, #name);                                  \
    missing              = api->name ? missing : #name;
    QUALITY_CUDA_API(X)
#undef X

    if (missing) {
        av_log(log_ctx, AV_LOG_ERROR,
               "The NVIDIA driver lacks %s; release 525 or later is needed.\n", missing);
        return AVERROR(ENOSYS);
    }
    return 0;
}
