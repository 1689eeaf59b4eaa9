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
 * Libraries and graphs. A function is the kernel of that name, compiled as C into this library.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/macros.h"

#include "stand_in.h"

#define MAX_NODES 64

#define QUALITY_KERNEL(file, variant) Kernel quality_##file##_##variant;
#include "libavfilter/quality/metrics/kernel_list.inc"
Kernel quality_publish_sums;

typedef struct Function {
    const char *name;
    Kernel *kernel;
} Function;

typedef struct Node {
    int index;
    uint64_t needs;
    Launch launch;
} Node;

typedef struct Graph {
    int nb_nodes;
    Node nodes[MAX_NODES];
} Graph;

static Function functions[] = {
#define QUALITY_KERNEL(file, variant) { "quality_" #file "_" #variant, quality_##file##_##variant },
#include "libavfilter/quality/metrics/kernel_list.inc" // NOLINT(readability-duplicate-include)
    { "quality_publish_sums", quality_publish_sums },
};

EXPORT CUresult cuLibraryLoadData(CUlibrary *library, const void *ptx, void *jit_options,
                                  void **jit_values, unsigned nb_jit_options, void *options,
                                  void **values, unsigned nb_options)
{
    const size_t size  = strlen(ptx) + 1;
    const char *target = strstr(ptx, ".target sm_");

    FALLIBLE();
    REQUIRE(target && strtol(strchr(target, '_') + 1, NULL, 10) <= setting("STAND_IN_CHIP", 75));
    if (setting("STAND_IN_TRACE", 0))
        fprintf(stderr, "stand-in: loading %.13s\n", target);
    *library = memcpy(create(LIBRARY, size), ptx, size);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    FALLIBLE();
    *module = (CUmodule)library;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuLibraryUnload(CUlibrary library)
{
    LOCK();
    destroy(LIBRARY, library);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    FALLIBLE();
    REQUIRE(strstr((const char *)module, name));
    for (size_t i = 0; i < FF_ARRAY_ELEMS(functions); i++) {
        if (!strcmp(functions[i].name, name)) {
            *function = (CUfunction)&functions[i];
            return CUDA_SUCCESS;
        }
    }
    breach(__func__, "a known kernel");
}

static Launch copy_launch(const QualityCudaLaunch *launch)
{
    REQUIRE(launch->groups[0] && launch->groups[1] && launch->groups[1] <= 65535);
    return (Launch){ ((Function *)launch->function)->kernel, launch->groups[0], launch->groups[1],
                     launch->threads[0], *(QualityCudaPass *)launch->parameters[0] };
}

EXPORT CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    FALLIBLE();
    *graph = create(GRAPH, sizeof(Graph));
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGraphDestroy(CUgraph graph)
{
    LOCK();
    destroy(GRAPH, graph);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGraphAddKernelNode(CUgraphNode *handle, CUgraph graph_handle,
                                     const CUgraphNode *needs, size_t nb_needs,
                                     const QualityCudaLaunch *launch)
{
    Graph *graph = (Graph *)graph_handle;
    Node *node   = &graph->nodes[graph->nb_nodes];

    FALLIBLE();
    REQUIRE(graph->nb_nodes < MAX_NODES);
    *node = (Node){ graph->nb_nodes++, 0, copy_launch(launch) };
    for (size_t i = 0; i < nb_needs; i++)
        node->needs |= UINT64_C(1) << ((Node *)needs[i])->index;
    *handle = (CUgraphNode)node;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph,
                                            unsigned long long flags)
{
    FALLIBLE();
    *exec = memcpy(create(GRAPH, sizeof(Graph)), graph, sizeof(Graph));
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGraphExecDestroy(CUgraphExec exec)
{
    return cuGraphDestroy((CUgraph)exec);
}

EXPORT CUresult cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                               const QualityCudaLaunch *launch)
{
    FALLIBLE();
    owner(GRAPH, node, 1);
    ((Graph *)exec)->nodes[((Node *)node)->index].launch = copy_launch(launch);
    return CUDA_SUCCESS;
}

/** Always takes the last node that may run, so that a missing edge gives wrong scores. */
EXPORT CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream)
{
    const Graph *graph = (Graph *)exec;
    uint64_t done      = 0;

    FALLIBLE();
    for (int n = 0; n < graph->nb_nodes; n++) {
        int i = graph->nb_nodes - 1;

        while (done >> i & 1 || graph->nodes[i].needs & ~done)
            i--;
        enqueue_launch(stream, &graph->nodes[i].launch);
        done |= UINT64_C(1) << i;
    }
    return CUDA_SUCCESS;
}
