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

#include "libavutil/cuda_check.h"

#include "libavfilter/quality/gpu/loader.h"

#include "graph.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(program->ctx, program->cu, x)

#define PUBLISH_KERNEL QUALITY_NB_KERNELS
#define NB_SUMS        (QUALITY_NB_METRICS * QUALITY_METRIC_MAX_SUMS)
#define ROW_ALIGNMENT  128
#define TURING         75

#define ALL_KERNELS(X) QUALITY_KERNELS(X) X(publish_sums)

#define X(name)                                                                                    \
    extern const unsigned char ff_quality_##name##_ptx_data[];                                     \
    extern const unsigned int ff_quality_##name##_ptx_len;
ALL_KERNELS(X)
#undef X

static const QualityKernelCode codes[QUALITY_CUDA_NB_KERNELS] = {
#define X(name) { ff_quality_##name##_ptx_data, &ff_quality_##name##_ptx_len },
    ALL_KERNELS(X)
#undef X
};

static const char *const names[QUALITY_CUDA_NB_KERNELS] = {
#define X(name) "quality_" #name,
    ALL_KERNELS(X)
#undef X
};

static const QualityPass publish = {
    .kernel   = PUBLISH_KERNEL,
    .threads  = QUALITY_GROUP,
    .groups_x = (NB_SUMS + QUALITY_GROUP - 1) / QUALITY_GROUP,
    .groups_y = 1,
};

