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

#include "libavutil/cuda_check.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/gpu/groups.h"
#include "libavfilter/quality/gpu/kernels.h"

#include "graph.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(program->ctx, program->cu, x)

#define PUBLISH_KERNEL QUALITY_NB_KERNELS
#define ROW_ALIGNMENT  128
#define AMPERE         80
/* Few, since the pairs in flight overlap. */
#define BAND_WARPS 512

#define DECLARE_PTX(name)                                                                          \
    extern const unsigned char ff_quality_##name##_ptx_data[];                                     \
    extern const unsigned int ff_quality_##name##_ptx_len;
#define PTX(name) { ff_quality_##name##_ptx_data, &ff_quality_##name##_ptx_len },

#define QUALITY_KERNEL(file, variant) DECLARE_PTX(file##_##variant)
#include "libavfilter/quality/metrics/kernel_list.inc"
DECLARE_PTX(publish_sums)

static const QualityKernelCode codes[QUALITY_CUDA_NB_KERNELS] = {
#define QUALITY_KERNEL(file, variant) PTX(file##_##variant)
#include "libavfilter/quality/metrics/kernel_list.inc" // NOLINT(readability-duplicate-include)
    PTX(publish_sums)
};

static const char *const names[QUALITY_CUDA_NB_KERNELS] = {
#define QUALITY_KERNEL(file, variant) "quality_" #file "_" #variant,
#include "libavfilter/quality/metrics/kernel_list.inc" // NOLINT(readability-duplicate-include)
    "quality_publish_sums",
};

/** Asks the context: a program that brings its own leaves FFmpeg's note of the device at 0. */
static av_cold int check_chip(QualityCudaProgram *program)
{
    CUdevice device;
    int major = 0, minor = 0, ret = CHECK_CU(program->cu->cuCtxGetDevice(&device));

    if (ret >= 0)
        ret = CHECK_CU(program->cu->cuDeviceComputeCapability(&major, &minor, device));
    if (ret >= 0 && major * 10 + minor < QUALITY_CUDA_TURING) {
        av_log(program->ctx, AV_LOG_ERROR,
               "This GPU has compute capability %d.%d, but 7.5 (Turing) is needed. "
               "Use quality_vulkan or quality.\n",
               major, minor);
        return AVERROR(ENOSYS);
    }
    program->strips = (QualityStrips){ QUALITY_WIDE_GROUP, QUALITY_STEP,
                                       major * 10 + minor >= AMPERE ? BAND_WARPS : 0, 1 };
    return ret;
}

/** Loads it as a library, since the driver compiles plain modules only one at a time. */
static av_cold int load_library(QualityCudaProgram *program, int kernel, const uint8_t *ptx)
{
    CUlibrary *library = &program->libraries[kernel];
    CUmodule module;
    int ret = CHECK_CU(program->api.cuLibraryLoadData(library, ptx, NULL, NULL, 0, NULL, NULL, 0));

    if (ret < 0 || (ret = CHECK_CU(program->api.cuLibraryGetModule(&module, *library))) < 0)
        return ret;
    return CHECK_CU(
        program->cu->cuModuleGetFunction(&program->functions[kernel], module, names[kernel]));
}

static av_cold int load_kernel(void *opaque, int kernel, av_unused int threads, const uint8_t *ptx,
                               av_unused size_t size)
{
    QualityCudaProgram *program = opaque;
    CUcontext context;
    int ret;

    if ((ret = CHECK_CU(program->cu->cuCtxPushCurrent(program->device->cuda_ctx))) < 0)
        return ret;
    ret = load_library(program, kernel, ptx);
    CHECK_CU(program->cu->cuCtxPopCurrent(&context));
    return ret;
}

static av_cold int load_kernels(QualityCudaProgram *program)
{
    const QualityPlan *plan              = program->plan;
    int threads[QUALITY_CUDA_NB_KERNELS] = { [PUBLISH_KERNEL] = QUALITY_GROUP };
    const QualityLoader loader = { codes, threads, QUALITY_CUDA_NB_KERNELS, load_kernel, program };

    for (int i = 0; i < plan->nb_passes; i++) {
        const QualityGroups groups = ff_quality_gpu_groups(&plan->passes[i], program->strips);

        threads[groups.kernel] = groups.threads;
    }
    return ff_quality_load_kernels(program->ctx, &loader);
}

static av_cold int upload_tables(QualityCudaProgram *program, CUstream stream)
{
    const size_t size = program->plan->sizes[QUALITY_TABLES];
    int ret;

    if ((ret = CHECK_CU(program->cu->cuMemAlloc(&program->tables, size))) < 0 ||
        (ret = CHECK_CU(program->cu->cuMemcpyHtoDAsync(program->tables, program->plan->tables, size,
                                                       stream))) < 0)
        return ret;
    return CHECK_CU(program->cu->cuStreamSynchronize(stream));
}

