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
 * SpEED (Bampis et al., 2017) of the two chroma planes, as VMAF v1 uses it: how much the local
 * entropies of the reduced pictures differ. A back end reduces the planes, and the host does the rest.
 */

#include <math.h>

#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "plan.h"
#include "speed.h"
#include "speed_entropy.h"

#define NB_CHANNELS 2
/** To a model, a score of exactly 0 means that nothing could be measured. */
#define LEAST_SCORE 1e-9

static const char *const methods[] = { [SPEED_NEAREST]  = "nearest",
                                       [SPEED_BILINEAR] = "bilinear",
                                       NULL };

/** The sizes of a chroma plane after resizing, and as means. All are 0 for gray pictures. */
typedef struct Sizes {
    int resized_width, resized_height;
    int width, height;
} Sizes;

typedef struct Channel {
    int is_void; ///< one of its planes is singular
    int counted; ///< some block is above the noise floor
    double score;
} Channel;

static av_cold int speed_check(void *log_ctx, const QualityFeature *feature)
{
    const double *parameters = feature->parameters;

    if (parameters[SPEED_PRESCALE] != 1 && parameters[SPEED_PRESCALE_METHOD] != SPEED_BILINEAR) {
        av_log(log_ctx, AV_LOG_ERROR, "speed_prescale needs speed_prescale_method=bilinear.\n");
        return AVERROR(EINVAL);
    }
    if (parameters[SPEED_WEIGHT_MODE] != 0 && parameters[SPEED_WEIGHT_MODE] != 5) {
        av_log(log_ctx, AV_LOG_ERROR, "speed_weight_var_mode must be 0 or 5.\n");
        return AVERROR(EINVAL);
    }
    return 0;
}

static Sizes sizes_of(const QualitySetup *setup, const QualityFeature *feature)
{
    const int width  = (int)(feature->parameters[SPEED_PRESCALE] * setup->width[1] + 0.5);
    const int height = (int)(feature->parameters[SPEED_PRESCALE] * setup->height[1] + 0.5);

    return (Sizes){ width, height, width / SPEED_STEP, height / SPEED_STEP };
}

static av_cold float *fill_positions(float *table, int nb_means, int size, int resized_size)
{
    const float ratio = (float)size / (float)resized_size;

    for (int mean = 0; mean < nb_means; mean++)
        for (int tap = 0; tap < SPEED_TAPS; tap++)
            *table++ = (float)((speed_position(mean, tap) + 0.5) * ratio - 0.5);
    return table;
}

static av_cold QualityBuffer add_positions(QualityPlan *plan, Sizes sizes)
{
    const size_t size = (size_t)(sizes.width + sizes.height) * SPEED_TAPS * sizeof(float);
    float *columns    = av_malloc(size), *rows;
    QualityBuffer table;

    if (!columns) {
        plan->error = AVERROR(ENOMEM);
        return (QualityBuffer){ 0 };
    }
    rows = fill_positions(columns, sizes.width, plan->setup.width[1], sizes.resized_width);
    fill_positions(rows, sizes.height, plan->setup.height[1], sizes.resized_height);
    table = ff_quality_plan_table(plan, columns, size);
    av_free(columns);
    return table;
}

static av_cold void plan_instance(QualityPlan *plan, const QualityFeature *feature, Sizes sizes)
{
    const int depth    = ff_quality_feature_depth(&plan->setup, feature);
    const int nb_means = sizes.width * sizes.height;
    SpeedArgs args     = {
        .sample_scale = ldexpf(1, 8 - depth),
        .resized      = feature->parameters[SPEED_PRESCALE] != 1,
    };
    QualityPass pass = {
        .kernel       = depth > 8 ? QUALITY_KERNEL_speed_u16 : QUALITY_KERNEL_speed_u8,
        .width        = sizes.width,
        .height       = sizes.height,
        .group_width  = SPEED_GROUP_WIDTH,
        .group_height = 1,
        /* A result has room for two floats, as many as there are inputs. */
        .targets = { ff_quality_plan_results(plan, &feature, 1, NB_CHANNELS * nb_means) },
        QUALITY_ARGS(args),
    };

    if (nb_means && args.resized)
        pass.table = add_positions(plan, sizes);
    for (int channel = 0; nb_means && channel < NB_CHANNELS; channel++) {
        for (int input = 0; input < QUALITY_NB_INPUTS; input++)
            pass.images[input] = ff_quality_plan_image(plan, input, 1 + channel, depth);
        args.first_word = channel * QUALITY_NB_INPUTS * nb_means;
        ff_quality_plan_pass(plan, &pass);
    }
}

