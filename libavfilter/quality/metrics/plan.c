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

av_cold void ff_quality_plan_pass(QualityPlan *plan, const QualityPass *pass)
{
    QualityPass *passes, *added;

    av_assert0(pass->args_size <= QUALITY_ARGS_SIZE);
    if (plan->error)
        return;
    if (!(passes = av_realloc_array(plan->passes, plan->nb_passes + 1, sizeof(*passes)))) {
        plan->error = AVERROR(ENOMEM);
        return;
    }
    plan->passes = passes;
    added        = &passes[plan->nb_passes++];
    *added       = *pass;
    if (pass->args && !(added->args = av_memdup(pass->args, pass->args_size)))
        plan->error = AVERROR(ENOMEM);
}

av_cold void ff_quality_pass_follow(QualityPass *pass, int width, int height)
{
    pass->width  = width;
    pass->height = height;
    memcpy(pass->sources, pass->targets, sizeof(pass->sources));
    memset(pass->targets, 0, sizeof(pass->targets));
    memset(pass->images, 0, sizeof(pass->images));
}

static av_cold QualityImage *add_copy(QualityPlan *plan, const QualityImage *own, int depth,
                                      QualityResampler *resampler)
{
    QualityImage *copy = av_memdup(own, sizeof(*own));

    if (!copy || av_dynarray_add_nofree(&plan->copies, &plan->nb_copies, copy) < 0) {
        av_free(copy);
        return NULL;
    }
    copy->width     = plan->setup.width[own->plane];
    copy->height    = plan->setup.height[own->plane];
    copy->depth     = depth;
    copy->resampler = resampler;
    copy->copy      = plan->nb_copies - 1;
    return copy;
}

av_cold const QualityImage *ff_quality_plan_image(QualityPlan *plan, enum QualityInput input,
                                                  int plane, int depth)
{
    const QualitySetup *setup   = &plan->setup;
    const QualityImage *own     = &plan->planes[input][plane];
    QualityResampler *resampler = NULL;
    const QualityImage *copy;

    for (int i = 0; i < plan->nb_copies; i++) {
        copy = plan->copies[i];
        if (copy->input == input && copy->plane == plane && copy->depth == depth)
            return copy;
    }
    if (!plan->error)
        plan->error = ff_quality_resampler_alloc(&resampler, &setup->inputs[input],
                                                 &setup->inputs[QUALITY_REFERENCE], plane, depth,
                                                 setup->request.scaler);
    if (!resampler)
        return own;

    if (!(copy = add_copy(plan, own, depth, resampler))) {
        ff_quality_resampler_free(&resampler);
        plan->error = AVERROR(ENOMEM);
        return own;
    }
    ff_quality_plan_resampling(plan, own, copy);
    return copy;
}

av_cold QualityBuffer ff_quality_plan_buffer(QualityPlan *plan, enum QualityMemory memory,
                                             size_t size)
{
    const QualityBuffer buffer = { memory, plan->sizes[memory], size };

    plan->sizes[memory] += FFALIGN(size, QUALITY_BUFFER_ALIGNMENT);
    return buffer;
}

av_cold QualityBuffer ff_quality_plan_planes(QualityPlan *plan, int width, int height,
                                             int sample_size)
{
    return ff_quality_plan_buffer(plan, QUALITY_SCRATCH,
                                  ff_quality_aligned_row(width, sample_size) * height *
                                      QUALITY_NB_INPUTS);
}

av_cold QualityBuffer ff_quality_plan_results(QualityPlan *plan,
                                              const QualityFeature *const *features, int count,
                                              size_t nb_results)
{
    const QualityBuffer buffer =
        ff_quality_plan_buffer(plan, QUALITY_RESULTS, count * nb_results * sizeof(int64_t));

    for (int i = 0; i < count; i++)
        plan->results[features[i]->index] = ff_quality_sums(buffer, i * nb_results, nb_results);
    return buffer;
}

av_cold QualityBuffer ff_quality_plan_table(QualityPlan *plan, const void *data, size_t size)
{
    QualityBuffer table;

    if (plan->error)
        return (QualityBuffer){ 0 };
    for (int i = 0; plan->tables && i < plan->nb_passes; i++) {
        table = plan->passes[i].table;
        if (table.size == size && !memcmp(plan->tables + table.offset, data, size))
            return table;
    }

    table       = ff_quality_plan_buffer(plan, QUALITY_TABLES, size);
    plan->error = av_reallocp(&plan->tables, plan->sizes[QUALITY_TABLES]);
    if (!plan->error) {
        memset(plan->tables + table.offset, 0, plan->sizes[QUALITY_TABLES] - table.offset);
        memcpy(plan->tables + table.offset, data, size);
    }
    return table;
}

