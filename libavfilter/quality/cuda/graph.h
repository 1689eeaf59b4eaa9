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
 * A plan as CUDA graphs: one launch a pair, where a dozen would cost the host
 * more time than small pictures cost the GPU. The context must be current.
 */

#ifndef AVFILTER_QUALITY_CUDA_GRAPH_H
#define AVFILTER_QUALITY_CUDA_GRAPH_H

#include "libavutil/hwcontext.h"

#include "libavfilter/avfilter.h"
#include "libavfilter/quality/gpu/groups.h"
#include "libavfilter/quality/kernels/cuda_pass.h"
#include "libavfilter/quality/metrics/plan.h"

#include "api.h"

/** The plan's kernels, and the one that publishes the sums. */
#define QUALITY_CUDA_NB_KERNELS (QUALITY_NB_KERNELS + 1)

/** What the graphs of all slots share. */
typedef struct QualityCudaProgram {
    AVFilterContext *ctx;
    const QualityPlan *plan;
    AVCUDADeviceContext *device;
    const CudaFunctions *cu;
    QualityCudaApi api;
    QualityStrips strips;
    CUlibrary libraries[QUALITY_CUDA_NB_KERNELS];
    CUfunction functions[QUALITY_CUDA_NB_KERNELS];
    CUdeviceptr tables;
} QualityCudaProgram;

typedef struct QualityCudaGraph {
    CUgraph graph;
    CUgraphExec exec;
    CUgraphNode *nodes; ///< one for each pass
    CUdeviceptr sums;   ///< the results, followed by the zeroed memory
    CUdeviceptr scratch;
    QualityCudaPlane *copies; ///< as in the plan
    int64_t *results;         ///< pinned; valid once the launch has finished
} QualityCudaGraph;

/** The planes of both frames, in the memory of the current context. */
typedef struct QualityCudaFrames {
    QualityCudaPlane planes[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
} QualityCudaFrames;

/* The init functions take zeroed structures; uninit follows even a failure. */

int ff_quality_cuda_program_init(QualityCudaProgram *program, AVFilterContext *ctx,
                                 const QualityPlan *plan, AVCUDADeviceContext *device);
void ff_quality_cuda_program_uninit(QualityCudaProgram *program);

/** The graph may be launched only on this stream. */
int ff_quality_cuda_graph_init(QualityCudaGraph *graph, const QualityCudaProgram *program,
                               CUstream stream);
int ff_quality_cuda_graph_launch(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                 const QualityCudaFrames *frames, CUstream stream);
/** Leaves the arrays nodes and copies, which can be freed without the context. */
void ff_quality_cuda_graph_uninit(QualityCudaGraph *graph, const QualityCudaProgram *program);

/** Sets data and pitch to new device memory. */
int ff_quality_cuda_plane_alloc(QualityCudaPlane *plane, const QualityCudaProgram *program,
                                int row_size, int height);

void ff_quality_cuda_plane_free(QualityCudaPlane *plane, const QualityCudaProgram *program);

#endif /* AVFILTER_QUALITY_CUDA_GRAPH_H */
