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
 * SSIM (Wang et al., 2004) and MS-SSIM (Wang et al., 2003), with libvmaf's
 * window, reductions and pooling.
 */

#include <math.h>

#include "decibels.h"
#include "plan.h"
#include "ssim.h"

#define WINDOW_SIDE (2 * SSIM_RADIUS + 1)

SsimBoxArgs ff_quality_ssim_boxes(const QualitySetup *setup, const QualityFeature *feature)
{
    const int side   = FFMIN(setup->width[0], setup->height[0]);
    const int chosen = (int)feature->parameters[SSIM_SCALE];
    const int factor = chosen ? chosen : FFMAX(1, (side + 128) / 256);

    return (SsimBoxArgs){
        .factor        = factor,
        .scale         = ssim_sample_scale(setup->depth) / (float)(factor * factor),
        .source_width  = setup->width[0],
        .source_height = setup->height[0],
    };
}

/** The mean of a term over all positions of the window, given the sum of its losses. */
static double mean_term(int64_t losses, int width, int height)
{
    const double positions = (double)(width - 2 * SSIM_RADIUS) * (height - 2 * SSIM_RADIUS);

    return 1 - (double)losses / SSIM_SUM_ONE / positions;
}

static void set_scores(const QualitySetup *setup, double similarity, QualityScore *scores)
{
    scores[0] = (QualityScore){ .value = fmin(similarity, 1) };
    scores[1] = ff_quality_decibels(setup, 1 - similarity);
}

static int ssim_min_side(int side, int factor)
{
    /* An odd side gains a box. */
    return ssim_reduced_size(side, factor) >= WINDOW_SIDE ? FFMIN(side, WINDOW_SIDE * factor)
                                                          : WINDOW_SIDE * factor;
}

static void ssim_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                          int *height)
{
    const int factor = ff_quality_ssim_boxes(setup, feature).factor;

    *width  = ssim_min_side(setup->width[0], factor);
    *height = ssim_min_side(setup->height[0], factor);
}

static av_cold void ssim_plan_instance(QualityPlan *plan, const QualityFeature *feature)
{
    const QualitySetup *setup = &plan->setup;
    const SsimBoxArgs boxes   = ff_quality_ssim_boxes(setup, feature);
    const SsimArgs args       = { .kind = SSIM_ONLY_SCALE };
    const int width           = ssim_reduced_size(setup->width[0], boxes.factor);
    const int height          = ssim_reduced_size(setup->height[0], boxes.factor);

    const QualityPass reduction = {
        .kernel       = setup->depth > 8 ? QUALITY_KERNEL_ssim_box_u16 : QUALITY_KERNEL_ssim_box_u8,
        .width        = width,
        .height       = height,
        .group_width  = QUALITY_GROUP / boxes.factor,
        .group_height = 1,
        QUALITY_BOTH_IMAGES(plan, 0),
        .targets = { ff_quality_plan_planes(plan, width, height, sizeof(float)) },
        QUALITY_ARGS(boxes),
    };
    const QualityPass window = {
        .kernel   = QUALITY_KERNEL_ssim_last,
        .width    = width,
        .height   = height,
        .grouping = QUALITY_STRIPS,
        .sources  = { reduction.targets[0] },
        .sums     = ff_quality_plan_results(plan, &feature, 1, MS_SSIM_NB_SUMS),
        QUALITY_ARGS(args),
    };

    ff_quality_plan_pass(plan, &reduction);
    ff_quality_plan_pass(plan, &window);
}

static av_cold void ssim_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    for (int i = 0; i < count; i++)
        ssim_plan_instance(plan, features[i]);
}

static void ssim_score(const QualitySetup *setup, const QualityFeature *feature,
                       const int64_t *sums, QualityScore *scores)
{
    const int factor = ff_quality_ssim_boxes(setup, feature).factor;
    const int width  = ssim_reduced_size(setup->width[0], factor);
    const int height = ssim_reduced_size(setup->height[0], factor);

    set_scores(setup, mean_term(sums[SSIM_SUM_PRODUCT], width, height), scores);
}

