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
 * Shrinks the luma of both pictures for the alignment, each at its own size and depth. A result is
 * the mean of a cell times the number of samples that are read; they go by picture, row and column.
 */

#include "plan.h"
#include "thumbnail_math.h"

static av_cold void thumbnail_plan(QualityPlan *plan, const QualityFeature *const *features,
                                   int count)
{
    const QualityBuffer results =
        ff_quality_plan_results(plan, features, 1, QUALITY_NB_INPUTS * QUALITY_THUMBNAIL_SIZE);

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const QualityImage *luma = &plan->planes[i][0];
        const int step           = thumbnail_row_step(luma->height);
        const ThumbnailArgs args = { .height = luma->height / step, .step = step };
        const QualityPass pass   = {
            .kernel = luma->depth > 8 ? QUALITY_KERNEL_thumbnail_u16 : QUALITY_KERNEL_thumbnail_u8,
            .width  = luma->width,
            .height = QUALITY_THUMBNAIL_HEIGHT,
            .group_width  = QUALITY_GROUP,
            .group_height = 1,
            .images       = { luma },
            .sums = ff_quality_sums(results, i * QUALITY_THUMBNAIL_SIZE, QUALITY_THUMBNAIL_SIZE),
            QUALITY_ARGS(args),
        };

        ff_quality_plan_pass(plan, &pass);
    }
}

const QualityFeatureType ff_quality_thumbnail = {
    .name = "thumbnail",
    .plan = thumbnail_plan,
};
