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
 * PSNR-HVS with contrast masking (Ponomarenko et al., 2007), in the form that
 * Daala and libvmaf use: overlapping blocks and an integer DCT.
 */

#include "libavutil/common.h"

#include "decibels.h"
#include "plan.h"
#include "psnr_hvs.h"

#define MASKING_FACTOR 0.3885746225901003

/** Contrast sensitivity: the upper triangle of each plane's symmetric table, row by row. */
// clang-format off
static const float sensitivities[QUALITY_MAX_PLANES][36] = {
    { /* Y */
      1.6193873005f, 2.2901594831f, 2.08509755623f, 1.48366094411f, 1.00227514334f,
      0.678296995242f, 0.466224900598f, 0.3265091542f,
      1.94321815382f, 2.04793073064f, 1.68731108984f, 1.2305666963f, 0.868920337363f,
      0.61280991668f, 0.436405793551f,
      1.34329019223f, 1.09205635862f, 0.875748795257f, 0.670882927016f, 0.501731932449f,
      0.372504254596f,
      0.772819797575f, 0.605636379554f, 0.48309405692f, 0.380429446972f, 0.295774038565f,
      0.448996256676f, 0.352889268808f, 0.283006984131f, 0.226951348204f,
      0.27032073436f, 0.215017739696f, 0.17408067321f,
      0.168869545842f, 0.136153931001f,
      0.109083846276f,
    },
    { /* Cb */
      1.91113096927f, 2.46074210438f, 1.18284184739f, 1.14982565193f, 1.05017074788f,
      0.898018824055f, 0.74725392039f, 0.615105596242f,
      1.58529308355f, 1.21363250036f, 1.38190029285f, 1.33100189972f, 1.17428548929f,
      0.996404342439f, 0.830890433625f,
      0.978712413627f, 1.02624506078f, 1.03145147362f, 0.960060382087f, 0.849823426169f,
      0.731221236837f,
      0.861317501629f, 0.801821139099f, 0.751437590932f, 0.685398513368f, 0.608694761374f,
      0.676555426187f, 0.605503172737f, 0.55002013668f, 0.495804539034f,
      0.514674450957f, 0.454353482512f, 0.407050308965f,
      0.389234902883f, 0.342353999733f,
      0.295530605237f,
    },
    { /* Cr */
      2.03871978502f, 2.62502345193f, 1.26180942886f, 1.11019789803f, 1.01397751469f,
      0.867069376285f, 0.721500455585f, 0.593906509971f,
      1.69112867013f, 1.17180569821f, 1.3342742857f, 1.28513006198f, 1.13381474809f,
      0.962064122248f, 0.802254508198f,
      0.944981930573f, 0.990876405848f, 0.995903384143f, 0.926972725286f, 0.820534991409f,
      0.706020324706f,
      0.831632933426f, 0.77418706195f, 0.725539939514f, 0.661776842059f, 0.587716619023f,
      0.653238524286f, 0.584635025748f, 0.531064164893f, 0.478717061273f,
      0.496936637883f, 0.438694579826f, 0.393021669543f,
      0.375820256136f, 0.330555063063f,
      0.285345396658f,
    },
};
// clang-format on

av_cold void ff_quality_psnr_hvs_weights(float weights[PSNR_HVS_NB_WEIGHTS], int plane)
{
    for (int i = 0; i < 64; i++) {
        const int row           = FFMIN(i / 8, i % 8);
        const int column        = FFMAX(i / 8, i % 8);
        const float sensitivity = sensitivities[plane][row * (15 - row) / 2 + column];
        const double root       = MASKING_FACTOR * sensitivity;
        const float masking     = (float)(root * root);

        weights[PSNR_HVS_SENSITIVITY + i] = sensitivity;
        weights[PSNR_HVS_MASKING + i]     = i ? masking : 0;
        weights[PSNR_HVS_THRESHOLD + i]   = i ? 1 / masking : 0;
    }
}

static int count_blocks(const QualitySetup *setup, int plane)
{
    return PSNR_HVS_BLOCKS(setup->width[plane]) * PSNR_HVS_BLOCKS(setup->height[plane]);
}

static void psnr_hvs_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                              int *height)
{
    ff_quality_size_for_planes(setup, 8, width, height);
}

/* Without parameters there is only one instance. */
static av_cold void psnr_hvs_plan(QualityPlan *plan, const QualityFeature *const *features,
                                  int count)
{
    const QualitySetup *setup       = &plan->setup;
    const enum QualityKernel kernel = setup->depth > PSNR_HVS_NARROW_DEPTH
                                          ? QUALITY_KERNEL_psnr_hvs_wide
                                      : setup->depth > 8 ? QUALITY_KERNEL_psnr_hvs_u16
                                                         : QUALITY_KERNEL_psnr_hvs_u8;
    const QualityBuffer results =
        ff_quality_plan_results(plan, features, 1, QUALITY_MAX_PLANES * PSNR_HVS_NB_SUMS);

    for (int plane = 0; plane < setup->nb_planes; plane++) {
        float weights[PSNR_HVS_NB_WEIGHTS];
        QualityPass pass = {
            .kernel   = kernel,
            .width    = PSNR_HVS_BLOCKS(setup->width[plane]),
            .height   = PSNR_HVS_BLOCKS(setup->height[plane]),
            .grouping = QUALITY_ITEMS,
            QUALITY_BOTH_IMAGES(plan, plane),
            .sums = ff_quality_sums(results, plane * PSNR_HVS_NB_SUMS, PSNR_HVS_NB_SUMS),
        };

        ff_quality_psnr_hvs_weights(weights, plane);
        pass.table = ff_quality_plan_table(plan, weights, sizeof(weights));
        ff_quality_plan_pass(plan, &pass);
    }
}

static void psnr_hvs_score(const QualitySetup *setup, const QualityFeature *feature,
                           const int64_t *sums, QualityScore *scores)
{
    double errors[QUALITY_MAX_PLANES] = { 0 };

    for (int plane = 0; plane < setup->nb_planes; plane++, sums += PSNR_HVS_NB_SUMS) {
        const double total = (double)sums[PSNR_HVS_SUM_HIGH] * PSNR_HVS_HIGH_UNIT +
                             (double)sums[PSNR_HVS_SUM_LOW] / PSNR_HVS_LOW_ONE;

        errors[plane] = total / (64.0 * count_blocks(setup, plane)) / ff_quality_peak_power(setup);
        scores[1 + plane] = ff_quality_decibels(setup, errors[plane]);
    }
    scores[0] = setup->nb_planes > 1
                    ? ff_quality_decibels(setup, 0.8 * errors[0] + 0.1 * (errors[1] + errors[2]))
                    : scores[1];
}

const QualityFeatureType ff_quality_psnr_hvs = {
    .name         = "psnr_hvs",
    .libvmaf_name = "psnr_hvs",
    .outputs      = { QUALITY_KEYS_psnr_hvs(QUALITY_OUTPUT) },
    .min_size     = psnr_hvs_min_size,
    .plan         = psnr_hvs_plan,
    .score        = psnr_hvs_score,
};
