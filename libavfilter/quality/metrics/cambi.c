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
 * CAMBI, the contrast-aware multiscale banding index (Tandon et al., 2021), as libvmaf computes
 * it. It looks at the luma of one picture: 0 is no banding, and about 5 is slightly annoying.
 */

#include <math.h>
#include <stdio.h>

#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "cambi.h"
#include "plan.h"

/** One side of the pictures must be this long. */
#define MIN_SIDE 216

/* The limited range of 10-bit levels, which CAMBI assumes whatever the tags say. */
#define BLACK 64
#define WHITE 940

/** A step is visible if it changes the luminance by more than this share. */
#define VISIBLE_CHANGE 0.019

enum {
    EOTF_BT1886,
    EOTF_PQ
};
enum {
    OUTPUT_CAMBI,
    OUTPUT_SOURCE,
    OUTPUT_FULL_REFERENCE
};

#define SOURCE_OUTPUTS (1u << OUTPUT_SOURCE | 1u << OUTPUT_FULL_REFERENCE)

static const char *const eotfs[] = { "bt1886", "pq", NULL };

/** In cd/m². */
static double luminance(int level, int eotf)
{
    const double t = (double)(av_clip(level, BLACK, WHITE) - BLACK) / (WHITE - BLACK);
    double power;

    if (eotf == EOTF_BT1886)
        return pow(t * pow(300, 1 / 2.4) + (1 - t) * pow(0.01, 1 / 2.4), 2.4);
    power = pow(t, 32.0 / 2523);
    return 10000 *
           pow(FFMAX(power - 107.0 / 128, 0) / (2413.0 / 128 - 299.0 / 16 * power), 8192.0 / 1305);
}

static av_cold int brightest_visible(int step, int eotf)
{
    for (int level = BLACK; level <= WHITE - step; level++)
        if (luminance(level + step, eotf) - luminance(level, eotf) <=
            VISIBLE_CHANGE * luminance(level, eotf))
            return level - 1;
    return CAMBI_MAX_LEVEL - 1;
}

static av_cold int darkest_visible(double threshold, int eotf)
{
    int level = BLACK;

    while (level < CAMBI_MAX_LEVEL - 1 && luminance(level, eotf) < threshold)
        level++;
    /* libvmaf compares the level plus the step plus CAMBI_STEPS with that one. */
    return (level == BLACK ? 0 : level) + 1 - 2 * CAMBI_STEPS;
}

/** The least area at which a value of cambi_high_res_speedup halves; 0 if there is none. */
static int halving_area(double speedup)
{
    const int height = (int)speedup;

    return height == 1080 || height == 1440 || height == 2160 ? height * 16 / 9 * height : 0;
}

static void working_size(const QualitySetup *setup, const QualityFeature *feature,
                         enum QualityInput input, int *width, int *height)
{
    const int is_encode = input == QUALITY_DISTORTED;

    *width  = (int)feature->parameters[is_encode ? CAMBI_ENC_WIDTH : CAMBI_SRC_WIDTH];
    *height = (int)feature->parameters[is_encode ? CAMBI_ENC_HEIGHT : CAMBI_SRC_HEIGHT];
    if (!*width || !*height) {
        *width  = setup->inputs[input].planes[0].width;
        *height = setup->inputs[input].planes[0].height;
    }
    if (*width > setup->width[0] || *height > setup->height[0]) {
        *width  = setup->width[0];
        *height = setup->height[0];
    }
}

CambiPicture ff_quality_cambi_picture(const QualitySetup *setup, const QualityFeature *feature,
                                      enum QualityInput input)
{
    const int area  = halving_area(feature->parameters[CAMBI_HIGH_RES_SPEEDUP]);
    const int depth = (int)feature->parameters[CAMBI_ENC_BITDEPTH];
    CambiPicture picture;