/** Plans the instances of one type, unless the given feature is not the first of them. */
static av_cold void plan_type(QualityPlan *plan, const QualityFeature *feature,
                              const QualityFeature **instances)
{
    const QualityFeatureSet *set = plan->setup.request.features;
    int count                    = 0;

    for (int i = 0; i < set->nb_features; i++)
        if (set->features[i]->type == feature->type)
            instances[count++] = set->features[i];
    if (count && instances[0] == feature && feature->type->plan)
        feature->type->plan(plan, instances, count);
}

static av_cold void describe_planes(QualityPlan *plan, enum QualityInput input)
{
    const QualityLayout *layout = &plan->setup.inputs[input];

    for (int plane = 0; plane < layout->nb_planes; plane++)
        plan->planes[input][plane] = (QualityImage){
            .input  = input,
            .plane  = plane,
            .width  = layout->planes[plane].width,
            .height = layout->planes[plane].height,
            .depth  = layout->depth,
        };
}

av_cold int ff_quality_plan_init(void *log_ctx, QualityPlan *plan, const QualityRequest *request,
                                 const QualityLayout inputs[QUALITY_NB_INPUTS])
{
    const QualityFeatureSet *set = request->features;
    const QualityFeature **instances;
    int ret;

    *plan = (QualityPlan){ .log_ctx = log_ctx };
    if ((ret = ff_quality_setup_init(log_ctx, &plan->setup, request, inputs)) < 0)
        return ret;
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        describe_planes(plan, input);

    plan->results = av_calloc(set->nb_features, sizeof(*plan->results));
    instances     = av_calloc(set->nb_features, sizeof(const QualityFeature *));
    if (!plan->results || !instances)
        plan->error = AVERROR(ENOMEM);
    for (int i = 0; i < set->nb_features && !plan->error; i++)
        plan_type(plan, set->features[i], instances);
    av_free(instances);

    /* No device allows an empty allocation. */
    if (!plan->tables)
        ff_quality_plan_table(plan, "", 1);
    for (int memory = 0; memory < QUALITY_NB_MEMORIES; memory++)
        plan->sizes[memory] = FFMAX(plan->sizes[memory], QUALITY_BUFFER_ALIGNMENT);
    return plan->error;
}

av_cold void ff_quality_plan_uninit(QualityPlan *plan)
{
    for (int i = 0; i < plan->nb_passes; i++)
        av_free((void *)plan->passes[i].args);
    for (int i = 0; i < plan->nb_copies; i++) {
        ff_quality_resampler_free(&plan->copies[i]->resampler);
        av_free(plan->copies[i]);
    }
    av_free(plan->passes);
    av_free(plan->copies);
    av_free(plan->tables);
    av_free(plan->results);
    *plan = (QualityPlan){ 0 };
}

static int overlap(QualityBuffer a, QualityBuffer b)
{
    return a.memory == b.memory &&
           FFMAX(a.offset, b.offset) < FFMIN(a.offset + a.size, b.offset + b.size);
}

static int writes(const QualityPass *pass, QualityBuffer buffer)
{
    for (int i = 0; i < QUALITY_PASS_BUFFERS; i++)
        if (overlap(pass->targets[i], buffer))
            return 1;
    return overlap(pass->sums, buffer);
}

av_cold int ff_quality_pass_needs(const QualityPass *pass, const QualityPass *other)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        if (other->stored && pass->images[i] == other->stored)
            return 1;
    for (int i = 0; i < QUALITY_PASS_BUFFERS; i++)
        if (writes(other, pass->sources[i]))
            return 1;
    return 0;
}

int ff_quality_pass_reads_frames(const QualityPass *pass)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        if (pass->images[i] && !pass->images[i]->resampler)
            return 1;
    return 0;
}

int ff_quality_plan_score(const QualityPlan *plan, const int64_t *results, QualityScore *scores)
{
    const QualityFeatureSet *set = plan->setup.request.features;

    for (int i = 0; i < set->nb_features; i++) {
        const QualityFeature *feature  = set->features[i];
        const QualityFeatureType *type = feature->type;
        const int64_t *own = results ? results + ff_quality_first_result(plan, feature) : NULL;
        QualityScore outputs[QUALITY_MAX_OUTPUTS] = { 0 };
        int ret;

        if (!feature->wanted)
            continue;
        if (type->score)
            type->score(&plan->setup, feature, own, outputs);
        if (type->slow_score && (ret = type->slow_score(&plan->setup, feature, own, outputs)) < 0)
            return ret;
        for (int output = 0; output < QUALITY_MAX_OUTPUTS; output++)
            if (feature->wanted & 1u << output)
                scores[feature->keys[output]] = outputs[output];
    }
    return 0;
}
