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
 * The kernel launches that score one pair on a GPU. The metrics write the plan
 * and the CUDA and Vulkan back ends run it, so neither knows of any metric.
 */

#ifndef AVFILTER_QUALITY_METRICS_PLAN_H
#define AVFILTER_QUALITY_METRICS_PLAN_H

#include <stdint.h>

#include "kernel_args.h"
#include "metric.h"
#include "setup.h"

/** X(file_variant): kernels/file.cu built with VARIANT_variant. The Makefile has the same list. */
#define QUALITY_KERNELS(X)                                                                         \
    X(psnr_u8)                                                                                     \
    X(psnr_u16)                                                                                    \
    X(psnr_hvs_u8)                                                                                 \
    X(psnr_hvs_u16)                                                                                \
    X(psnr_hvs_wide)                                                                               \
    X(resample_u8)                                                                                 \
    X(resample_u8to16)                                                                             \
    X(resample_u16)                                                                                \
    X(ssim_u8)                                                                                     \
    X(ssim_u16)                                                                                    \
    X(ssim_middle)                                                                                 \
    X(ssim_last)                                                                                   \
    X(ssim_box_u8)                                                                                 \
    X(ssim_box_u16)                                                                                \
    X(vif_u8)                                                                                      \
    X(vif_u16)                                                                                     \
    X(vif_scale1)                                                                                  \
    X(vif_scale2)                                                                                  \
    X(vif_scale3)

enum QualityKernel {
#define X(name) QUALITY_KERNEL_##name,
    QUALITY_KERNELS(X)
#undef X
    QUALITY_NB_KERNELS
};

#define QUALITY_MAX_PASSES 32
#define QUALITY_NO_PLANE   (-1)

typedef struct QualityPass {
    enum QualityKernel kernel;
    int threads; ///< in a group; the same for all passes of a kernel
    int groups_x, groups_y;

    /**
     * The plane behind load_sample(), or QUALITY_NO_PLANE. A metric reads it from both inputs:
     * from the resampled copy where the setup has a resampler, else from the frame.
     */
    int plane;
    /**
     * For a resampling pass, the input: load_sample(0, ...) reads that input's frame and
     * store_sample() writes its resampled copy. Otherwise -1.
     */
    int resamples;

    /**
     * A pass needs only passes of lower stages: the resampling ones, which are stage 0, and, past
     * stage 1, the pass before it in the plan.
     */
    int stage;
    QualityKernelArgs args;
} QualityPass;

typedef struct QualityPlan {
    QualityPass passes[QUALITY_MAX_PASSES]; ///< in an order in which they may run
    int nb_passes;
    int strip_threads;
    size_t scratch_words; ///< for each pair that is running; it needs no clearing
    uint32_t *tables;     ///< read-only, for all pairs
    size_t table_words;
} QualityPlan;

/**
 * @param strip_threads QUALITY_WIDE_GROUP for CUDA, QUALITY_GROUP for Vulkan
 *
 * Leaves nothing to free on failure.
 */
int ff_quality_plan_init(QualityPlan *plan, const QualitySetup *setup, int strip_threads);

void ff_quality_plan_uninit(QualityPlan *plan);

/* For the metrics' plan(). */

/** Appends a stage 1 pass of QUALITY_GROUP threads over a plane; the caller sets its groups. */
QualityPass *ff_quality_plan_pass(QualityPlan *plan, const QualitySetup *setup,
                                  enum QualityKernel kernel, int plane, int first_sum);

/** Sets the groups of a pass so that each covers a tile of columns x rows of its plane. */
void ff_quality_plan_tiles(QualityPass *pass, int columns, int rows);

/** Makes a pass cover width x height samples in strips. */
void ff_quality_plan_strips(const QualityPlan *plan, QualityPass *pass, int width, int height);

/** Appends the pass that resamples a plane of an input. */
int ff_quality_plan_resampling(QualityPlan *plan, const QualitySetup *setup, int input, int plane);

/** Reserves scratch memory and returns its position. */
int ff_quality_plan_scratch(QualityPlan *plan, size_t words);

/** Appends to the tables; data may be NULL for zeros. Returns the position or an error. */
int ff_quality_plan_table(QualityPlan *plan, const void *data, size_t words);

/** The index of a metric's sum in QualitySums, taken as one array. */
static inline int ff_quality_sum_index(enum QualityMetricId metric, int sum)
{
    return (int)metric * QUALITY_METRIC_MAX_SUMS + sum;
}

#endif /* AVFILTER_QUALITY_METRICS_PLAN_H */