    /* The encode decides these two for the source as well. */
    working_size(setup, feature, QUALITY_DISTORTED, &picture.width, &picture.height);
    picture.halve    = area && picture.width * picture.height >= area;
    picture.undither = (depth ? depth : setup->inputs[QUALITY_DISTORTED].depth) < 10;

    working_size(setup, feature, input, &picture.width, &picture.height);
    picture.window =
        AV_CEIL_RSHIFT(65 * (picture.width + picture.height) / 6000, picture.halve) | 1;
    if (feature->parameters[CAMBI_FORCED_WINDOW]) {
        picture.window = (int)feature->parameters[CAMBI_FORCED_WINDOW];
        picture.halve  = (int)feature->parameters[CAMBI_FORCED_HALVING];
    }
    return picture;
}

av_cold void ff_quality_cambi_imitate(QualityFeature *feature, const QualitySetup *setup, int width,
                                      int height)
{
    const CambiPicture picture = ff_quality_cambi_picture(setup, feature, QUALITY_DISTORTED);

    feature->parameters[CAMBI_ENC_WIDTH] =
        width - (picture.width < setup->width[0] ? width / 4 : 0);
    feature->parameters[CAMBI_ENC_HEIGHT] =
        height - (picture.height < setup->height[0] ? height / 4 : 0);
    feature->parameters[CAMBI_FORCED_WINDOW]  = picture.window;
    feature->parameters[CAMBI_FORCED_HALVING] = picture.halve;
}

static CambiScale first_scale(const CambiPicture *picture)
{
    return cambi_first_scale(AV_CEIL_RSHIFT(picture->width, picture->halve),
                             AV_CEIL_RSHIFT(picture->height, picture->halve));
}

static int nb_scored_inputs(const QualityFeature *feature)
{
    return feature->wanted & SOURCE_OUTPUTS ? QUALITY_NB_INPUTS : 1;
}

static av_cold int cambi_check(void *log_ctx, const QualityFeature *feature)
{
    const double speedup = feature->parameters[CAMBI_HIGH_RES_SPEEDUP];

    if (!speedup || halving_area(speedup))
        return 0;
    av_log(log_ctx, AV_LOG_ERROR, "cambi_high_res_speedup must be 0, 1080, 1440 or 2160, not %g.\n",
           speedup);
    return AVERROR(EINVAL);
}

static av_cold int refuse_large_picture(void *log_ctx, const CambiPicture *picture,
                                        enum QualityInput input)
{
    const char *side  = input == QUALITY_DISTORTED ? "enc" : "src";
    const int divisor = (picture->width + picture->height) / 6000 + 1;
    char options[64]  = "cambi_high_res_speedup=1080";

    if (input == QUALITY_REFERENCE || picture->halve ||
        picture->window > 2 * CAMBI_MAX_WINDOW - 1 ||
        picture->width * picture->height < halving_area(1080))
        snprintf(options, sizeof(options), "%s_width=%d\\:%s_height=%d", side,
                 FFMAX(picture->width / divisor, 1), side, FFMAX(picture->height / divisor, 1));
    av_log(log_ctx, AV_LOG_ERROR,
           "%dx%d is too large for cambi. Let it look at fewer pixels: add "
           "feature='name=cambi\\:%s'. In a model, put cambi. before each option.\n",
           picture->width, picture->height, options);
    return AVERROR(EINVAL);
}

static av_cold int cambi_check_size(void *log_ctx, const QualitySetup *setup,
                                    const QualityFeature *feature)
{
    if (FFMAX(setup->width[0], setup->height[0]) < MIN_SIDE) {
        av_log(log_ctx, AV_LOG_ERROR,
               "cambi needs pictures with a side of at least %d, but the reference is %dx%d. "
               "Choose other metrics with metrics=, or a model without it.\n",
               MIN_SIDE, setup->width[0], setup->height[0]);
        return AVERROR(EINVAL);
    }
    for (int input = 0; input < nb_scored_inputs(feature); input++) {
        const CambiPicture picture = ff_quality_cambi_picture(setup, feature, input);

        if (picture.window > CAMBI_MAX_WINDOW)
            return refuse_large_picture(log_ctx, &picture, input);
    }
    return 0;
}

