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
 * A back end runs a plan on pairs of pictures, and keeps nothing from one pair to the next.
 */

#ifndef AVFILTER_QUALITY_BACKEND_H
#define AVFILTER_QUALITY_BACKEND_H

#include "libavfilter/avfilter.h"

#include "devices.h"
#include "metrics/plan.h"
#include "picture.h"
#include "upload.h"

#define QUALITY_MAX_SLOTS 8

/** A back end's state for one plan. A filter may have several at once. */
typedef struct QualityScorer QualityScorer;

typedef struct QualityBackend {
    const char *name;
    enum AVPixelFormat hw_format; ///< of the frames that it takes besides software ones, or NONE
    int nb_slots;                 ///< pairs in flight, up to QUALITY_MAX_SLOTS
    size_t scorer_size;
    /* NULL for the CPU. */
    const QualityDriver *driver;
    const QualityTransfer *transfer;

    /**
     * Prepares a zeroed scorer for frames from the devices of the given pictures only. The plan
     * outlives the scorer; the pictures need not. uninit() follows even a failure.
     */
    int (*init)(QualityScorer *scorer, AVFilterContext *ctx, const QualityPlan *plan,
                const QualityPicture pictures[QUALITY_NB_INPUTS]);

    /**
     * Starts on a pair in an idle slot, without waiting for a device. The caller keeps both frames
     * until it has collected the slot or, after any error, until uninit() has returned.
     */
    int (*submit)(QualityScorer *scorer, int slot,
                  const QualityPicture pictures[QUALITY_NB_INPUTS]);

    /**
     * Makes a slot idle and points to its results, which last until its next submit(). Returns
     * AVERROR(EAGAIN) if they are not ready and wait is 0.
     * After any other error only uninit() may be called.
     */
    int (*collect)(QualityScorer *scorer, int slot, int wait, const int64_t **results);

    /** Waits for the work in flight and frees all but the scorer itself. */
    void (*uninit)(QualityScorer *scorer);
} QualityBackend;

extern const QualityBackend ff_quality_cpu_backend, ff_quality_cuda_backend,
    ff_quality_vulkan_backend;

/** NULL if the build has none for such devices. */
const QualityBackend *ff_quality_gpu_backend(enum AVHWDeviceType type);

#endif /* AVFILTER_QUALITY_BACKEND_H */
