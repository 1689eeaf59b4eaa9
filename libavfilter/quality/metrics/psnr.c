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
 * Peak signal-to-noise ratio. Sum p is the squared error of plane p.
 */

#include "libavutil/common.h"

#include "metric.h"
#include "plan.h"

#define GROUP_ROWS 32

static void psnr_min_size(const QualitySetup *setup, int *width, int *height)
{
    ff_quality_size_for_planes(setup, 1, width, height);
}

static av_cold int psnr_plan(QualityPlan *plan, const QualitySetup *setup)
{
    const enum QualityKernel kernel =
        setup->depth > 8 ? QUALITY_KERNEL_psnr_u16 : QUALITY_KERNEL_psnr_u8;

    for (int plane = 0; plane < setup->nb_planes; plane++) {
        QualityPass *pass = ff_quality_plan_pass(plan, setup, kernel, plane,
                                                 ff_quality_sum_index(QUALITY_PSNR, plane));

        ff_quality_plan_tiles(pass, pass->threads, GROUP_ROWS);
    }
    return 0;
}

static void psnr_score(const QualitySetup *setup, const int64_t *sums, QualityScore *scores)
{
    for (int plane = 0; plane < setup->nb_planes; plane++) {
        const double samples = (double)setup->width[plane] * setup->height[plane];
        const double error   = (double)sums[plane] / samples / ff_quality_peak_power(setup);

        scores[plane] = ff_quality_decibels_up_to(error, 6 * setup->depth + 12);
    }
}

const QualityMetric ff_quality_psnr = {
    .name = "psnr",
    .keys = {
        { .name = "psnr_y", .log_name = "psnr_y" },
        { .name = "psnr_cb", .log_name = "psnr_cb", .needs_chroma = 1 },
        { .name = "psnr_cr", .log_name = "psnr_cr", .needs_chroma = 1 },
    },
    .reads_chroma = 1,
    .min_size     = psnr_min_size,
    .plan         = psnr_plan,
    .score        = psnr_score,
};
