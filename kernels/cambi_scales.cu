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
 * CAMBI's scales 1 to 4, each the mode of every other pixel of the one before. The area is that
 * of scale 1. A group keeps the unfiltered pixels of scales 2 to 4 in shared memory.
 */

#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8
#define ARGS            CambiScalesArgs

#include "libavfilter/quality/metrics/cambi_math.h"

#include "libavfilter/quality/kernels/device.h"

#define OWN_SIDE(scale) (2 * CAMBI_SCALES_TILE >> (scale))
#define SIDE(scale)     (CAMBI_MARGIN_BEFORE(scale) + OWN_SIDE(scale) + CAMBI_MARGIN_AFTER(scale))
#define LEFT(scale)     (GROUP_X * OWN_SIDE(scale) - CAMBI_MARGIN_BEFORE(scale))
#define TOP(scale)      (GROUP_Y * OWN_SIDE(scale) - CAMBI_MARGIN_BEFORE(scale))
/* Successive scales take turns in two areas. */
#define START(scale) ((scale) % 2 * SIDE(2) * SIDE(2))

SHARED int unfiltered[SIDE(2) * SIDE(2) + SIDE(3) * SIDE(3)];

Q_FUNCTION int unfiltered_at(PASS_PARAMETER int scale, int x, int y)
{
    if (scale == 1)
        return Q_CAST(int, load_source16(0, 2 * (y * args.width + x)));
    return unfiltered[START(scale) + (y - TOP(scale)) * SIDE(scale) + x - LEFT(scale)];
}

Q_FUNCTION int filtered_at(PASS_PARAMETER CambiScale scale, int x, int y)
{
    const int left  = Q_MAX(x - 1, 0);
    const int right = Q_MIN(x + 1, scale.width - 1);
    const int pixel = unfiltered_at(PASS scale.index, x, y);
    int rows[3];

    if (y == 0 || y == scale.height - 1)
        return pixel;
    Q_UNROLL
    for (int i = 0; i < 3; i++)
        rows[i] = cambi_row_mode(unfiltered_at(PASS scale.index, left, y - 1 + i),
                                 i == 1 ? pixel : unfiltered_at(PASS scale.index, x, y - 1 + i),
                                 unfiltered_at(PASS scale.index, right, y - 1 + i));
    return cambi_mode(pixel, rows[0], rows[1], rows[2]);
}

Q_FUNCTION void store_scale(PASS_PARAMETER CambiScale scale)
{
    const int side = OWN_SIDE(scale.index);

    for (int i = THREAD; i < side * side; i += THREADS) {
        const int x = GROUP_X * side + i % side;
        const int y = GROUP_Y * side + i / side;

        if (x < scale.width && y < scale.height)
            store_target16(0, scale.first + y * scale.width + x, filtered_at(PASS scale, x, y));
    }
}

Q_FUNCTION void keep_next_scale(PASS_PARAMETER CambiScale scale)
{
    const int next = scale.index + 1;

    for (int i = THREAD; i < SIDE(next) * SIDE(next); i += THREADS) {
        const int x = 2 * (LEFT(next) + i % SIDE(next));
        const int y = 2 * (TOP(next) + i / SIDE(next));

        if (x >= 0 && x < scale.width && y >= 0 && y < scale.height)
            unfiltered[START(next) + i] = filtered_at(PASS scale, x, y);
    }
    sync_group();
}

KERNEL
{
    CambiScale scale = cambi_next_scale(cambi_first_scale(args.width, args.height));

    /* The target starts at scale 1. */
    scale.first = 0;
    Q_UNROLL
    for (int index = 1; index < CAMBI_SCALES; index++) {
        store_scale(PASS scale);
        if (index < CAMBI_SCALES - 1)
            keep_next_scale(PASS scale);
        scale = cambi_next_scale(scale);
    }
}
