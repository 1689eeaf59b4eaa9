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
 * Gives the passes of a plan their memory and their functions.
 */

#include <string.h>

#include "config.h"

#include "libavutil/cpu.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "pass.h"

static av_cold CpuPlane own_plane(int width, int height, int depth)
{
    const int size = depth == CPU_FLOAT_DEPTH ? (int)sizeof(float) : ff_quality_sample_size(depth);

    /* Rows start on their own cache line, so that tiles seldom share one. */
    return (CpuPlane){
        .stride = (ptrdiff_t)ff_quality_aligned_row(width, size),
        .width  = width,
        .height = height,
        .depth  = depth,
        .step   = 1,
    };
}

av_cold void ff_quality_cpu_planes(CpuPlane planes[QUALITY_NB_INPUTS], const void *buffer,
                                   int width, int height, int depth)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        planes[input]      = own_plane(width, height, depth);
        planes[input].data = (uint8_t *)buffer + input * height * planes[input].stride;
    }
}

static av_cold const CpuVariant *best_variant(void)
{
#if ARCH_X86 && HAVE_AVX512ICL
    if (av_get_cpu_flags() & AV_CPU_FLAG_AVX512ICL)
        return &ff_quality_cpu_avx512;
#endif
#if ARCH_X86 && HAVE_AVX2
    if (av_get_cpu_flags() & AV_CPU_FLAG_AVX2 && av_get_cpu_flags() & AV_CPU_FLAG_FMA3)
        return &ff_quality_cpu_avx2;
#endif
    return &ff_quality_cpu_baseline;
}

static av_cold int allocate(CpuProgram *program)
{
    const QualityPlan *plan = program->plan;

    program->passes = av_calloc(plan->nb_passes, sizeof(*program->passes));
    program->copies = av_calloc(plan->nb_copies, sizeof(*program->copies));
    if (!program->passes || !program->copies)
        return AVERROR(ENOMEM);

    for (int i = 0; i < QUALITY_NB_MEMORIES; i++)
        if (!(program->memory[i] = av_malloc(plan->sizes[i])))
            return AVERROR(ENOMEM);
    memcpy(program->memory[QUALITY_TABLES], plan->tables, plan->sizes[QUALITY_TABLES]);

    for (int i = 0; i < plan->nb_copies; i++) {
        const QualityImage *image = plan->copies[i];
        CpuPlane *copy            = &program->copies[i];

        *copy = own_plane(image->width, image->height, image->depth);
        if (!(copy->data = av_malloc_array(copy->height, copy->stride)))
            return AVERROR(ENOMEM);
    }
    return 0;
}

/** A frame's plane still lacks its address. */
static av_cold CpuPlane describe_image(const CpuProgram *program, const QualityImage *image)
{
    const QualityPlaneLayout *layout =
        &program->plan->setup.inputs[image->input].planes[image->plane];

    if (image->resampler)
        return program->copies[image->copy];
    return (CpuPlane){
        .width  = image->width,
        .height = image->height,
        .depth  = image->depth,
        .step   = layout->step,
        .shift  = layout->shift,
    };
}

static av_cold void *address(const CpuProgram *program, QualityBuffer buffer)
{
    return buffer.size ? program->memory[buffer.memory] + buffer.offset : NULL;
}

static av_cold CpuPass describe_pass(const CpuProgram *program, const QualityPass *planned)
{
    CpuPass pass = {
        .planned = planned,
        .width   = planned->width,
        .height  = planned->height,
        .args    = planned->args,
        .table   = address(program, planned->table),
    };

    for (int i = 0; i < QUALITY_PASS_BUFFERS; i++) {
        pass.sources[i] = address(program, planned->sources[i]);
        pass.targets[i] = address(program, planned->targets[i]);
    }
    for (int i = 0; i < QUALITY_NB_INPUTS && planned->images[i]; i++)
        pass.in[i] = describe_image(program, planned->images[i]);
    if (planned->stored)
        pass.out[0] = describe_image(program, planned->stored);
    return pass;
}

av_cold int ff_quality_cpu_program_init(void *log_ctx, CpuProgram *program, const QualityPlan *plan)
{
    const CpuVariant *variant = best_variant();
    int ret;

    av_log(log_ctx, AV_LOG_VERBOSE, "Instruction set: %s\n", variant->name);
    program->plan = plan;
    if ((ret = allocate(program)) < 0)
        return ret;
    for (int i = 0; i < plan->nb_passes; i++) {
        program->passes[i] = describe_pass(program, &plan->passes[i]);
        variant->bind[plan->passes[i].kernel](&program->passes[i]);
    }
    return 0;
}

void ff_quality_cpu_program_start(CpuProgram *program,
                                  const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const QualityPlan *plan = program->plan;

    memset(program->memory[QUALITY_ZEROED], 0, plan->sizes[QUALITY_ZEROED]);
    memset(program->memory[QUALITY_RESULTS], 0, plan->sizes[QUALITY_RESULTS]);

    for (CpuPass *pass = program->passes; pass < program->passes + plan->nb_passes; pass++) {
        for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
            const QualityImage *image = pass->planned->images[i];

            if (image && !image->resampler) {
                const QualityLayout *layout   = &plan->setup.inputs[image->input];
                const QualityPicture *picture = &pictures[image->input];

                pass->in[i].data = (uint8_t *)ff_quality_plane_data(layout, picture, image->plane);
                pass->in[i].stride = picture->frame->linesize[layout->planes[image->plane].index];
            }
        }
    }
}

av_cold void ff_quality_cpu_program_uninit(CpuProgram *program)
{
    for (int i = 0; program->copies && i < program->plan->nb_copies; i++)
        av_free(program->copies[i].data);
    for (int i = 0; i < QUALITY_NB_MEMORIES; i++)
        av_free(program->memory[i]);
    av_free(program->copies);
    av_free(program->passes);
}