static av_cold int check_chip(const QualityCudaProgram *program, const AVCUDADeviceContext *device)
{
    int major, minor;
    const int ret = CHECK_CU(
        program->cu->cuDeviceComputeCapability(&major, &minor, device->internal->cuda_device));

    if (ret >= 0 && major * 10 + minor < TURING) {
        av_log(program->ctx, AV_LOG_ERROR,
               "This GPU has compute capability %d.%d, but 7.5 (Turing) is needed. "
               "Use quality_vulkan or quality.\n",
               major, minor);
        return AVERROR(ENOSYS);
    }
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

static av_cold int load_kernel(void *opaque, const QualityPass *pass, const uint8_t *ptx,
                               av_unused size_t size)
{
    QualityCudaProgram *program = opaque;
    CUcontext context;
    int ret;

    if ((ret = CHECK_CU(program->cu->cuCtxPushCurrent(program->device->cuda_ctx))) < 0)
        return ret;
    ret = load_library(program, pass->kernel, ptx);
    CHECK_CU(program->cu->cuCtxPopCurrent(&context));
    return ret;
}

static av_cold int load_kernels(QualityCudaProgram *program)
{
    const QualityLoader loader = { .codes = codes, .load = load_kernel, .opaque = program };
    const QualityPlan *plan    = &program->plan;
    const int ret = ff_quality_load_kernels(program->ctx, &loader, plan->passes, plan->nb_passes);

    return ret < 0 ? ret : ff_quality_load_kernels(program->ctx, &loader, &publish, 1);
}

static av_cold int upload_tables(QualityCudaProgram *program, CUstream stream)
{
    const size_t size = program->plan.table_words * sizeof(*program->plan.tables);
    int ret;

    if ((ret = CHECK_CU(program->cu->cuMemAlloc(&program->tables, size))) < 0 ||
        (ret = CHECK_CU(program->cu->cuMemcpyHtoDAsync(program->tables, program->plan.tables, size,
                                                       stream))) < 0)
        return ret;
    return CHECK_CU(program->cu->cuStreamSynchronize(stream));
}

av_cold int ff_quality_cuda_program_init(QualityCudaProgram *program, AVFilterContext *ctx,
                                         const QualitySetup *setup, AVCUDADeviceContext *device)
{
    int ret;

    program->ctx    = ctx;
    program->setup  = setup;
    program->device = device;
    program->cu     = device->internal->cuda_dl;

    if ((ret = check_chip(program, device)) < 0 ||
        (ret = ff_quality_cuda_load_api(ctx, &program->api, program->cu)) < 0 ||
        (ret = ff_quality_plan_init(&program->plan, setup, QUALITY_WIDE_GROUP)) < 0 ||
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

static QualityCudaPass bind_pass(const QualityCudaGraph *graph, const QualityCudaProgram *program,
                                 const QualityPass *pass, const QualityCudaFrames *frames)
{
    QualityCudaPass bound = {
        .kernel_args = pass->args,
        .scratch     = (uint32_t *)graph->scratch,
        .tables      = (const uint32_t *)program->tables,
        .sums        = (int64_t *)graph->sums,
    };

    if (pass->resamples >= 0) {
        const QualityCudaPlane *target = &graph->resampled[pass->resamples][pass->plane];

        bound.planes[0]    = frames->planes[pass->resamples][pass->plane];
        bound.target       = (uint8_t *)target->data;
        bound.target_pitch = target->pitch;
    } else if (pass->plane != QUALITY_NO_PLANE) {
        for (int i = 0; i < QUALITY_NB_INPUTS; i++)
            bound.planes[i] = program->setup->resamplers[i][pass->plane]
                                  ? graph->resampled[i][pass->plane]
                                  : frames->planes[i][pass->plane];
    }
    return bound;
}

static QualityCudaLaunch describe_launch(const QualityCudaProgram *program, const QualityPass *pass,
                                         void **parameters)
{
    return (QualityCudaLaunch){
        .function   = program->functions[pass->kernel],
        .groups     = { pass->groups_x, pass->groups_y, 1 },
        .threads    = { pass->threads, 1, 1 },
        .parameters = parameters,
    };
}

/** Adds node index, which waits for the nb_needs nodes from first_need on. */
static av_cold int add_node(QualityCudaGraph *graph, const QualityCudaProgram *program, int index,
                            const QualityPass *pass, QualityCudaPass bound, int first_need,
                            int nb_needs)
{
    const QualityCudaLaunch launch = describe_launch(program, pass, (void *[]){ &bound });

    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it takes counts of passes for negative
    return CHECK_CU(program->api.cuGraphAddKernelNode(&graph->nodes[index], graph->graph,
                                                      nb_needs ? &graph->nodes[first_need] : NULL,
                                                      nb_needs, &launch));
}

static av_cold int add_nodes(QualityCudaGraph *graph, const QualityCudaProgram *program)
{
    const QualityPlan *plan           = &program->plan;
    const QualityCudaFrames no_frames = { 0 };
    const QualityCudaPass results     = {
        .kernel_args.width = NB_SUMS,
        .target            = (uint8_t *)graph->results,
        .sums              = (int64_t *)graph->sums,
    };
    int nb_resamplings = 0;

    for (int i = 0; i < plan->nb_passes; i++) {
        const QualityPass *pass = &plan->passes[i];
        const int first_need    = pass->stage > 1 ? i - 1 : 0;
        const int nb_needs      = pass->stage == 1 ? nb_resamplings : pass->stage > 1;
        const int ret = add_node(graph, program, i, pass,
                                 bind_pass(graph, program, pass, &no_frames), first_need, nb_needs);

        if (ret < 0)
            return ret;
        nb_resamplings += pass->stage == 0;
    }
    return add_node(graph, program, plan->nb_passes, &publish, results, 0, plan->nb_passes);
}

static av_cold int alloc_resampled(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                   const QualityPass *pass)
{
    QualityCudaPlane *plane = &graph->resampled[pass->resamples][pass->plane];

    plane->step = ff_quality_sample_size(pass->args.depth);
    plane->max  = (1u << pass->args.depth) - 1;
    return ff_quality_cuda_plane_alloc(plane, program, pass->args.width * plane->step,
                                       pass->args.height);
}

av_cold int ff_quality_cuda_graph_init(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                       CUstream stream)
{
    const QualityPlan *plan   = &program->plan;
    const QualityCudaApi *api = &program->api;
    const CudaFunctions *cu   = program->cu;
    int ret;

    for (int i = 0; i < plan->nb_passes && plan->passes[i].resamples >= 0; i++)
        if ((ret = alloc_resampled(graph, program, &plan->passes[i])) < 0)
            return ret;

    /* Under unified addressing the device reaches pinned memory by its host address. */
    if ((ret = CHECK_CU(api->cuMemHostAlloc((void **)&graph->results, sizeof(QualitySums),
                                            QUALITY_CU_MEMHOSTALLOC_DEVICEMAP))) < 0 ||
        (ret = CHECK_CU(cu->cuMemAlloc(&graph->scratch, plan->scratch_words * sizeof(uint32_t)))) <
            0 ||
        (ret = CHECK_CU(cu->cuMemAlloc(&graph->sums, sizeof(QualitySums)))) < 0 ||
        (ret = CHECK_CU(cu->cuMemsetD8Async(graph->sums, 0, sizeof(QualitySums), stream))) < 0 ||
        (ret = CHECK_CU(api->cuGraphCreate(&graph->graph, 0))) < 0 ||
        (ret = add_nodes(graph, program)) < 0)
        return ret;
    return CHECK_CU(api->cuGraphInstantiateWithFlags(&graph->exec, graph->graph, 0));
}

int ff_quality_cuda_graph_launch(QualityCudaGraph *graph, const QualityCudaProgram *program,
                                 const QualityCudaFrames *frames, CUstream stream)
{
    for (int i = 0; i < program->plan.nb_passes; i++) {
        const QualityPass *pass = &program->plan.passes[i];

        if (pass->plane != QUALITY_NO_PLANE) {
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
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        for (int plane = 0; plane < QUALITY_MAX_PLANES; plane++)
            ff_quality_cuda_plane_free(&graph->resampled[i][plane], program);
}
