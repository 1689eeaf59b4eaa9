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
 * Measures video quality on the CPU.
 */

#include "libavutil/attributes.h"
#include "libavutil/internal.h"

#include "avfilter.h"
#include "filters.h"
#include "quality/quality.h"

static av_cold int init(AVFilterContext *ctx)
{
    return ff_quality_init(ctx, &ff_quality_cpu_backend);
}

AVFILTER_DEFINE_CLASS_EXT(quality, "quality", ff_quality_options);

const FFFilter ff_vf_quality = {
    .p.name        = "quality",
    .p.description = NULL_IF_CONFIG_SMALL("Calculate VMAF, PSNR-HVS, VIF, MS-SSIM, SSIM and PSNR."),
    .p.priv_class  = &quality_class,
    .init          = init,
    QUALITY_FILTER_COMMON(AVFILTER_FLAG_SLICE_THREADS),
};