/** The drift of this running sum of floats is part of the definition. */
static av_cold void pick_positions(uint32_t *positions, int count, int size)
{
    const float ratio = (float)size / (float)count;
    float position    = ratio / 2 - 0.5f;

    for (int i = 0; i < count; i++) {
        positions[i]  = FFMIN((int)(position + 0.5), size - 1);
        position     += ratio;
    }
}

static av_cold QualityBuffer plan_picks(QualityPlan *plan, const CambiPicture *picture)
{
    const size_t size   = (picture->width + picture->height) * sizeof(uint32_t);
    uint32_t *positions = av_malloc(size);
    QualityBuffer table;

    if (!positions) {
        plan->error = AVERROR(ENOMEM);
        return (QualityBuffer){ 0 };
    }
    pick_positions(positions, picture->width, plan->setup.width[0]);
    pick_positions(positions + picture->width, picture->height, plan->setup.height[0]);
    table = ff_quality_plan_table(plan, positions, size);
    av_free(positions);
    return table;
}

/** Any depth serves, so an input that needs no scaling needs no copy. */
static av_cold const QualityImage *plan_luma(QualityPlan *plan, enum QualityInput input)
{
    const QualitySetup *setup = &plan->setup;

    return ff_quality_plan_image(plan, input, 0,
                                 ff_quality_is_scaled(setup, input)
                                     ? FFMAX(setup->depth, CAMBI_SCALED_DEPTH)
                                     : setup->inputs[input].depth);
}

static av_cold void plan_mask(QualityPlan *plan, const CambiPicture *picture,
                              enum QualityInput input, QualityBuffer pixels)
{
    const QualityImage *image = plan_luma(plan, input);
    const int blocks          = FFMAX((picture->width / 64) * (picture->height / 64), 1);
    const CambiMaskArgs args  = {
        .depth     = image->depth,
        .picks     = picture->width != image->width || picture->height != image->height,
        .undither  = picture->undither,
        .halve     = picture->halve,
        .threshold = (15 + 3 * av_ceil_log2(blocks)) / 2,
    };
    const QualityPass pass = {
        .kernel = image->depth > 8 ? QUALITY_KERNEL_cambi_mask_u16 : QUALITY_KERNEL_cambi_mask_u8,
        .width  = picture->width,
        .height = picture->height,
        .group_width  = CAMBI_MASK_COLUMNS,
        .group_height = CAMBI_MASK_ROWS,
        .images       = { image },
        .table        = args.picks ? plan_picks(plan, picture) : (QualityBuffer){ 0 },
        .targets      = { pixels },
        QUALITY_ARGS(args),
    };

    ff_quality_plan_pass(plan, &pass);
}

/** Returns the pixels of all scales; end follows the last scale. */
static av_cold QualityBuffer plan_pixels(QualityPlan *plan, const CambiPicture *picture,
                                         enum QualityInput input, CambiScale end)
{
    const CambiScale full = first_scale(picture), half = cambi_next_scale(full);
    /* The CPU reads whole vectors. */
    const QualityBuffer all = ff_quality_plan_buffer(
        plan, QUALITY_SCRATCH, (end.first + CAMBI_ALIGNMENT) * sizeof(uint16_t));
    const size_t split         = half.first * sizeof(uint16_t);
    const CambiScalesArgs args = { full.width, full.height };
    const QualityPass pass     = {
        .kernel       = QUALITY_KERNEL_cambi_scales_all,
        .width        = half.width,
        .height       = half.height,
        .group_width  = CAMBI_SCALES_TILE,
        .group_height = CAMBI_SCALES_TILE,
        .sources      = { { all.memory, all.offset, split } },
        .targets      = { { all.memory, all.offset + split, all.size - split } },
        QUALITY_ARGS(args),
    };

