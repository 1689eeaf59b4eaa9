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
 * The detail loss metric and the additive impairment measure (Li, Zhang, Ma and Ngan, 2011),
 * with the roundings of libvmaf's integer version, which calls them ADM.
 */

#include <math.h>
#include <string.h>

#include "libavutil/log.h"
#include "libavutil/mathematics.h"

#include "adm.h"
#include "plan.h"

#define CSF_WATSON 0
#define CSF_BLEND  2

/** The default viewing distance in pixels, and the least for which the weights stay in range. */
#define NEAREST_VIEW 3240

#define MAX_INSTANCES (ADM_MAX_MEASURES / 2)
/** The threads that share the rows of one result. */
#define TOTAL_SLICES 128

/** The blend of Barten's and Watson's contrast sensitivity is known only by these values. */
static const struct {
    double distance, display_height;
    float sensitivity[2][ADM_SCALES]; ///< of the other bands, then of the diagonal one
} blends[] = {
    { 3,
      1080,
      { { 0.01183f, 0.025026f, 0.04295f, 0.058621f },
        { 0.004302f, 0.011778f, 0.023918f, 0.035901f } } },
    { 5,
      1080,
      { { 0.004212f, 0.014809f, 0.029642f, 0.047464f },
        { 0.000984f, 0.005852f, 0.0146f, 0.027574f } } },
    { 1.5,
      2160,
      { { 0.01183f, 0.025026f, 0.04295f, 0.058621f },
        { 0.004302f, 0.011778f, 0.023918f, 0.035901f } } },
    { 3,
      2160,
      { { 0.00226f, 0.01183f, 0.025026f, 0.04295f },
        { 0.000479f, 0.004302f, 0.011778f, 0.023918f } } },
};

/** One dimension of the bands of a scale. */
typedef struct Extent {
    int size;
    int margin, scored;
    int first, covered; ///< by the pass, which may begin at -1 and end at size
} Extent;

static int find_blend(const double *parameters)
{
    for (int i = 0; i < (int)FF_ARRAY_ELEMS(blends); i++)
        if (blends[i].distance == parameters[ADM_VIEW_DISTANCE] &&
            blends[i].display_height == parameters[ADM_DISPLAY_HEIGHT])
            return i;
    return -1;
}

static double view_in_pixels(const double *parameters)
{
    return parameters[ADM_VIEW_DISTANCE] * parameters[ADM_DISPLAY_HEIGHT];
}

/** The inverse of the largest invisible quantisation step (Watson et al., 1997). */
static float watson_sensitivity(const double *parameters, int scale, int diagonal)
{
    static const float amplitudes[2][ADM_SCALES] = {
        { 0.67234f, 0.41317f, 0.22727f, 0.11792f },
        { 0.72709f, 0.49428f, 0.28688f, 0.15214f },
    };
    const float pixels_per_degree = (float)(view_in_pixels(parameters) * M_PI / 180);
    const double most_visible     = (2 << scale) * (double)0.401f * (diagonal ? 0.534f : 1);
    const float decades           = (float)log10(most_visible / pixels_per_degree);
    const float exponent          = 0.466f * decades * decades;

    return 1 / (float)(2.0 * 0.495f * pow(10, exponent) / amplitudes[diagonal][scale]);
}

static float sensitivity(const double *parameters, int scale, int diagonal)
{
    return parameters[ADM_CSF_MODE] == CSF_BLEND
               ? blends[find_blend(parameters)].sensitivity[diagonal][scale]
               : watson_sensitivity(parameters, scale, diagonal);
}

static int weight(const double *parameters, int scale, int diagonal)
{
    /* libvmaf has constants for this case, slightly above what the formula gives. */
    if (!scale && parameters[ADM_CSF_MODE] == CSF_WATSON &&
        view_in_pixels(parameters) < NEAREST_VIEW + 1e-8)
        return diagonal ? 49417 : 36453;
    return (int)ldexp(sensitivity(parameters, scale, diagonal), scale ? 32 : diagonal ? 23 : 21);
}

av_cold AdmMeasure ff_quality_adm_measure(const QualityFeature *feature, int scale)
{
    const double limit   = feature->parameters[ADM_GAIN_LIMIT];
    const uint64_t fixed = (uint64_t)ceil(ldexp(limit, 32));

    return (AdmMeasure){
        .gain_whole      = (int)((fixed + (1u << 31)) >> 32),
        .gain_fraction   = (int32_t)fixed,
        .max_restored    = (int)((INT_MAX - 1) / limit),
        .weight          = weight(feature->parameters, scale, 0),
        .diagonal_weight = weight(feature->parameters, scale, 1),
    };
}

