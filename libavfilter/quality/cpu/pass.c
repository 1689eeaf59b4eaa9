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
 * Turns a setup into the CPU back end's passes.
 */

#include "config.h"

#include "libavutil/avassert.h"
#include "libavutil/cpu.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "pass.h"

/** Rows start on their own cache line, so that tiles seldom share one. */
#define ROW_ALIGNMENT 64

av_cold CpuPass *ff_quality_cpu_add_pass(CpuPlan *plan, const CpuPass *pass,
                                         const CpuPlane *const in[QUALITY_NB_INPUTS])
{
    CpuPass *added;

    av_assert0(plan->nb_passes < CPU_MAX_PASSES);
    added        = &plan->passes[plan->nb_passes++];
    *added       = *pass;
    added->setup = plan->setup;
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        added->in[input] = in[input];
    return added;
}

av_cold int ff_quality_cpu_add_outputs(CpuPass *pass, int width, int height, int depth,
                                       const CpuPlane *planes[QUALITY_NB_INPUTS])
{
    const int size = depth == CPU_FLOAT_DEPTH ? (int)sizeof(float) : ff_quality_sample_size(depth);
    const int stride = FFALIGN(width * size, ROW_ALIGNMENT);

    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        uint8_t *buffer;

        if (!pass->in[input])
            continue;
        buffer = av_malloc_array(height, stride);
        if (!buffer)
            return AVERROR(ENOMEM);
        pass->out[input] = (CpuPlane){
            .data   = buffer,
            .stride = stride,
            .width  = width,
            .height = height,
            .depth  = depth,
            .step   = 1,
            .writer = pass,
            .buffer = buffer,
        };
        planes[input] = &pass->out[input];
    }
    return 0;
}

static av_cold const CpuVariant *best_variant(void)
{
#if ARCH_X86 && HAVE_AVX512ICL
    if (av_get_cpu_flags() & AV_CPU_FLAG_AVX512ICL)
        return &ff_quality_cpu_avx512;
#endif
#if ARCH_X86 && HAVE_AVX2
    if (av_get_cpu_flags() & AV_CPU_FLAG_AVX2)
        return &ff_quality_cpu_avx2;
#endif
    return &ff_quality_cpu_baseline;
}

static av_cold int add_plane(CpuPlan *plan, const CpuVariant *variant, int plane, int input)
{
    const QualityLayout *layout   = &plan->setup->inputs[input];
    const QualityPlaneLayout *own = &layout->planes[plane];

    plan->frames[plane][input] = (CpuPlane){
        .width  = own->width,
        .height = own->height,
        .depth  = layout->depth,
        .step   = own->step,
        .shift  = own->shift,
    };
    plan->scored[plane][input] = &plan->frames[plane][input];
    return plan->setup->resamplers[input][plane] ? variant->resample(plan, plane, input) : 0;
}

av_cold int ff_quality_cpu_plan_init(void *log_ctx, CpuPlan *plan, const QualitySetup *setup)
{
    const CpuVariant *variant = best_variant();
    int ret                   = 0;

    av_log(log_ctx, AV_LOG_VERBOSE, "Instruction set: %s\n", variant->name);
    plan->setup = setup;
    for (int plane = 0; plane < setup->nb_planes; plane++)
        for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++)
            ret = add_plane(plan, variant, plane, input);
    for (int metric = 0; metric < QUALITY_NB_METRICS && ret >= 0; metric++)
        if (setup->params.metrics & (1 << metric))
            ret = variant->metrics[metric](plan);
    return ret;
}

av_cold void ff_quality_cpu_plan_uninit(CpuPlan *plan)
{
    for (int i = 0; i < plan->nb_passes; i++) {
        for (int input = 0; input < QUALITY_NB_INPUTS; input++)
            av_freep(&plan->passes[i].out[input].buffer);
    }
}