const QualityFeatureType ff_quality_ssim = {
    .name         = "ssim",
    .libvmaf_name = "float_ssim",
    .parameters   = { [SSIM_SCALE] = { "scale", NULL, QUALITY_INTEGER, 0, 0, 10 } },
    .outputs      = { QUALITY_KEYS_ssim(QUALITY_OUTPUT) },
    .min_size     = ssim_min_size,
    .plan         = ssim_plan,
    .score        = ssim_score,
};

static void ms_ssim_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                             int *height)
{
    *width = *height = WINDOW_SIDE << (MS_SSIM_SCALES - 1);
}

/* Without parameters there is only one instance. */
static av_cold void ms_ssim_plan(QualityPlan *plan, const QualityFeature *const *features,
                                 int count)
{
    const QualitySetup *setup                        = &plan->setup;
    const enum QualityKernel kernels[MS_SSIM_SCALES] = {
        setup->depth > 8 ? QUALITY_KERNEL_ssim_u16 : QUALITY_KERNEL_ssim_u8,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_last,
    };
    const QualityBuffer results =
        ff_quality_plan_results(plan, features, 1, MS_SSIM_SCALES * MS_SSIM_NB_SUMS);
    SsimArgs args    = { .depth = setup->depth };
    QualityPass pass = {
        .width    = setup->width[0],
        .height   = setup->height[0],
        .grouping = QUALITY_STRIPS,
        QUALITY_BOTH_IMAGES(plan, 0),
        QUALITY_ARGS(args),
    };

    for (int scale = 0; scale < MS_SSIM_SCALES; scale++) {
        const int next_width  = AV_CEIL_RSHIFT(pass.width, 1);
        const int next_height = AV_CEIL_RSHIFT(pass.height, 1);

        args.kind   = scale < MS_SSIM_SCALES - 1 ? SSIM_FINER_SCALE : SSIM_LAST_SCALE;
        pass.kernel = kernels[scale];
        pass.sums   = ff_quality_sums(results, scale * MS_SSIM_NB_SUMS, MS_SSIM_NB_SUMS);
        if (args.kind == SSIM_FINER_SCALE)
            pass.targets[0] = ff_quality_plan_planes(plan, next_width, next_height, sizeof(float));
        ff_quality_plan_pass(plan, &pass);
        ff_quality_pass_follow(&pass, next_width, next_height);
    }
}

static void ms_ssim_score(const QualitySetup *setup, const QualityFeature *feature,
                          const int64_t *sums, QualityScore *scores)
{
    static const float exponents[MS_SSIM_SCALES] = { 0.0448f, 0.2856f, 0.3001f, 0.2363f, 0.1333f };
    double similarity                            = 1;

    for (int scale = 0; scale < MS_SSIM_SCALES; scale++, sums += MS_SSIM_NB_SUMS) {
        const int width  = AV_CEIL_RSHIFT(setup->width[0], scale);
        const int height = AV_CEIL_RSHIFT(setup->height[0], scale);
        double terms     = mean_term(sums[SSIM_SUM_CONTRAST], width, height) *
                           mean_term(sums[SSIM_SUM_STRUCTURE], width, height);

        if (scale == MS_SSIM_SCALES - 1)
            terms *= mean_term(sums[SSIM_SUM_LUMINANCE], width, height);
        /* An inverted picture has negative structure, whose power is no number. */
        similarity *= pow(fmax(terms, 0), exponents[scale]);
    }
    set_scores(setup, similarity, scores);
}

const QualityFeatureType ff_quality_ms_ssim = {
    .name         = "ms_ssim",
    .libvmaf_name = "float_ms_ssim",
    .outputs      = { QUALITY_KEYS_ms_ssim(QUALITY_OUTPUT) },
    .min_size     = ms_ssim_min_size,
    .plan         = ms_ssim_plan,
    .score        = ms_ssim_score,
};