    plan_mask(plan, picture, input, pass.sources[0]);
    ff_quality_plan_pass(plan, &pass);
    return all;
}

/** Not all GPUs round a division correctly. */
static av_cold QualityBuffer plan_reciprocals(QualityPlan *plan, int window)
{
    float reciprocals[CAMBI_MAX_WINDOW * CAMBI_MAX_WINDOW + 1] = { 0 };

    for (int i = 1; i <= window * window; i++)
        reciprocals[i] = 1.0f / (float)i;
    return ff_quality_plan_table(plan, reciprocals, (window * window + 1) * sizeof(float));
}

static av_cold QualityBuffer plan_round_sums(QualityPlan *plan)
{
    return ff_quality_plan_buffer(plan, QUALITY_ZEROED, CAMBI_NB_SUMS * sizeof(int64_t));
}

/** Adds the rounds that follow the pass of the contrasts. */
static av_cold void plan_selection(QualityPlan *plan, const QualityPass *contrasts, CambiScale full,
                                   QualityBuffer results)
{
    CambiSelectArgs args = { full.width, full.height };
    QualityPass pass     = {
        .kernel       = QUALITY_KERNEL_cambi_select_next,
        .width        = 1,
        .height       = contrasts->height,
        .group_width  = 1,
        .group_height = CAMBI_SELECT_ROWS,
        .sources      = { contrasts->sums, contrasts->targets[0] },
        QUALITY_ARGS(args),
    };

    for (; args.digit < CAMBI_DIGITS - 1; args.digit++) {
        pass.sums = plan_round_sums(plan);
        ff_quality_plan_pass(plan, &pass);
        pass.sources[0] = pass.sums;
    }
    pass.kernel       = QUALITY_KERNEL_cambi_select_last;
    pass.height       = CAMBI_SCALES;
    pass.group_height = 1;
    pass.sums         = results;
    ff_quality_plan_pass(plan, &pass);
}

static av_cold void plan_picture(QualityPlan *plan, const QualityFeature *feature,
                                 enum QualityInput input, QualityBuffer results)
{
    const CambiPicture picture = ff_quality_cambi_picture(&plan->setup, feature, input);
    const int eotf = feature->parameters[CAMBI_EOTF] || feature->parameters[CAMBI_EOTF_ALIAS];
    const CambiScale full  = first_scale(&picture);
    CambiScale end         = full;
    CambiContrastArgs args = {
        .width   = full.width,
        .height  = full.height,
        .window  = picture.window,
        .darkest = darkest_visible(feature->parameters[CAMBI_VIS_LUM_THRESHOLD], eotf),
    };
    QualityPass pass = {
        .kernel       = QUALITY_KERNEL_cambi_contrast_all,
        .group_width  = QUALITY_GROUP + 1 - picture.window,
        .group_height = CAMBI_CONTRAST_ROWS,
        QUALITY_ARGS(args),
    };

    for (int step = 1; step <= CAMBI_STEPS; step++)
        args.brightest[step - 1] = brightest_visible(step, eotf);
    while (end.index < CAMBI_SCALES)
        end = cambi_next_scale(end);

    pass.width =
        FFALIGN((full.width + pass.group_width - 1) / pass.group_width, 1 << CAMBI_CONTRAST_SPLIT) *
        pass.group_width;
    pass.height     = end.top;
    pass.sources[0] = plan_pixels(plan, &picture, input, end);
    pass.table      = plan_reciprocals(plan, picture.window);
    pass.targets[0] = ff_quality_plan_buffer(plan, QUALITY_SCRATCH, end.first * sizeof(float));
    pass.sums       = plan_round_sums(plan);
    ff_quality_plan_pass(plan, &pass);
    plan_selection(plan, &pass, full, results);
}

