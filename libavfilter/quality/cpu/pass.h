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
 * A pass of the plan as the CPU runs it: a function that is called for each tile of the area.
 * The tiles are the same for any thread count and instruction set, and each adds
 * integers to the sums, so the result depends on neither.
 */

#ifndef AVFILTER_QUALITY_CPU_PASS_H
#define AVFILTER_QUALITY_CPU_PASS_H

#include <stddef.h>
#include <stdint.h>

#include "libavfilter/quality/metrics/plan.h"

/** The depth of a plane of floats. */
#define CPU_FLOAT_DEPTH 32

typedef struct CpuPlane {
    uint8_t *data; ///< a frame's is only read
    ptrdiff_t stride;
    int width, height;
    int depth, step, shift; ///< as in QualityLayout
} CpuPlane;

typedef struct CpuTile {
    int x, y;
    int width, height;
} CpuTile;

typedef struct CpuPass CpuPass;

struct CpuPass {
    /* From the plan. The images' addresses change with each pair. */
    const QualityPass *planned;
    int width, height;
    const void *args;
    const void *table;
    const void *sources[QUALITY_PASS_BUFFERS];
    void *targets[QUALITY_PASS_BUFFERS];
    CpuPlane in[QUALITY_NB_INPUTS];  ///< the images, or see ff_quality_cpu_planes()
    CpuPlane out[QUALITY_NB_INPUTS]; ///< the first is the stored image, or likewise

    /* From the kernel's bind function. */

    /**
     * Does one tile, in any thread, once the passes that it needs have finished. scratch holds
     * what an earlier tile of any pass left there. sums is the thread's own, and is only added to.
     */
    void (*run)(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums);
    size_t scratch_size;
    int tile_width, tile_height;
};

/** The code for one instruction set. */
typedef struct CpuVariant {
    const char *name;
    /** Completes a pass that has the members from the plan. */
    void (*bind[QUALITY_NB_KERNELS])(CpuPass *pass);
} CpuVariant;

extern const CpuVariant ff_quality_cpu_baseline;
extern const CpuVariant ff_quality_cpu_avx2;
extern const CpuVariant ff_quality_cpu_avx512;

/** The passes of a plan, with their memory. */
typedef struct CpuProgram {
    const QualityPlan *plan;
    CpuPass *passes;
    uint8_t *memory[QUALITY_NB_MEMORIES];
    CpuPlane *copies;
} CpuProgram;

/** Lays a plane for each input over a buffer from ff_quality_plan_planes(). */
void ff_quality_cpu_planes(CpuPlane planes[QUALITY_NB_INPUTS], const void *buffer, int width,
                           int height, int depth);

/** Fills a zeroed program. ff_quality_cpu_program_uninit() follows even a failure. */
int ff_quality_cpu_program_init(void *log_ctx, CpuProgram *program, const QualityPlan *plan);

/** Points the passes at a pair of pictures, and clears the memory that starts as zeros. */
void ff_quality_cpu_program_start(CpuProgram *program,
                                  const QualityPicture pictures[QUALITY_NB_INPUTS]);

void ff_quality_cpu_program_uninit(CpuProgram *program);

#endif /* AVFILTER_QUALITY_CPU_PASS_H */
