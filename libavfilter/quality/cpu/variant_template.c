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
 * Defines the CpuVariant named CPU_VARIANT, for the instruction set that the compiler targets.
 */

#include "adm_template.c"
#include "cambi_contrast_template.c"
#include "cambi_scales_template.c"
#include "motion_template.c"
#include "psnr_hvs_template.c"
#include "psnr_template.c"
#include "resample_template.c"
#include "speed_template.c"
#include "ssim_template.c"
#include "thumbnail_template.c"
#include "vif_template.c"

const CpuVariant AV_JOIN(ff_quality_cpu_, CPU_VARIANT) = {
    .name = AV_STRINGIFY(CPU_VARIANT),
    .bind = {
#define QUALITY_KERNEL(file, variant) file##_bind,
#include "libavfilter/quality/metrics/kernel_list.inc"
    },
};
