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

#include <math.h>

#include "motion.h"
#include "motion_math.h"

#define GROUP_ROWS 32

enum {
    BLEND_FACTOR,
    BLEND_OFFSET,
    FIVE_FRAME_WINDOW,
    FORCE_ZERO,
    FPS_WEIGHT,
    MAX_VALUE,
    MOVING_AVERAGE,
};

enum {
    OUTPUT_SAD_SCORE,
    OUTPUT_MOTION,
    OUTPUT_MOTION2,
    OUTPUT_MOTION3,
    NB_OUTPUTS,
};

/** One frame's view of the clip. Frames are numbered from the start of the clip. */
typedef struct Window {
    const double *parameters;
    const double *differences;
    int64_t frame, nb_frames;
    int lag;
} Window;

static void motion_min_size(const QualitySetup *setup, const QualityFeature *feature, int *width,
                            int *height)
{
    *width = *height = MOTION_RADIUS + 1;
}

static av_cold void difference_plan(QualityPlan *plan, const QualityFeature *const *features,
                                    int count)
{
    const MotionArgs args  = { .depth = plan->setup.depth };
    const QualityPass pass = {
        .kernel       = args.depth > 8 ? QUALITY_KERNEL_motion_u16 : QUALITY_KERNEL_motion_u8,
        .width        = plan->setup.width[0],
        .height       = plan->setup.height[0],
        .group_width  = MOTION_GROUP_WIDTH,
        .group_height = GROUP_ROWS,
        QUALITY_BOTH_IMAGES(plan, 0),
        .sums = ff_quality_plan_results(plan, features, 1, 1),
        QUALITY_ARGS(args),
    };

    ff_quality_plan_pass(plan, &pass);
}

const QualityFeatureType ff_quality_frame_difference = {
    .name     = "motion",
    .min_size = motion_min_size,
    .plan     = difference_plan,
};

double ff_quality_motion_difference(const QualityPlan *plan, const int64_t *results)
{
    return (double)results[0] / 256 / ((double)plan->setup.width[0] * plan->setup.height[0]);
}

int ff_quality_motion_lag(const QualityFeature *feature)
{
    return feature->parameters[FIVE_FRAME_WINDOW] ? 2 : 1;
}

static double motion(const Window *w, int64_t i)
{
    if (i < w->lag || i >= w->nb_frames || w->parameters[FORCE_ZERO])
        return 0;
    return fmin(w->differences[i - w->frame] * w->parameters[FPS_WEIGHT], w->parameters[MAX_VALUE]);
}

/** The lesser of the motion before and after a frame, so that a cut does not count. */
static double motion2(const Window *w, int64_t i)
{
    const int64_t before = i + 1 - w->lag;

    if (i < w->lag || i == w->nb_frames - 1)
        return motion(w, i);
    return before < w->lag ? motion(w, i + 1) : fmin(motion(w, before), motion(w, i + 1));
}

/** The first frames, which have no motion of their own, take the first that there is. */
static double blended(const Window *w, int64_t i)
{
    const double v      = i < w->lag ? motion(w, w->lag) : motion2(w, i);
    const double factor = w->parameters[BLEND_FACTOR];

    return fmin(v * factor + (1 - factor) * fmin(w->parameters[BLEND_OFFSET], v),
                w->parameters[MAX_VALUE]);
}

static double motion3(const Window *w, int64_t i)
{
    if (w->parameters[MOVING_AVERAGE] && i >= w->lag)
        return (blended(w, i) + blended(w, i - 1)) / 2;
    return blended(w, i);
}

void ff_quality_motion_score(const QualityFeature *feature, const double *differences,
                             int64_t frame, int64_t nb_frames, QualityScore *scores)
{
    const Window w                   = { feature->parameters, differences, frame, nb_frames,
                                         ff_quality_motion_lag(feature) };
    const double outputs[NB_OUTPUTS] = {
        [OUTPUT_SAD_SCORE] = motion(&w, frame),
        [OUTPUT_MOTION]    = motion(&w, frame),
        [OUTPUT_MOTION2]   = motion2(&w, frame),
        [OUTPUT_MOTION3]   = motion3(&w, frame),
    };

    for (int i = 0; i < NB_OUTPUTS; i++)
        if (feature->wanted & 1u << i)
            scores[feature->keys[i]] = (QualityScore){ .value = outputs[i] };
}

const QualityFeatureType ff_quality_motion = {
    .name = "motion",
    .libvmaf_name = "motion",
    .parameters = {
        [BLEND_FACTOR] = { "motion_blend_factor", "mbf", QUALITY_REAL, 1, 0, 1 },
        [BLEND_OFFSET] = { "motion_blend_offset", "mbo", QUALITY_REAL, 40, 0, 1000 },
        [FIVE_FRAME_WINDOW] = { "motion_five_frame_window", "mffw", QUALITY_BOOLEAN },
        [FORCE_ZERO] = { "motion_force_zero", "force_0", QUALITY_BOOLEAN },
        [FPS_WEIGHT] = { "motion_fps_weight", "mfw", QUALITY_REAL, 1, 0, 5 },
        [MAX_VALUE] = { "motion_max_val", "mmxv", QUALITY_REAL, 10000, 0, 10000 },
        [MOVING_AVERAGE] = { "motion_moving_average", "mma", QUALITY_BOOLEAN },
    },
    .outputs = {
        [OUTPUT_SAD_SCORE] = { "motion_sad_score", "VMAF_integer_feature_motion_sad_score" },
        [OUTPUT_MOTION] = { "motion", "integer_motion" },
        [OUTPUT_MOTION2] = { "motion2", "integer_motion2" },
        [OUTPUT_MOTION3] = { "motion3", "integer_motion3" },
    },
    .min_size = motion_min_size,
};
