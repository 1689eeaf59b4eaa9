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
 * The driver functions that quality_cuda needs and ffnvcodec does not load.
 * All are in CUDA 12.0 and later.
 */

#ifndef AVFILTER_QUALITY_CUDA_API_H
#define AVFILTER_QUALITY_CUDA_API_H

#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_cuda_internal.h"

/** The oldest chip that runs the kernels, as ten times its compute capability. */
#define QUALITY_CUDA_TURING 75

#define QUALITY_CU_MEMHOSTALLOC_DEVICEMAP 2
#define QUALITY_CU_MEMORYTYPE_UNIFIED     ((CUmemorytype)4)

typedef struct CUlib_st *CUlibrary;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUgraphNode_st *CUgraphNode;

/** CUDA_KERNEL_NODE_PARAMS_v1 */
typedef struct QualityCudaLaunch {
    CUfunction function;
    unsigned groups[3];
    unsigned threads[3];
    unsigned dynamic_shared_size;
    void **parameters;
    void **extra;
} QualityCudaLaunch;

#define QUALITY_CUDA_API(X)                                                                        \
    X(cuLibraryLoadData,                                                                           \
      (CUlibrary * library, const void *code, void *jit_options, void **jit_values,                \
       unsigned nb_jit_options, void *options, void **values, unsigned nb_options))                \
    X(cuLibraryGetModule, (CUmodule * module, CUlibrary library))                                  \
    X(cuLibraryUnload, (CUlibrary library))                                                        \
    X(cuMemHostAlloc, (void **memory, size_t size, unsigned flags))                                \
    X(cuMemFreeHost, (void *memory))                                                               \
    X(cuGraphCreate, (CUgraph * graph, unsigned flags))                                            \
    X(cuGraphDestroy, (CUgraph graph))                                                             \
    X(cuGraphAddKernelNode, (CUgraphNode * node, CUgraph graph, const CUgraphNode *needs,          \
                             size_t nb_needs, const QualityCudaLaunch *launch))                    \
    X(cuGraphInstantiateWithFlags, (CUgraphExec * exec, CUgraph graph, unsigned long long flags))  \
    X(cuGraphExecDestroy, (CUgraphExec exec))                                                      \
    X(cuGraphExecKernelNodeSetParams,                                                              \
      (CUgraphExec exec, CUgraphNode node, const QualityCudaLaunch *launch))                       \
    X(cuGraphLaunch, (CUgraphExec exec, CUstream stream))

typedef struct QualityCudaApi {
#define X(name, parameters)                                                                        \
    CUresult(CUDAAPI *name) parameters; // NOLINT(bugprone-macro-parentheses)
    QUALITY_CUDA_API(X)
#undef X
} QualityCudaApi;

/** Returns the name of a function that the library lacks, or NULL. */
const char *ff_quality_cuda_find_api(QualityCudaApi *api, FFNV_LIB_HANDLE library);

int ff_quality_cuda_load_api(void *log_ctx, QualityCudaApi *api, const CudaFunctions *cu);

static inline AVCUDADeviceContext *ff_quality_cuda_device(const AVBufferRef *device)
{
    return ((const AVHWDeviceContext *)device->data)->hwctx;
}

/** Makes a device's context current. */
int ff_quality_cuda_enter(void *log_ctx, const AVCUDADeviceContext *device);

/** Undoes that, and returns ret if it is an error. */
int ff_quality_cuda_leave(void *log_ctx, const AVCUDADeviceContext *device, int ret);

#endif /* AVFILTER_QUALITY_CUDA_API_H */
