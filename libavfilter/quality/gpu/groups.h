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
 * How a GPU shares the area of a pass among groups of threads.
 */

#ifndef AVFILTER_QUALITY_GPU_GROUPS_H
#define AVFILTER_QUALITY_GPU_GROUPS_H

#include "libavfilter/quality/metrics/plan.h"

typedef struct QualityGroups {
    enum QualityKernel kernel;
    int threads; ///< in each group
    int across, down;
    QualityGrid grid; ///< what the kernel is told
} QualityGroups;

/** What a back end prefers for the passes that walk down strips. */
typedef struct QualityStrips {
    int threads;
    int min_rows; ///< a multiple of QUALITY_STEP
    int warps;    ///< that bands should keep busy; 0 if the device has no tensor cores for them
    int reduced_bands; ///< also where the pass reads no images but a smaller scale
} QualityStrips;

QualityGroups ff_quality_gpu_groups(const QualityPass *pass, QualityStrips strips);

#endif /* AVFILTER_QUALITY_GPU_GROUPS_H */