av_cold int ff_quality_cuda_program_init(QualityCudaProgram *program, AVFilterContext *ctx,
                                         const QualityPlan *plan, AVCUDADeviceContext *device)
{
    int ret;

    program->ctx    = ctx;
    program->plan   = plan;
    program->device = device;
    program->cu     = device->internal->cuda_dl;

    if ((ret = check_chip(program)) < 0 ||
        (ret = ff_quality_cuda_load_api(ctx, &program->api, program->cu)) < 0 ||
        (ret = load_kernels(program)) < 0)
        return ret;
    return upload_tables(program, device->stream);
}

av_cold void ff_quality_cuda_program_uninit(QualityCudaProgram *program)
{
    for (int i = 0; i < QUALITY_CUDA_NB_KERNELS; i++)
        if (program->libraries[i])
            CHECK_CU(program->api.cuLibraryUnload(program->libraries[i]));
    if (program->tables)
        CHECK_CU(program->cu->cuMemFree(program->tables));
}

av_cold int ff_quality_cuda_plane_alloc(QualityCudaPlane *plane, const QualityCudaProgram *program,
                                        int row_size, int height)
{
    CUdeviceptr memory = 0;
    int ret;

    plane->pitch = FFALIGN(row_size, ROW_ALIGNMENT);
    ret          = CHECK_CU(program->cu->cuMemAlloc(&memory, (size_t)plane->pitch * height));
    plane->data  = (const uint8_t *)memory;
    return ret;
}

av_cold void ff_quality_cuda_plane_free(QualityCudaPlane *plane, const QualityCudaProgram *program)
{
    if (plane->data)
        CHECK_CU(program->cu->cuMemFree((CUdeviceptr)plane->data));
}

static void *address(const QualityCudaGraph *graph, const QualityCudaProgram *program,
                     QualityBuffer buffer)
{
    const CUdeviceptr starts[QUALITY_NB_MEMORIES] = {
        [QUALITY_SCRATCH] = graph->scratch,
        [QUALITY_RESULTS] = graph->sums,
        [QUALITY_ZEROED]  = graph->sums + program->plan->sizes[QUALITY_RESULTS],
        [QUALITY_TABLES]  = program->tables,
    };

    return buffer.size ? (void *)(starts[buffer.memory] + buffer.offset) : NULL;
}

static QualityCudaPass bind_pass(const QualityCudaGraph *graph, const QualityCudaProgram *program,
                                 const QualityPass *pass, const QualityCudaFrames *frames)
{
    QualityCudaPass bound = {
        .table = address(graph, program, pass->table),
        .sums  = address(graph, program, pass->sums),
    };

    for (int i = 0; i < QUALITY_PASS_BUFFERS; i++) {
        bound.sources[i] = address(graph, program, pass->sources[i]);
        bound.targets[i] = address(graph, program, pass->targets[i]);
    }
    for (int i = 0; i < QUALITY_NB_INPUTS && pass->images[i]; i++) {
        const QualityImage *image = pass->images[i];

        bound.planes[i] = image->resampler ? graph->copies[image->copy]
                                           : frames->planes[image->input][image->plane];
    }
    if (pass->stored) {
        bound.stored       = (uint8_t *)graph->copies[pass->stored->copy].data;
        bound.stored_pitch = graph->copies[pass->stored->copy].pitch;
    }
    if (pass->args)
        memcpy(&bound.own, pass->args, pass->args_size);
    return bound;
}

/** parameters[0] is the bound pass, which also gets its grid here. */
static QualityCudaLaunch describe_launch(const QualityCudaProgram *program, const QualityPass *pass,
                                         void **parameters)
{
    const QualityGroups groups = ff_quality_gpu_groups(pass, program->strips);

    ((QualityCudaPass *)parameters[0])->area = groups.grid;
    return (QualityCudaLaunch){
        .function   = program->functions[groups.kernel],
        .groups     = { groups.across, groups.down, 1 },
        .threads    = { groups.threads, 1, 1 },
        .parameters = parameters,
    };
}

static av_cold int add_node(QualityCudaGraph *graph, const QualityCudaProgram *program,
                            CUgraphNode *node, const QualityPass *pass, QualityCudaPass bound,
                            const CUgraphNode *needs, int nb_needs)
{
    const QualityCudaLaunch launch = describe_launch(program, pass, (void *[]){ &bound });

    return CHECK_CU(program->api.cuGraphAddKernelNode(node, graph->graph, nb_needs ? needs : NULL,
                                                      nb_needs, &launch));
}

static av_cold size_t sums_size(const QualityPlan *plan)
{
    return plan->sizes[QUALITY_RESULTS] + plan->sizes[QUALITY_ZEROED];
}

static av_cold int add_publishing(QualityCudaGraph *graph, const QualityCudaProgram *program)
{
    const QualityPlan *plan = program->plan;
    const QualityPass pass  = {
        .kernel   = PUBLISH_KERNEL,
        .width    = (int)(sums_size(plan) / sizeof(int64_t)),
        .height   = 1,
        .grouping = QUALITY_ITEMS,
    };
    const QualityCudaPass bound = {
        .targets   = { (uint32_t *)graph->results },
        .sums      = (int64_t *)graph->sums,
        .own.words = { (uint32_t)(plan->sizes[QUALITY_RESULTS] / sizeof(int64_t)) },
    };
    CUgraphNode node;

    return add_node(graph, program, &node, &pass, bound, graph->nodes, plan->nb_passes);
}

