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
 * The pass graph: the work that turns one pair of pictures into integer results.
 *
 * Features write it and all back ends run it, so no back end knows any feature. A pass is one
 * kernel run over an area. It names the images and buffers that it reads and writes, and the
 * order of the passes follows from that. MS-SSIM, for example, is five passes: each reads the
 * buffer of half-size pictures that the one before wrote, and adds to the results.
 */

#ifndef AVFILTER_QUALITY_METRICS_PLAN_H
#define AVFILTER_QUALITY_METRICS_PLAN_H

#include <stddef.h>
#include <stdint.h>

#include "kernel_args.h"
#include "setup.h"

enum QualityKernel {
#define QUALITY_KERNEL(file, variant) QUALITY_KERNEL_##file##_##variant,
#include "kernel_list.inc"
    QUALITY_NB_KERNELS
};

/** A back end allocates each kind of memory in one piece. Nothing lasts from pair to pair. */
enum QualityMemory {
    QUALITY_SCRATCH, ///< holds anything until it is written
    QUALITY_ZEROED,  ///< starts as zeros
    QUALITY_RESULTS, ///< starts as zeros, and is read back as int64_t
    QUALITY_TABLES,  ///< constants
    QUALITY_NB_MEMORIES,
};

/** Whole cache lines, at offsets that every Vulkan device can bind. */
#define QUALITY_BUFFER_ALIGNMENT 256

/** A range of bytes in one kind of memory. A size of 0 stands for no buffer. */
typedef struct QualityBuffer {
    enum QualityMemory memory;
    size_t offset, size;
} QualityBuffer;

/** A plane of samples: one of a frame, or a resampled copy of that, which a pass makes. */
typedef struct QualityImage {
    enum QualityInput input;
    int plane;
    int width, height, depth;
    QualityResampler *resampler; ///< NULL for the frame's own plane
    int copy;                    ///< for a copy, its index in QualityPlan.copies
} QualityImage;

/** How a GPU shares the area of a pass among groups of threads. */
enum QualityGrouping {
    QUALITY_TILES,  ///< a group covers group_width x group_height
    QUALITY_STRIPS, ///< a group walks down a strip, as kernels/strip.h does
    QUALITY_BANDS,  ///< strips, but with tensor cores each warp of matrix_kernel walks along a band
    QUALITY_ITEMS,  ///< a thread for each place of the area, row by row, in one row of groups
};

typedef struct QualityPass {
    enum QualityKernel kernel, matrix_kernel;
    int width, height; ///< the area

    enum QualityGrouping grouping;
    int group_width, group_height;
    int threads; ///< in a group; 0 for QUALITY_GROUP. Equal for all passes of a kernel.

    /* What it reads. With one image, images[1] is NULL. */
    const QualityImage *images[QUALITY_NB_INPUTS];
    QualityBuffer sources[QUALITY_PASS_BUFFERS];
    QualityBuffer table;

    /*
     * What it writes. All writers of a buffer come before its readers, and do not wait for each
     * other. The layout of scratch memory is up to the kernels of each back end.
     */
    const QualityImage *stored;
    QualityBuffer targets[QUALITY_PASS_BUFFERS];
    QualityBuffer sums; ///< 64-bit integers that it adds to, in zeroed memory or the results

    /** The kernel's own structure, of at most QUALITY_ARGS_SIZE bytes; see QUALITY_ARGS(). */
    const void *args;
    size_t args_size;
} QualityPass;

/** In the initialiser of a QualityPass. */
#define QUALITY_ARGS(variable) .args = &(variable), .args_size = sizeof(variable)

