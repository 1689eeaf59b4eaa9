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
 * Peak signal-to-noise ratio. Result p is the squared error of plane p.
 */

#include "libavutil/common.h"

#include "decibels.h"
#include "plan.h"

#define GROUP_ROWS 32

static void psnr_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                          int *height)
{
    ff_quality_size_for_planes(setup, 1, width, height);
}

/* Without parameters there is only one instance. */
static av_cold void psnr_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    const QualitySetup *setup   = &plan->setup;
    const QualityBuffer results = ff_quality_plan_results(plan, features, 1, QUALITY_MAX_PLANES);

    for (int plane = 0; plane < setup->nb_planes; plane++) {
        const QualityPass pass = {
            .kernel       = setup->depth > 8 ? QUALITY_KERNEL_psnr_u16 : QUALITY_KERNEL_psnr_u8,
            .width        = setup->width[plane],
            .height       = setup->height[plane],
            .group_width  = QUALITY_GROUP,
            .group_height = GROUP_ROWS,
            QUALITY_BOTH_IMAGES(plan, plane),
            .sums = ff_quality_sums(results, plane, 1),
        };

        ff_quality_plan_pass(plan, &pass);
    }
}

static void psnr_score(const QualitySetup *setup, const QualityFeature *feature,
                       const int64_t *sums, QualityScore *scores)
{
    for (int plane = 0; plane < setup->nb_planes; plane++) {
        const double samples = (double)setup->width[plane] * setup->height[plane];
        const double error   = (double)sums[plane] / samples / ff_quality_peak_power(setup);

        scores[plane] = ff_quality_decibels_up_to(error, 6 * setup->depth + 12);
    }
}

const QualityFeatureType ff_quality_psnr = {
    .name         = "psnr",
    .libvmaf_name = "psnr",
    .outputs      = { QUALITY_KEYS_psnr(QUALITY_OUTPUT) },
    .min_size     = psnr_min_size,
    .plan         = psnr_plan,
    .score        = psnr_score,
};
