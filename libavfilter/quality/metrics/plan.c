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

#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "plan.h"

/* Tall groups spread their fixed costs, but a pass needs enough of them to fill a large GPU. */
#define MAX_STRIP_ROWS 64
#define WANTED_THREADS 32768

/** Whole cache lines, at offsets that every Vulkan device can bind. */
#define ALIGN_WORDS 64

av_cold QualityPass *ff_quality_plan_pass(QualityPlan *plan, const QualitySetup *setup,
                                          enum QualityKernel kernel, int plane, int first_sum)
{
    QualityPass *pass = &plan->passes[plan->nb_passes++];

    av_assert0(plan->nb_passes <= QUALITY_MAX_PASSES);
    *pass = (QualityPass){
        .kernel    = kernel,
        .threads   = QUALITY_GROUP,
        .plane     = plane,
        .resamples = -1,
        .stage     = 1,
        .args      = { .depth = setup->depth, .first_sum = first_sum },
    };
    if (plane != QUALITY_NO_PLANE) {
        pass->args.width  = setup->width[plane];
        pass->args.height = setup->height[plane];
    }
    return pass;
}

av_cold void ff_quality_plan_tiles(QualityPass *pass, int columns, int rows)
{
    pass->groups_x  = (pass->args.width + columns - 1) / columns;
    pass->groups_y  = (pass->args.height + rows - 1) / rows;
    pass->args.rows = rows;
}

av_cold void ff_quality_plan_strips(const QualityPlan *plan, QualityPass *pass, int width,
                                    int height)
{
    const int rows = FFALIGN(width * height / WANTED_THREADS, QUALITY_STEP);

    pass->threads     = plan->strip_threads;
    pass->args.width  = width;
    pass->args.height = height;
    ff_quality_plan_tiles(pass, QUALITY_STRIP_WIDTH(pass->threads),
                          av_clip(rows, QUALITY_STEP, MAX_STRIP_ROWS));
}

av_cold int ff_quality_plan_scratch(QualityPlan *plan, size_t words)
{
    const size_t position = plan->scratch_words;

    plan->scratch_words += FFALIGN(words, ALIGN_WORDS);
    return (int)position;
}

av_cold int ff_quality_plan_table(QualityPlan *plan, const void *data, size_t words)
{
    const size_t position = plan->table_words;
    const size_t reserved = FFALIGN(words, ALIGN_WORDS);
    const int ret = av_reallocp_array(&plan->tables, position + reserved, sizeof(*plan->tables));

    if (ret < 0)
        return ret;
    memset(plan->tables + position, 0, reserved * sizeof(*plan->tables));
    if (data)
        memcpy(plan->tables + position, data, words * sizeof(*plan->tables));
    plan->table_words += reserved;
    return (int)position;
}

av_cold int ff_quality_plan_init(QualityPlan *plan, const QualitySetup *setup, int strip_threads)
{
    int ret;

    /* Neither buffer is ever empty, which no device allows. */
    *plan = (QualityPlan){ .strip_threads = strip_threads, .scratch_words = ALIGN_WORDS };
    ret   = ff_quality_plan_table(plan, NULL, 1);

    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        for (int plane = 0; plane < setup->nb_planes; plane++)
            if (ret >= 0 && setup->resamplers[input][plane])
                ret = ff_quality_plan_resampling(plan, setup, input, plane);

    for (int i = 0; i < QUALITY_NB_METRICS; i++)
        if (ret >= 0 && setup->params.metrics & (1 << i))
            ret = ff_quality_metrics[i]->plan(plan, setup);

    if (ret < 0)
        ff_quality_plan_uninit(plan);
    return FFMIN(ret, 0);
}

av_cold void ff_quality_plan_uninit(QualityPlan *plan)
{
    av_freep(&plan->tables);
}
