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
 * Uploads through pinned memory, on a stream of their own.
 */

#ifndef AVFILTER_QUALITY_CUDA_TRANSFER_H
#define AVFILTER_QUALITY_CUDA_TRANSFER_H

#include "libavfilter/quality/upload.h"

#include "api.h"

/**
 * The private_ref of an uploaded frame. FFmpeg's own pools hold no gray, and their frames can only
 * be awaited together with all else on the device's stream.
 */
typedef struct QualityCudaUpload {
    AVBufferRef *device;
    CUdeviceptr memory;
    CUevent arrived;
} QualityCudaUpload;

extern const QualityTransfer ff_quality_cuda_transfer;

#endif /* AVFILTER_QUALITY_CUDA_TRANSFER_H */
