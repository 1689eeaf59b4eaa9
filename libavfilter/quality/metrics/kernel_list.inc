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
 * The one list of kernels, which the Makefile and Meson read too. The includer defines
 * QUALITY_KERNEL(file, variant). On a GPU that is kernels/file.cu built with VARIANT_variant,
 * and on the CPU file_bind() in cpu/. A variant named matrix_* is for tensor cores.
 */

QUALITY_KERNEL(adm, u8)
QUALITY_KERNEL(adm, u16)
QUALITY_KERNEL(adm, scale1)
QUALITY_KERNEL(adm, coarse)
QUALITY_KERNEL(adm_total, rows)
QUALITY_KERNEL(cambi_contrast, all)
QUALITY_KERNEL(cambi_mask, u8)
QUALITY_KERNEL(cambi_mask, u16)
QUALITY_KERNEL(cambi_scales, all)
QUALITY_KERNEL(cambi_select, next)
QUALITY_KERNEL(cambi_select, last)
QUALITY_KERNEL(motion, u8)
QUALITY_KERNEL(motion, u16)
QUALITY_KERNEL(psnr, u8)
QUALITY_KERNEL(psnr, u16)
QUALITY_KERNEL(psnr_hvs, u8)
QUALITY_KERNEL(psnr_hvs, u16)
QUALITY_KERNEL(psnr_hvs, wide)
QUALITY_KERNEL(resample, u8)
QUALITY_KERNEL(resample, u8to16)
QUALITY_KERNEL(resample, u16)
QUALITY_KERNEL(speed, u8)
QUALITY_KERNEL(speed, u16)
QUALITY_KERNEL(ssim, u8)
QUALITY_KERNEL(ssim, u16)
QUALITY_KERNEL(ssim, middle)
QUALITY_KERNEL(ssim, last)
QUALITY_KERNEL(ssim_box, u8)
QUALITY_KERNEL(ssim_box, u16)
QUALITY_KERNEL(thumbnail, u8)
QUALITY_KERNEL(thumbnail, u16)
QUALITY_KERNEL(vif, u8)
QUALITY_KERNEL(vif, u16)
QUALITY_KERNEL(vif, scale1)
QUALITY_KERNEL(vif, scale2)
QUALITY_KERNEL(vif, scale3)
QUALITY_KERNEL(vif, matrix_u8)
QUALITY_KERNEL(vif, matrix_u16)
QUALITY_KERNEL(vif, matrix_reduced)

#undef QUALITY_KERNEL
