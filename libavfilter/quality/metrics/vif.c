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
 * Visual information fidelity (Sheikh and Bovik, 2006) in the pixel domain, at
 * four scales, with the roundings of libvmaf's integer version.
 */

#include <math.h>

#include "libavutil/thread.h"

#include "plan.h"
#include "vif.h"

static struct {
    uint16_t logs[VIF_LOG_TABLE_SIZE];
    uint8_t matrices[VIF_SCALES][2][2][16][32];
} tables;

/** Output i lies on input 8 + i * step. */
static av_cold void init_matrix(uint8_t bytes[2][16][32], int scale, int step)
{
    for (int i = 0; i < 16 / step; i++) {
        for (int k = -VIF_RADIUS(scale); k <= VIF_RADIUS(scale); k++) {
            bytes[0][i][8 + i * step + k] = vif_taps[scale][FFABS(k)] & 0xff;
            bytes[1][i][8 + i * step + k] = vif_taps[scale][FFABS(k)] >> 8;
        }
    }
}

static av_cold void init_tables(void)
{
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        init_matrix(tables.matrices[scale][0], scale, 1);
        if (scale)
            init_matrix(tables.matrices[scale - 1][1], scale, 2);
    }
    for (int i = 0; i < VIF_LOG_MANTISSAS; i++) {
        /* The 1/1024 stands for libvmaf's rounding of the logarithm to float. */
        const int value =
            (int)(VIF_LOG_ONE * log2(1 + (double)i / VIF_LOG_MANTISSAS) + 0.5 + 1.0 / 1024);

        /* The least entry from which vif_log() reaches the value. */
        tables.logs[i / 8] = FFMAX(tables.logs[i / 8], 16 * value - i);
    }
}

const uint16_t *ff_quality_vif_log_table(void)
{
    static AVOnce once = AV_ONCE_INIT;

    ff_thread_once(&once, init_tables);
    return tables.logs;
}

VifGainLimit ff_quality_vif_gain_limit(double limit)
{
    const double square  = limit * limit;
    const uint64_t fixed = llrint(ldexp(square, 32));

    return (VifGainLimit){
        .whole        = fixed >> 32,
        .fraction     = (uint32_t)fixed,
        .max_variance = (uint32_t)ceil(ldexp(1, 31) / square),
    };
}

static void vif_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                         int *height)
{
    *width = *height = 2 << (VIF_SCALES - 1);
}

static av_cold void plan_scales(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    const QualitySetup *setup                    = &plan->setup;
    const enum QualityKernel kernels[VIF_SCALES] = {
        setup->depth > 8 ? QUALITY_KERNEL_vif_u16 : QUALITY_KERNEL_vif_u8,
        QUALITY_KERNEL_vif_scale1,
        QUALITY_KERNEL_vif_scale2,
        QUALITY_KERNEL_vif_scale3,
    };
    const QualityBuffer results = ff_quality_plan_results(plan, features, count, VIF_NB_RESULTS);
    VifArgs args                = { .nb_limits = count, .depth = setup->depth };
    QualityPass pass            = {
        .width    = setup->width[0],
        .height   = setup->height[0],
        .grouping = QUALITY_BANDS,
        .matrix_kernel =
            setup->depth > 8 ? QUALITY_KERNEL_vif_matrix_u16 : QUALITY_KERNEL_vif_matrix_u8,
        QUALITY_BOTH_IMAGES(plan, 0),
        QUALITY_ARGS(args),
    };

    for (int i = 0; i < count; i++)
        args.limits[i] = ff_quality_vif_gain_limit(features[i]->parameters[VIF_GAIN_LIMIT]);
    pass.table = ff_quality_plan_table(plan, ff_quality_vif_log_table(), sizeof(tables));
    for (; args.scale < VIF_SCALES; args.scale++) {
        pass.kernel = kernels[args.scale];
        pass.sums   = ff_quality_sums(results, args.scale * VIF_NB_SUMS,
                                      (count - 1) * VIF_NB_RESULTS + VIF_NB_SUMS);
        if (args.scale < VIF_SCALES - 1)
            pass.targets[0] =
                ff_quality_plan_planes(plan, pass.width / 2, pass.height / 2, sizeof(uint16_t));
        ff_quality_plan_pass(plan, &pass);
        ff_quality_pass_follow(&pass, pass.width / 2, pass.height / 2);
        pass.matrix_kernel = QUALITY_KERNEL_vif_matrix_reduced;
    }
}

static av_cold void vif_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    for (int i = 0; i < count; i += VIF_MAX_LIMITS)
        plan_scales(plan, features + i, FFMIN(count - i, VIF_MAX_LIMITS));
}

static void vif_score(const QualitySetup *setup, const QualityFeature *feature, const int64_t *sums,
                      QualityScore *scores)
{
    double numerators = 0, denominators = 0;

    for (int scale = 0; scale < VIF_SCALES; scale++, sums += VIF_NB_SUMS) {
        const int pixels       = (setup->width[0] >> scale) * (setup->height[0] >> scale);
        const double flat      = (double)(pixels - sums[VIF_SUM_DETAILED]);
        const double flat_loss = (double)sums[VIF_SUM_FLAT_VARIANCE] / 16384 / 65025;
        /* libvmaf rounds these two, and their quotient, to float. */
        const float numerator =
            (float)((double)sums[VIF_SUM_NUMERATOR] / VIF_LOG_ONE + (flat - flat_loss));
        const float denominator = (float)((double)sums[VIF_SUM_DENOMINATOR] / VIF_LOG_ONE + pixels);

        scores[1 + scale]  = (QualityScore){ .value = numerator / denominator };
        numerators        += numerator;
        denominators      += denominator;
    }
    scores[0] = (QualityScore){ .value = numerators / denominators };
}

const QualityFeatureType ff_quality_vif = {
    .name         = "vif",
    .libvmaf_name = "vif",
    .parameters   = { [VIF_GAIN_LIMIT] = { "vif_enhn_gain_limit", "egl", QUALITY_REAL, 100, 1,
                                           100 } },
    .outputs      = { QUALITY_KEYS_vif(QUALITY_OUTPUT) },
    .min_size     = vif_min_size,
    .plan         = vif_plan,
    .score        = vif_score,
};