static av_cold int add_nodes(QualityCudaGraph *graph, const QualityCudaProgram *program)
{
    const QualityPlan *plan           = program->plan;
    const QualityCudaFrames no_frames = { 0 };
    CUgraphNode *needs                = av_calloc(plan->nb_passes, sizeof(CUgraphNode));
    int ret                           = needs ? 0 : AVERROR(ENOMEM);

    for (int i = 0; i < plan->nb_passes && ret >= 0; i++) {
        const QualityPass *pass = &plan->passes[i];
        int nb_needs            = 0;

        for (int earlier = 0; earlier < i; earlier++)
            if (ff_quality_pass_needs(pass, &plan->passes[earlier]))
                needs[nb_needs++] = graph->nodes[earlier];
        ret = add_node(graph, program, &graph->nodes[i], pass,
                       bind_pass(graph, program, pass, &no_frames), needs, nb_needs);
    }
    av_free(needs);
    return ret < 0 ? ret : add_publishing(graph, program);
}

static av_cold int alloc_copy(QualityCudaPlane *plane, const QualityCudaProgram *program,
                              const QualityImage *image)
{
    plane->step = ff_quality_sample_size(image->depth);
    plane->max  = (1u << image->depth) - 1;
    return ff_quality_cuda_plane_alloc(plane, program, image->width * plane->step, image->height);
}

av_cold int ff_quality_cuda_graph_init(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                       CUstream stream)
{
    const QualityPlan *plan   = program->plan;
    const QualityCudaApi *api = &program->api;
    const CudaFunctions *cu   = program->cu;
    int ret;

    graph->nodes  = av_calloc(plan->nb_passes, sizeof(CUgraphNode));
    graph->copies = av_calloc(plan->nb_copies, sizeof(*graph->copies));
    if (!graph->nodes || !graph->copies)
        return AVERROR(ENOMEM);
    for (int i = 0; i < plan->nb_copies; i++)
        if ((ret = alloc_copy(&graph->copies[i], program, plan->copies[i])) < 0)
            return ret;

    /* Under unified addressing the device reaches pinned memory by its host address. */
    if ((ret = CHECK_CU(api->cuMemHostAlloc((void **)&graph->results, plan->sizes[QUALITY_RESULTS],
                                            QUALITY_CU_MEMHOSTALLOC_DEVICEMAP))) < 0 ||
        (ret = CHECK_CU(cu->cuMemAlloc(&graph->scratch, plan->sizes[QUALITY_SCRATCH]))) < 0 ||
        (ret = CHECK_CU(cu->cuMemAlloc(&graph->sums, sums_size(plan)))) < 0 ||
        (ret = CHECK_CU(cu->cuMemsetD8Async(graph->sums, 0, sums_size(plan), stream))) < 0 ||
        (ret = CHECK_CU(api->cuGraphCreate(&graph->graph, 0))) < 0 ||
        (ret = add_nodes(graph, program)) < 0)
        return ret;
    return CHECK_CU(api->cuGraphInstantiateWithFlags(&graph->exec, graph->graph, 0));
}

int ff_quality_cuda_graph_launch(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                 const QualityCudaFrames *frames, CUstream stream)
{
    for (int i = 0; i < program->plan->nb_passes; i++) {
        const QualityPass *pass = &program->plan->passes[i];

        if (ff_quality_pass_reads_frames(pass)) {
            QualityCudaPass bound          = bind_pass(graph, program, pass, frames);
            const QualityCudaLaunch launch = describe_launch(program, pass, (void *[]){ &bound });
            const int ret                  = CHECK_CU(
                program->api.cuGraphExecKernelNodeSetParams(graph->exec, graph->nodes[i], &launch));

            if (ret < 0)
                return ret;
        }
    }
    return CHECK_CU(program->api.cuGraphLaunch(graph->exec, stream));
}

av_cold void ff_quality_cuda_graph_uninit(QualityCudaGraph *graph,
                                          const QualityCudaProgram *program)
{
    if (graph->exec)
        CHECK_CU(program->api.cuGraphExecDestroy(graph->exec));
    if (graph->graph)
        CHECK_CU(program->api.cuGraphDestroy(graph->graph));
    if (graph->results)
        CHECK_CU(program->api.cuMemFreeHost(graph->results));
    if (graph->sums)
        CHECK_CU(program->cu->cuMemFree(graph->sums));
    if (graph->scratch)
        CHECK_CU(program->cu->cuMemFree(graph->scratch));
    for (int i = 0; graph->copies && i < program->plan->nb_copies; i++)
        ff_quality_cuda_plane_free(&graph->copies[i], program);
}
