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
 * The CPU back end's work on a pair of pictures: passes over planes, cut into tiles.
 * The tiles are the same for any thread count and instruction set, and each adds
 * integers to the sums, so the result depends on neither.
 */

#ifndef AVFILTER_QUALITY_CPU_PASS_H
#define AVFILTER_QUALITY_CPU_PASS_H

#include <stddef.h>
#include <stdint.h>

#include "libavfilter/quality/metrics/metric.h"
#include "libavfilter/quality/metrics/setup.h"

#define CPU_MAX_PASSES 32
/** The depth of a plane of floats. */
#define CPU_FLOAT_DEPTH 32

typedef struct CpuPass CpuPass;

typedef struct CpuPlane {
    const uint8_t *data;
    ptrdiff_t stride;
    int width, height;
    int depth, step, shift; ///< as in QualityLayout
    const CpuPass *writer;  ///< NULL for a frame's own plane
    uint8_t *buffer;        ///< data, for the writer
} CpuPlane;

typedef struct CpuTile {
    int x, y;
    int width, height;
} CpuTile;

struct CpuPass {
    /**
     * Does one tile, in any thread, once the writers of the inputs have finished.
     * scratch holds what an earlier tile of any pass left there.
     */
    void (*run)(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums);
    size_t scratch_size;
    int width, height; ///< the area that the tiles cover
    int tile_width, tile_height;

    enum QualityMetricId metric;
    int first_sum;
    int index; ///< tells apart the passes that share run(): a plane or scale, say

    const QualitySetup *setup;
    const CpuPlane *in[QUALITY_NB_INPUTS]; ///< either may be NULL
    CpuPlane out[QUALITY_NB_INPUTS];
};

typedef struct CpuPlan {
    const QualitySetup *setup;
    /** Their data and strides change with each pair. */
    CpuPlane frames[QUALITY_MAX_PLANES][QUALITY_NB_INPUTS];
    /** The frames' planes or their resampled copies. */
    const CpuPlane *scored[QUALITY_MAX_PLANES][QUALITY_NB_INPUTS];
    CpuPass passes[CPU_MAX_PASSES];
    int nb_passes;
} CpuPlan;

/** The code for one instruction set. Each function appends passes to a plan. */
typedef struct CpuVariant {
    const char *name;
    int (*resample)(CpuPlan *plan, int plane, int input);
    int (*metrics[QUALITY_NB_METRICS])(CpuPlan *plan);
} CpuVariant;

extern const CpuVariant ff_quality_cpu_baseline;
extern const CpuVariant ff_quality_cpu_avx2;
extern const CpuVariant ff_quality_cpu_avx512;

/** Appends a copy of a pass. The plan frees the pass's outputs. */
CpuPass *ff_quality_cpu_add_pass(CpuPlan *plan, const CpuPass *pass,
                                 const CpuPlane *const in[QUALITY_NB_INPUTS]);

/** Allocates pass->out[] for each input that the pass has, and points planes[] at them. */
int ff_quality_cpu_add_outputs(CpuPass *pass, int width, int height, int depth,
                               const CpuPlane *planes[QUALITY_NB_INPUTS]);

/** Fills a zeroed plan. ff_quality_cpu_plan_uninit() follows even a failure. */
int ff_quality_cpu_plan_init(void *log_ctx, CpuPlan *plan, const QualitySetup *setup);

void ff_quality_cpu_plan_uninit(CpuPlan *plan);

#endif /* AVFILTER_QUALITY_CPU_PASS_H */
