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
 * A back end for software frames that scores on a GPU until that fails, and then on the CPU. The
 * frames in flight are still held, so their pairs are scored again and the results are the same.
 *
 * Nobody asked for this GPU, so the CPU also checks some of its results. If the first are wrong,
 * the CPU takes over. Later ones fail the run, since others have been passed on unchecked.
 */

#ifndef AVFILTER_QUALITY_FALLBACK_H
#define AVFILTER_QUALITY_FALLBACK_H

#include "backend.h"

typedef struct QualityFallback {
    QualityBackend backend;
    const QualityBackend *gpu;
    int failed; ///< in any of the filter's scorers; the others follow
} QualityFallback;

/** Returns a back end for the filter whose QualityContext holds the fallback. */
const QualityBackend *ff_quality_fallback_init(QualityFallback *fallback,
                                               const QualityBackend *gpu);

#endif /* AVFILTER_QUALITY_FALLBACK_H */
