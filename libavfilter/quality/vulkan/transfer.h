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
 * Uploads through host-visible buffers, on the transfer queues. The frames are FFmpeg's own, so
 * their semaphores order each upload before its readers, and after those of the picture before.
 */

#ifndef AVFILTER_QUALITY_VULKAN_TRANSFER_H
#define AVFILTER_QUALITY_VULKAN_TRANSFER_H

#include "libavfilter/quality/upload.h"

extern const QualityTransfer ff_quality_vk_transfer;

#endif /* AVFILTER_QUALITY_VULKAN_TRANSFER_H */
