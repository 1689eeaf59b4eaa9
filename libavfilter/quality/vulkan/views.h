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
 * The views through which shaders read frames. A pool hands out the same few images again and
 * again, so each is viewed once. That saves host time, and only a new view can be stale.
 */

#ifndef AVFILTER_QUALITY_VULKAN_VIEWS_H
#define AVFILTER_QUALITY_VULKAN_VIEWS_H

#include "libavfilter/quality/metrics/setup.h"

#include "device.h"

/**
 * Reference-counted with av_refstruct. Its views all have one mark and are destroyed together, so
 * what is left of a destroyed view has the mark of an earlier cache.
 */
typedef struct QualityVkViewCache QualityVkViewCache;

/** The views of a pair of frames. */
typedef struct QualityVkViews {
    QualityVkViewCache *cache; ///< a reference, which keeps them alive
    unsigned mark;
    VkImageView planes[QUALITY_NB_INPUTS][QUALITY_MAX_PLANES];
} QualityVkViews;

/**
 * Finds or makes the views of a pair that is about to be submitted, in place of those in views.
 *
 * @param cache starts as NULL, and is replaced when it is full or the frames' pools change
 */
int ff_quality_vk_views_get(QualityVkDevice *device, QualityVkViewCache **cache,
                            const QualitySetup *setup,
                            const QualityPicture pictures[QUALITY_NB_INPUTS],
                            QualityVkViews *views);

#endif /* AVFILTER_QUALITY_VULKAN_VIEWS_H */
