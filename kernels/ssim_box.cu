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
 * SSIM's reduction of both pictures by boxes, a thread for each box, into the
 * planes that ssim.cu reads.
 *
 * params: the side of a box, the bits of the scale of its sum, the source's width and height
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/kernels/device.h"
#include "libavfilter/quality/ssim_math.h"

KERNEL
{
    const int factor   = args.params[0];
    const float scale  = Q_BITS_FLOAT(Q_CAST(uint32_t, args.params[1]));
    const int x        = GROUP_X * THREADS + THREAD;
    const int target   = args.target + GROUP_Y * args.width + x;
    uint32_t reference = 0u, distorted = 0u;

    if (x >= args.width)
        return;

    for (int i = 0; i < factor; i++) {
        const int row =
            quality_mirror_repeat_edge(ssim_box_start(GROUP_Y, factor) + i, args.params[3]);

        for (int j = 0; j < factor; j++) {
            const int column =
                quality_mirror_repeat_edge(ssim_box_start(x, factor) + j, args.params[2]);

            reference += load_sample(REFERENCE, column, row);
            distorted += load_sample(DISTORTED, column, row);
        }
    }
    store_scratch(target, Q_FLOAT_BITS(Q_CAST(float, reference) * scale));
    store_scratch(target + args.width * args.height,
                  Q_FLOAT_BITS(Q_CAST(float, distorted) * scale));
}
