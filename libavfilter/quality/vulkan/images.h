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
 * Planes as images of unsigned integers: those of frames, and resampled copies.
 */

#ifndef AVFILTER_QUALITY_VULKAN_IMAGES_H
#define AVFILTER_QUALITY_VULKAN_IMAGES_H

#include "libavfilter/quality/picture.h"

#include "device.h"

typedef struct QualityVkImage {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} QualityVkImage;

/** Marks are 1 to this. The view of a QualityVkImage reads as 0. */
#define QUALITY_VK_NB_MARKS 3

/**
 * Creates a view whose red component holds the stored values of Y, Cb or Cr of a frame,
 * and whose green and blue hold the two bits of the mark.
 */
int ff_quality_vk_view_plane(QualityVkDevice *device, VkImageView *view, const AVFrame *frame,
                             const QualityLayout *layout, int plane, unsigned mark);

/** Accepts a null view, and leaves one. */
void ff_quality_vk_view_free(QualityVkDevice *device, VkImageView *view);

/** Creates a plane that shaders write and read. uninit() follows even a failure. */
int ff_quality_vk_image_init(QualityVkDevice *device, QualityVkImage *image, int width, int height,
                             int depth);

/** Accepts a zeroed image. */
void ff_quality_vk_image_uninit(QualityVkDevice *device, QualityVkImage *image);

/** The barrier that discards an image's contents once shaders are done with them, for another to write. */
VkImageMemoryBarrier2 ff_quality_vk_image_discard(const QualityVkImage *image);

#endif /* AVFILTER_QUALITY_VULKAN_IMAGES_H */
