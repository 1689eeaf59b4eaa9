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
 * The one list of feature types, and of the keys that `metrics=` puts on frames.
 */

#ifndef AVFILTER_QUALITY_METRICS_LIST_H
#define AVFILTER_QUALITY_METRICS_LIST_H

/**
 * X(name, help): what `metrics=` selects, in the order of the summary and of a log's columns.
 * Each has a QualityFeatureType ff_quality_name, whose outputs are QUALITY_KEYS_name.
 */
#define QUALITY_METRICS(X)                                                                         \
    X(psnr_hvs, "PSNR-HVS with contrast masking")                                                  \
    X(vif, "visual information fidelity")                                                          \
    X(ms_ssim, "multi-scale SSIM")                                                                 \
    X(ssim, "structural similarity")                                                               \
    X(psnr, "peak signal-to-noise ratio")                                                          \
    X(cambi, "banding in the distorted input")

/** X(name, help): all feature types, including those that only models use. */
#define QUALITY_FEATURE_TYPES(X)                                                                   \
    QUALITY_METRICS(X)                                                                             \
    X(adm, "detail loss and additive impairments")                                                 \
    X(motion, "change of the reference from frame to frame")                                       \
    X(speed_chroma, "differences in the local entropy of chroma")

/* X(key, name in logs, use of chroma, scale), as in QualityOutput. The first goes in the summary. */

#define QUALITY_KEYS_psnr_hvs(X)                                                                   \
    X(psnr_hvs, psnr_hvs, QUALITY_CHROMA_IF_ANY, QUALITY_DECIBELS)                                 \
    X(psnr_hvs_y, psnr_hvs_y, QUALITY_LUMA_ONLY, QUALITY_DECIBELS)                                 \
    X(psnr_hvs_cb, psnr_hvs_cb, QUALITY_CHROMA_ONLY, QUALITY_DECIBELS)                             \
    X(psnr_hvs_cr, psnr_hvs_cr, QUALITY_CHROMA_ONLY, QUALITY_DECIBELS)

#define QUALITY_KEYS_vif(X)                                                                        \
    X(vif, integer_vif, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                               \
    X(vif_scale0, integer_vif_scale0, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(vif_scale1, integer_vif_scale1, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(vif_scale2, integer_vif_scale2, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(vif_scale3, integer_vif_scale3, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)

#define QUALITY_KEYS_ms_ssim(X)                                                                    \
    X(ms_ssim, float_ms_ssim, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                         \
    X(ms_ssim_db, float_ms_ssim_db, QUALITY_LUMA_ONLY, QUALITY_DECIBELS)

#define QUALITY_KEYS_ssim(X)                                                                       \
    X(ssim, float_ssim, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                               \
    X(ssim_db, float_ssim_db, QUALITY_LUMA_ONLY, QUALITY_DECIBELS)

#define QUALITY_KEYS_psnr(X)                                                                       \
    X(psnr_y, psnr_y, QUALITY_LUMA_ONLY, QUALITY_DECIBELS)                                         \
    X(psnr_cb, psnr_cb, QUALITY_CHROMA_ONLY, QUALITY_DECIBELS)                                     \
    X(psnr_cr, psnr_cr, QUALITY_CHROMA_ONLY, QUALITY_DECIBELS)

#define QUALITY_KEYS_adm(X)                                                                        \
    X(adm2, integer_adm2, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                             \
    X(aim, integer_aim, QUALITY_LUMA_ONLY, QUALITY_LOWER_IS_BETTER)                                \
    X(adm3, integer_adm3, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                             \
    X(adm_scale0, integer_adm_scale0, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(adm_scale1, integer_adm_scale1, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(adm_scale2, integer_adm_scale2, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)                 \
    X(adm_scale3, integer_adm_scale3, QUALITY_LUMA_ONLY, QUALITY_HIGHER_IS_BETTER)

#define QUALITY_KEYS_cambi(X)                                                                      \
    X(cambi, cambi, QUALITY_LUMA_ONLY, QUALITY_LOWER_IS_BETTER)                                    \
    X(cambi_source, cambi_source, QUALITY_LUMA_ONLY, QUALITY_LOWER_IS_BETTER)                      \
    X(cambi_full_reference, cambi_full_reference, QUALITY_LUMA_ONLY, QUALITY_LOWER_IS_BETTER)

#define QUALITY_KEYS_speed_chroma(X)                                                               \
    X(speed_chroma_uv, speed_chroma_uv, QUALITY_CHROMA_IF_ANY, QUALITY_LOWER_IS_BETTER)            \
    X(speed_chroma_u, speed_chroma_u, QUALITY_CHROMA_IF_ANY, QUALITY_LOWER_IS_BETTER)              \
    X(speed_chroma_v, speed_chroma_v, QUALITY_CHROMA_IF_ANY, QUALITY_LOWER_IS_BETTER)

#endif /* AVFILTER_QUALITY_METRICS_LIST_H */