static av_cold void speed_plan(QualityPlan *plan, const QualityFeature *const *features, int count)
{
    int measurable = 1;

    for (int i = 0; i < count; i++) {
        const Sizes sizes = sizes_of(&plan->setup, features[i]);

        measurable &= ff_quality_speed_is_measurable(sizes.width, sizes.height);
        plan_instance(plan, features[i], sizes);
    }
    if (!measurable && plan->log_ctx)
        av_log(plan->log_ctx, AV_LOG_WARNING,
               "The pictures are %s, so chroma is not measured: speed_chroma is 0, and a model "
               "estimates it from luma.\n",
               plan->setup.nb_planes > 1 ? "too small" : "gray");
}

static Channel compare_blocks(const QualityFeature *feature, const SpeedBlock *distorted,
                              const SpeedBlock *reference, int count)
{
    const double *parameters = feature->parameters;
    const double least_entropy =
        ff_quality_speed_entropy((1 + parameters[SPEED_NOISE_FLOOR]) * parameters[SPEED_NOISE]);
    const double weight = parameters[SPEED_WEIGHT_MODE] ? 0.75 : 0;
    Channel channel     = { 0 };

    for (int i = 0; i < count; i++) {
        const SpeedBlock x = reference[i], y = distorted[i];

        if (x.entropy < least_entropy && y.entropy < least_entropy)
            continue;
        channel.counted  = 1;
        channel.score   += fabs(x.entropy * log2(1 + x.scale) -
                                y.entropy * log2(1 + weight * x.scale + (1 - weight) * y.scale));
    }
    channel.score /= count;
    return channel;
}

static int score_channel(Channel *channel, const QualityFeature *feature, const float *means,
                         Sizes sizes)
{
    const int nb_blocks = sizes.width / SPEED_SIDE * (sizes.height / SPEED_SIDE);
    SpeedBlock *blocks;
    int ret = 1;

    *channel = (Channel){ .is_void = 1 };
    if (!(blocks = av_malloc_array(nb_blocks, QUALITY_NB_INPUTS * sizeof(*blocks))))
        return AVERROR(ENOMEM);
    for (int input = 0; input < QUALITY_NB_INPUTS && ret > 0; input++)
        ret = ff_quality_speed_blocks(blocks + input * nb_blocks,
                                      means + input * sizes.width * sizes.height, sizes.width,
                                      sizes.height, feature->parameters[SPEED_NOISE]);
    if (ret > 0)
        *channel = compare_blocks(feature, blocks + QUALITY_DISTORTED * nb_blocks,
                                  blocks + QUALITY_REFERENCE * nb_blocks, nb_blocks);
    av_free(blocks);
    return ret;
}

static int speed_score(const QualitySetup *setup, const QualityFeature *feature,
                       const int64_t *results, QualityScore *scores)
{
    const Sizes sizes      = sizes_of(setup, feature);
    const double max_value = feature->parameters[SPEED_MAX_VALUE];
    double sum             = 0;
    int nb_measured = 0, counted = 0;

    if (!ff_quality_speed_is_measurable(sizes.width, sizes.height))
        return 0;
    for (int i = 0; i < NB_CHANNELS; i++) {
        Channel channel;
        const int ret = score_channel(
            &channel, feature, (const float *)(results + i * sizes.width * sizes.height), sizes);

        if (ret < 0)
            return ret;
        scores[1 + i].value  = fmin(channel.score, max_value);
        sum                 += channel.score;
        nb_measured         += !channel.is_void;
        counted             |= channel.counted;
    }
    scores[0].value = counted ? fmin(fmax(sum / nb_measured, LEAST_SCORE), max_value) : 0;
    return 0;
}

const QualityFeatureType ff_quality_speed_chroma = {
    .name = "speed_chroma",
    .libvmaf_name = "speed_chroma",
    .parameters = {
        [SPEED_KERNEL_SCALE] = { "speed_kernelscale", "ks", QUALITY_REAL, 1, 1, 1 },
        [SPEED_MAX_VALUE] = { "speed_max_val", "mxv", QUALITY_REAL, 1000, 0, 1000 },
        [SPEED_NOISE_FLOOR] = { "speed_nn_floor", "nnf", QUALITY_REAL, 0, 0, 1 },
        [SPEED_PRESCALE] = { "speed_prescale", "ps", QUALITY_REAL, 1, 0.1, 1 },
        [SPEED_PRESCALE_METHOD] = { "speed_prescale_method", "psm", QUALITY_CHOICE, .choices = methods },
        [SPEED_NOISE] = { "speed_sigma_nn", "snn", QUALITY_REAL, 0.29, 0.1, 2 },
        [SPEED_WEIGHT_MODE] = { "speed_weight_var_mode", "wvm", QUALITY_INTEGER, 0, 0, 5 },
    },
    .outputs = { QUALITY_KEYS_speed_chroma(QUALITY_OUTPUT) },
    .check = speed_check,
    .plan = speed_plan,
    .slow_score = speed_score,
};