typedef struct QualityPlan {
    void *log_ctx; ///< NULL if the plan is not to warn of anything
    QualitySetup setup;

    QualityPass *passes; ///< in an order in which they can run
    int nb_passes;
    QualityImage planes[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
    QualityImage **copies;
    int nb_copies;

    size_t sizes[QUALITY_NB_MEMORIES]; ///< multiples of QUALITY_BUFFER_ALIGNMENT, and never 0
    uint8_t *tables;
    QualityBuffer *results; ///< of each feature, by its index

    /** The first failure. After one the functions below do nothing, so plan() need not check. */
    int error;
} QualityPlan;

/** The plan must not be moved. ff_quality_plan_uninit() follows even a failure. */
int ff_quality_plan_init(void *log_ctx, QualityPlan *plan, const QualityRequest *request,
                         const QualityLayout inputs[QUALITY_NB_INPUTS]);

/** Accepts a zeroed plan, and leaves one. */
void ff_quality_plan_uninit(QualityPlan *plan);

/** Whether a pass reads something that another writes. */
int ff_quality_pass_needs(const QualityPass *pass, const QualityPass *other);

/** Whether a pass reads a frame's own planes, whose addresses change with each pair. */
int ff_quality_pass_reads_frames(const QualityPass *pass);

/** The index of a feature's first result among those of a pair. */
static inline size_t ff_quality_first_result(const QualityPlan *plan, const QualityFeature *feature)
{
    return plan->results[feature->index].offset / sizeof(int64_t);
}

/** Turns the results of a pair into scores, each at the index of its key. */
int ff_quality_plan_score(const QualityPlan *plan, const int64_t *results, QualityScore *scores);

/* For QualityFeatureType.plan(). */

/** Appends a copy of a pass, and of its arguments. */
void ff_quality_plan_pass(QualityPlan *plan, const QualityPass *pass);

/**
 * A plane of an input at the reference's size and at a depth no less than its own. If that takes
 * resampling, the pass for it is added the first time.
 */
const QualityImage *ff_quality_plan_image(QualityPlan *plan, enum QualityInput input, int plane,
                                          int depth);

/** In the initialiser of a QualityPass: a plane of both inputs, at a given or the scored depth. */
#define QUALITY_IMAGES_AT(plan, plane, depth)                                                      \
    .images = { ff_quality_plan_image(plan, QUALITY_DISTORTED, plane, depth),                      \
                ff_quality_plan_image(plan, QUALITY_REFERENCE, plane, depth) }
#define QUALITY_BOTH_IMAGES(plan, plane) QUALITY_IMAGES_AT(plan, plane, (plan)->setup.depth)

/** Reserves scratch or zeroed memory. */
QualityBuffer ff_quality_plan_buffer(QualityPlan *plan, enum QualityMemory memory, size_t size);

/** Reserves scratch memory for a plane of each input, with room to align their rows. */
QualityBuffer ff_quality_plan_planes(QualityPlan *plan, int width, int height, int sample_size);

/** Reserves so many results for each of count features, side by side in one buffer. */
QualityBuffer ff_quality_plan_results(QualityPlan *plan, const QualityFeature *const *features,
                                      int count, size_t nb_results);

/** Adds a table, unless an earlier pass has one with the same contents. */
QualityBuffer ff_quality_plan_table(QualityPlan *plan, const void *data, size_t size);

/** Turns a pass into the next of a chain, which reads its targets instead of any images. */
void ff_quality_pass_follow(QualityPass *pass, int width, int height);

/** Some of a buffer's 64-bit integers, for QualityPass.sums. */
static inline QualityBuffer ff_quality_sums(QualityBuffer buffer, size_t first, size_t count)
{
    return (QualityBuffer){ buffer.memory, buffer.offset + first * sizeof(int64_t),
                            count * sizeof(int64_t) };
}

/** The bytes from row to row that ff_quality_plan_planes() has room for. */
static inline size_t ff_quality_aligned_row(int width, int sample_size)
{
    return FFALIGN((size_t)width * sample_size, 64);
}

/** Adds the pass that makes a copy; see plan_resample.c. */
void ff_quality_plan_resampling(QualityPlan *plan, const QualityImage *source,
                                const QualityImage *copy);

#endif /* AVFILTER_QUALITY_METRICS_PLAN_H */
