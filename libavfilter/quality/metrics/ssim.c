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

#include "metric.h"
#include "plan.h"
#include "ssim.h"

#define WINDOW_SIDE (2 * SSIM_RADIUS + 1)

int ff_quality_ssim_box_factor(const QualitySetup *setup)
{
    const int side = FFMIN(setup->width[0], setup->height[0]);

    return setup->params.ssim_scale ? setup->params.ssim_scale : FFMAX(1, (side + 128) / 256);
}

float ff_quality_ssim_box_scale(const QualitySetup *setup)
{
    const int factor = ff_quality_ssim_box_factor(setup);

    return ssim_sample_scale(setup->depth) / (float)(factor * factor);
}

/** Scratch memory for a float plane of each input. */
static int reserve_planes(QualityPlan *plan, int width, int height)
{
    return ff_quality_plan_scratch(plan, (size_t)width * height * QUALITY_NB_INPUTS);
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

static void ssim_min_size(const QualitySetup *setup, int *width, int *height)
{
    const int factor = ff_quality_ssim_box_factor(setup);

    *width  = ssim_min_side(setup->width[0], factor);
    *height = ssim_min_side(setup->height[0], factor);
}

static av_cold int ssim_plan(QualityPlan *plan, const QualitySetup *setup)
{
    const enum QualityKernel box_kernel =
        setup->depth > 8 ? QUALITY_KERNEL_ssim_box_u16 : QUALITY_KERNEL_ssim_box_u8;
    const int first_sum = ff_quality_sum_index(QUALITY_SSIM, 0);
    const int factor    = ff_quality_ssim_box_factor(setup);
    QualityPass *box    = ff_quality_plan_pass(plan, setup, box_kernel, 0, first_sum);
    QualityPass *window =
        ff_quality_plan_pass(plan, setup, QUALITY_KERNEL_ssim_last, QUALITY_NO_PLANE, first_sum);

    box->args.params[0] = factor;
    box->args.params[1] = (int)av_float2int(ff_quality_ssim_box_scale(setup));
    box->args.params[2] = setup->width[0];
    box->args.params[3] = setup->height[0];
    box->args.width     = ssim_reduced_size(setup->width[0], factor);
    box->args.height    = ssim_reduced_size(setup->height[0], factor);
    box->args.target    = reserve_planes(plan, box->args.width, box->args.height);
    ff_quality_plan_tiles(box, box->threads / factor, 1);

    ff_quality_plan_strips(plan, window, box->args.width, box->args.height);
    window->stage       = box->stage + 1;
    window->args.source = box->args.target;
    return 0;
}

static void ssim_score(const QualitySetup *setup, const int64_t *sums, QualityScore *scores)
{
    const int factor = ff_quality_ssim_box_factor(setup);
    const int width  = ssim_reduced_size(setup->width[0], factor);
    const int height = ssim_reduced_size(setup->height[0], factor);

    set_scores(setup, mean_term(sums[SSIM_SUM_PRODUCT], width, height), scores);
}

const QualityMetric ff_quality_ssim = {
    .name = "ssim",
    .keys = {
        { .name = "ssim", .log_name = "float_ssim" },
        { .name = "ssim_db", .log_name = "float_ssim_db" },
    },
    .min_size = ssim_min_size,
    .plan     = ssim_plan,
    .score    = ssim_score,
};

static void ms_ssim_min_size(const QualitySetup *setup, int *width, int *height)
{
    *width = *height = WINDOW_SIDE << (MS_SSIM_SCALES - 1);
}

static av_cold int ms_ssim_plan(QualityPlan *plan, const QualitySetup *setup)
{
    const enum QualityKernel kernels[MS_SSIM_SCALES] = {
        setup->depth > 8 ? QUALITY_KERNEL_ssim_u16 : QUALITY_KERNEL_ssim_u8,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_middle,
        QUALITY_KERNEL_ssim_last,
    };
    int source = 0;

    for (int scale = 0; scale < MS_SSIM_SCALES; scale++) {
        const int width     = AV_CEIL_RSHIFT(setup->width[0], scale);
        const int height    = AV_CEIL_RSHIFT(setup->height[0], scale);
        const int first_sum = ff_quality_sum_index(QUALITY_MS_SSIM, scale * MS_SSIM_NB_SUMS);
        QualityPass *pass   = ff_quality_plan_pass(plan, setup, kernels[scale],
                                                   scale ? QUALITY_NO_PLANE : 0, first_sum);

        ff_quality_plan_strips(plan, pass, width, height);
        pass->stage       += scale;
        pass->args.source  = source;
        if (scale < MS_SSIM_SCALES - 1) {
            source = reserve_planes(plan, AV_CEIL_RSHIFT(width, 1), AV_CEIL_RSHIFT(height, 1));
            pass->args.target = source;
        }
    }
    return 0;
}

static void ms_ssim_score(const QualitySetup *setup, const int64_t *sums, QualityScore *scores)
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

const QualityMetric ff_quality_ms_ssim = {
    .name = "ms_ssim",
    .keys = {
        { .name = "ms_ssim", .log_name = "float_ms_ssim" },
        { .name = "ms_ssim_db", .log_name = "float_ms_ssim_db" },
    },
    .min_size = ms_ssim_min_size,
    .plan     = ms_ssim_plan,
    .score    = ms_ssim_score,
};
