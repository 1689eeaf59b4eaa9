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

#ifndef AVFILTER_TESTS_QUALITY_FAULTS_H
#define AVFILTER_TESTS_QUALITY_FAULTS_H

#include "libavutil/buffer.h"

/** Counts an allocation, and says whether it is the one to fail. */
int fault_due(void);

/** Counts allocations made (positive) or given back (negative). */
void fault_count_held(int change);

/** Makes the Vulkan objects of later users of a device count as allocations. */
void fault_wrap_vulkan(AVBufferRef *device);

#endif /* AVFILTER_TESTS_QUALITY_FAULTS_H */