static av_cold void cambi_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    for (int i = 0; i < count; i++) {
        const int nb_inputs = nb_scored_inputs(features[i]);
        const QualityBuffer results =
            ff_quality_plan_results(plan, &features[i], 1, (size_t)nb_inputs * CAMBI_SCALES);

        for (int input = 0; input < nb_inputs; input++)
            plan_picture(plan, features[i], input,
                         ff_quality_sums(results, (size_t)input * CAMBI_SCALES, CAMBI_SCALES));
    }
}

static double pool_scales(const CambiPicture *picture, const int64_t *totals)
{
    double sum = 0;

    for (CambiScale scale = first_scale(picture); scale.index < CAMBI_SCALES;
         scale            = cambi_next_scale(scale))
        sum += ldexp((double)totals[scale.index], -CAMBI_UNIT_BITS) / cambi_pooled(scale) *
               (16 >> scale.index);
    return sum / (picture->window * picture->window);
}

static void cambi_score(const QualitySetup *setup, const QualityFeature *feature,
                        const int64_t *results, QualityScore *scores)
{
    const double max                  = feature->parameters[CAMBI_MAX_VAL];
    double banding[QUALITY_NB_INPUTS] = { 0 };

    for (int input = 0; input < nb_scored_inputs(feature); input++, results += CAMBI_SCALES) {
        const CambiPicture picture = ff_quality_cambi_picture(setup, feature, input);

        banding[input] = pool_scales(&picture, results);
    }
    scores[OUTPUT_CAMBI].value  = FFMIN(banding[QUALITY_DISTORTED], max);
    scores[OUTPUT_SOURCE].value = FFMIN(banding[QUALITY_REFERENCE], max);
    scores[OUTPUT_FULL_REFERENCE].value =
        av_clipd(banding[QUALITY_DISTORTED] - banding[QUALITY_REFERENCE], 0, max);
}

#define SIDE(name, tag) { name, tag, QUALITY_INTEGER, 0, 0, QUALITY_MAX_SIZE }

const QualityFeatureType ff_quality_cambi = {
    .name         = "cambi",
    .libvmaf_name = "cambi",
    .parameters = {
        [CAMBI_EOTF]              = { "cambi_eotf", "ceot", QUALITY_CHOICE, .choices = eotfs },
        [CAMBI_HIGH_RES_SPEEDUP]  = { "cambi_high_res_speedup", "hrs", QUALITY_INTEGER, 0, 0, 2160 },
        [CAMBI_MAX_VAL]           = { "cambi_max_val", "cmxv", QUALITY_REAL, 1000, 0, 1000 },
        [CAMBI_VIS_LUM_THRESHOLD] = { "cambi_vis_lum_threshold", "vlt", QUALITY_REAL, 0, 0, 300 },
        [CAMBI_ENC_BITDEPTH]      = { "enc_bitdepth", "encbd", QUALITY_INTEGER, 0, 0, 16 },
        [CAMBI_ENC_HEIGHT]        = SIDE("enc_height", "ench"),
        [CAMBI_ENC_WIDTH]         = SIDE("enc_width", "encw"),
        [CAMBI_EOTF_ALIAS]        = { "eotf", "eotf", QUALITY_CHOICE, .choices = eotfs },
        [CAMBI_SRC_HEIGHT]        = SIDE("src_height", "srch"),
        [CAMBI_SRC_WIDTH]         = SIDE("src_width", "srcw"),
        [CAMBI_FULL_REF]          = { "full_ref", NULL, QUALITY_BOOLEAN, .outputs = SOURCE_OUTPUTS },
    },
    .outputs  = { QUALITY_KEYS_cambi(QUALITY_OUTPUT) },
    .untagged = SOURCE_OUTPUTS,
    .check    = cambi_check,
    .check_size = cambi_check_size,
    .plan     = cambi_plan,
    .score    = cambi_score,
};