static av_cold int adm_check(void *log_ctx, const QualityFeature *feature)
{
    const double *parameters = feature->parameters;

    if (parameters[ADM_CSF_MODE] != CSF_WATSON && parameters[ADM_CSF_MODE] != CSF_BLEND) {
        av_log(log_ctx, AV_LOG_ERROR, "adm_csf_mode must be 0 or 2.\n");
        return AVERROR(EINVAL);
    }
    if (view_in_pixels(parameters) < NEAREST_VIEW) {
        av_log(log_ctx, AV_LOG_ERROR,
               "adm_norm_view_dist times adm_ref_display_height is %g, and must be at least %d.\n",
               view_in_pixels(parameters), NEAREST_VIEW);
        return AVERROR(EINVAL);
    }
    if (parameters[ADM_CSF_MODE] == CSF_BLEND && find_blend(parameters) < 0) {
        av_log(log_ctx, AV_LOG_ERROR,
               "With adm_csf_mode=2, adm_norm_view_dist and adm_ref_display_height must be 3 and "
               "1080, 5 and 1080, 1.5 and 2160, or 3 and 2160.\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

static void adm_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                         int *height)
{
    *width = *height = (2 << ADM_SCALES) + 1;
}

/** About a tenth on each side is not scored, so much of it need not be transformed. */
static Extent extent(int picture_size, int scale)
{
    const int size   = AV_CEIL_RSHIFT(picture_size, scale + 1);
    const int margin = FFMAX((size - 5) / 10, 0);
    int first = margin - 1, end = size - margin + 1;

    if (scale < ADM_SCALES - 1) {
        const Extent next = extent(picture_size, scale + 1);

        first = FFMIN(first, FFMAX(2 * next.first - 1, 0));
        end   = FFMAX(end, FFMIN(2 * (next.first + next.covered) + 1, size));
    }
    return (Extent){ size, margin, size - 2 * margin, first, end - first };
}

/** The bits that are rounded off the sum of each row. */
static int row_shift(enum AdmDetail detail, int scale, Extent x, Extent y)
{
    if (detail != ADM_REFERENCE)
        return av_ceil_log2(y.size);
    return scale ? av_ceil_log2(y.scored) : FFMAX(av_ceil_log2(x.scored * y.scored) - 20, 0);
}

/** Returns the index of a measure in the list, to which it is added if it is new. */
static av_cold int find_measure(AdmMeasure *measures, int *count, AdmMeasure measure)
{
    for (int i = 0; i < *count; i++)
        if (!memcmp(&measures[i], &measure, sizeof(measure)))
            return i;
    measures[*count] = measure;
    return (*count)++;
}

/**
 * Lists the measures of a scale, and fills in the table of the last pass for it.
 *
 * @return the number of row sums
 */
static av_cold int list_measures(AdmMeasure *measures, AdmArgs *args,
                                 uint32_t (*totals)[ADM_NB_RESULTS][ADM_TOTAL_WORDS],
                                 const QualityFeature *const *features, int count, Extent x,
                                 Extent y, int first_sum)
{
    for (int i = 0; i < count; i++) {
        const int nb_details = ff_quality_adm_needs_added(features[i]) ? ADM_NB_DETAILS : ADM_ADDED;
        AdmMeasure measure   = ff_quality_adm_measure(features[i], args->scale);

        /* At scale 0 the restored part never exceeds the distorted picture's coefficient. */
        args->enhances |= args->scale || features[i]->parameters[ADM_GAIN_LIMIT] > 1;
        for (int detail = 0; detail < nb_details; detail++) {
            int kind = 0;

            measure.scores_added = detail == ADM_ADDED;
            if (detail != ADM_REFERENCE)
                kind = 1 + find_measure(measures, &args->nb_measures, measure);
            for (int band = 0; band < ADM_BANDS; band++) {
                uint32_t *total = totals[i][ADM_RESULT(detail, args->scale) + band];

                total[0] = first_sum + (kind * ADM_BANDS + band) * y.scored;
                total[1] = y.scored;
                total[2] = row_shift(detail, args->scale, x, y);
            }
        }
    }
    return (1 + args->nb_measures) * ADM_BANDS * y.scored;
}

/** The instances share the transform, the reference's sums and any equal measures. */
static av_cold void plan_together(QualityPlan *plan, const QualityFeature *const *features,
                                  int count)
{
    const QualitySetup *setup                    = &plan->setup;
    const int depth                              = ff_quality_feature_depth(setup, features[0]);
    const enum QualityKernel kernels[ADM_SCALES] = {
        depth > 8 ? QUALITY_KERNEL_adm_u16 : QUALITY_KERNEL_adm_u8,
        QUALITY_KERNEL_adm_scale1,
        QUALITY_KERNEL_adm_coarse,
        QUALITY_KERNEL_adm_coarse,
    };
    uint32_t totals[MAX_INSTANCES][ADM_NB_RESULTS][ADM_TOTAL_WORDS] = { 0 };
    /* It grows to span the row sums of all scales, which are reserved one after another. */
    QualityBuffer rows = ff_quality_plan_buffer(plan, QUALITY_ZEROED, 0);
    AdmArgs args       = {
        .depth         = depth,
        .input_width   = setup->width[0],
        .input_height  = setup->height[0],
        .source_width  = setup->width[0],
        .source_height = setup->height[0],
    };
    QualityPass pass = {
        .group_width  = ADM_GROUP_WIDTH,
        .group_height = ADM_GROUP_HEIGHT,
        QUALITY_IMAGES_AT(plan, 0, depth),
        QUALITY_ARGS(args),
    };

    for (; args.scale < ADM_SCALES; args.scale++) {
        const Extent x = extent(setup->width[0], args.scale),
                     y = extent(setup->height[0], args.scale);
        AdmMeasure measures[ADM_MAX_MEASURES];
        int nb_sums;

        args.left              = x.first;
        args.top               = y.first;
        args.margin_x          = x.margin;
        args.margin_y          = y.margin;
        args.width_bits        = av_ceil_log2(x.size);
        args.scored_width_bits = av_ceil_log2(x.scored);
        args.nb_measures       = 0;
        nb_sums                = list_measures(measures, &args, totals, features, count, x, y,
                                               (int)(rows.size / sizeof(int64_t)));

        pass.kernel  = kernels[args.scale];
        pass.width   = x.covered;
        pass.height  = y.covered;
        pass.table   = ff_quality_plan_table(plan, measures, args.nb_measures * sizeof(*measures));
        pass.sums    = ff_quality_plan_buffer(plan, QUALITY_ZEROED, nb_sums * sizeof(int64_t));
        rows.size   += FFALIGN(pass.sums.size, QUALITY_BUFFER_ALIGNMENT);
        if (args.scale < ADM_SCALES - 1)
            pass.targets[0] =
                ff_quality_plan_planes(plan, ADM_PITCH(x.covered), y.covered,
                                       args.scale ? sizeof(int32_t) : sizeof(int16_t));
        ff_quality_plan_pass(plan, &pass);
        ff_quality_pass_follow(&pass, 0, 0);

        args.input_width   = x.size;
        args.input_height  = y.size;
        args.source_left   = x.first;
        args.source_top    = y.first;
        args.source_width  = x.covered;
        args.source_height = y.covered;
    }

    ff_quality_plan_pass(plan,
                         &(QualityPass){
                             .kernel   = QUALITY_KERNEL_adm_total_rows,
                             .width    = TOTAL_SLICES,
                             .height   = count * ADM_NB_RESULTS,
                             .grouping = QUALITY_ITEMS,
                             .sources  = { rows },
                             .table = ff_quality_plan_table(plan, totals, count * sizeof(*totals)),
                             .sums = ff_quality_plan_results(plan, features, count, ADM_NB_RESULTS),
                         });
}

static av_cold void adm_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    for (int depth = plan->setup.depth; depth <= 16; depth++) {
        const QualityFeature *alike[MAX_INSTANCES];
        int nb_alike = 0;

        for (int i = 0; i < count; i++) {
            if (ff_quality_feature_depth(&plan->setup, features[i]) == depth)
                alike[nb_alike++] = features[i];
            if (nb_alike == MAX_INSTANCES || (nb_alike && i == count - 1)) {
                plan_together(plan, alike, nb_alike);
                nb_alike = 0;
            }
        }
    }
}

/** libvmaf's exponent is a third rounded to float, so this is not cbrt(). */
static float cube_root(double v)
{
    return (float)pow((double)(float)v, (double)(1.0f / 3));
}

/** The sum over the bands of one scale of the 3-norms of a detail, in libvmaf's floats. */
static float pool_bands(const QualitySetup *setup, const double *parameters, const int64_t *results,
                        enum AdmDetail detail, int scale)
{
    static const int reference_bits[ADM_SCALES]  = { 18, 32, 27, 23 };
    static const int visible_bits[ADM_SCALES][2] = {
        { 52, 57 }, { 45, 45 }, { 39, 39 }, { 36, 36 }
    };
    const Extent x = extent(setup->width[0], scale), y = extent(setup->height[0], scale);
    const float noise =
        detail == ADM_ADDED ? 0 : cube_root(x.scored * y.scored * parameters[ADM_NOISE_WEIGHT]);
    float pooled = 0;

    for (int band = 0; band < ADM_BANDS; band++) {
        const int diagonal = band == ADM_DIAGONAL;
        double sum         = ldexp((double)(uint64_t)results[ADM_RESULT(detail, scale) + band],
                                   row_shift(detail, scale, x, y));

        if (detail == ADM_REFERENCE)
            sum = ldexp(sum, adm_reference_shift(scale, av_ceil_log2(x.scored)) -
                                 reference_bits[scale]) *
                  pow(sensitivity(parameters, scale, diagonal), 3);
        else
            sum = ldexp(sum, adm_visible_shift(scale, band, av_ceil_log2(x.size)) -
                                 visible_bits[scale][diagonal]);
        pooled += cube_root(sum) + noise;
    }
    return pooled;
}

/** A reference can lack all detail only with adm_noise_weight=0. Nothing is lost then. */
static double share(double part, double reference, double of_nothing)
{
    return reference > 0 ? part / reference : of_nothing;
}

static void adm_score(const QualitySetup *setup, const QualityFeature *feature,
                      const int64_t *results, QualityScore *scores)
{
    const double *parameters   = feature->parameters;
    const double dlm_weight    = parameters[ADM_DLM_WEIGHT];
    double all[ADM_NB_DETAILS] = { 0 }, adm2, aim;

    for (int scale = 0; scale < ADM_SCALES; scale++) {
        double pooled[ADM_NB_DETAILS];

        for (int detail = 0; detail < ADM_NB_DETAILS; detail++) {
            pooled[detail]  = pool_bands(setup, parameters, results, detail, scale);
            all[detail]    += pooled[detail];
        }
        scores[ADM_OUTPUT_SCALE0 + scale].value =
            share(pooled[ADM_RESTORED], pooled[ADM_REFERENCE], 1);
    }
    adm2 = share(all[ADM_RESTORED], all[ADM_REFERENCE], 1);
    aim  = share(all[ADM_ADDED], all[ADM_REFERENCE], 0);

    scores[ADM_OUTPUT_ADM2].value = adm2;
    scores[ADM_OUTPUT_AIM].value  = aim;
    scores[ADM_OUTPUT_ADM3].value =
        FFMAX(adm2 * dlm_weight + (1 - aim) * (1 - dlm_weight), parameters[ADM_MIN_VALUE]);
}

const QualityFeatureType ff_quality_adm = {
    .name = "adm",
    .libvmaf_name = "adm",
    .parameters = {
        [ADM_CSF_MODE] = { "adm_csf_mode", "csf", QUALITY_INTEGER, CSF_WATSON, 0, CSF_BLEND },
        [ADM_DLM_WEIGHT] = { "adm_dlm_weight", "dlmw", QUALITY_REAL, 0.5, 0, 1 },
        [ADM_GAIN_LIMIT] = { "adm_enhn_gain_limit", "egl", QUALITY_REAL, 100, 1, 100 },
        [ADM_MIN_VALUE] = { "adm_min_val", "min", QUALITY_REAL, 0, 0, 1 },
        [ADM_NOISE_WEIGHT] = { "adm_noise_weight", "nw", QUALITY_REAL, 0.03125, 0, 1500 },
        [ADM_VIEW_DISTANCE] = { "adm_norm_view_dist", "nvd", QUALITY_REAL, 3, 0.75, 24 },
        [ADM_DISPLAY_HEIGHT] = { "adm_ref_display_height", "rdh", QUALITY_INTEGER, 1080, 1, 4320 },
    },
    .outputs = { QUALITY_KEYS_adm(QUALITY_OUTPUT) },
    .check = adm_check,
    .min_size = adm_min_size,
    .plan = adm_plan,
    .score = adm_score,
};
