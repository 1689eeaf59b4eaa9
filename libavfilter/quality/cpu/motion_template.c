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
 * Motion's frame difference on the CPU.
 */

#include "libavfilter/quality/metrics/motion_math.h"

#include "pass.h"
#include "rows.h"

#define MOTION_TILE_WIDTH  960
#define MOTION_TILE_HEIGHT 64
#define MOTION_TAPS        (2 * MOTION_RADIUS + 1)
#define MOTION_SPAN        (MOTION_TILE_WIDTH + MAX_LANES)

typedef struct MotionScratch {
    int differences[MOTION_TAPS][MOTION_SPAN]; ///< by row, modulo MOTION_TAPS
    int vertical[MOTION_SPAN];
    uint16_t samples[QUALITY_NB_INPUTS][MOTION_SPAN];
} MotionScratch;

/** Brings in the last row of the window, and filters its columns. */
static av_always_inline void motion_vertical(MotionScratch *s, int n, int count, int depth)
{
    const int *a = s->differences[(n + 1) % MOTION_TAPS],
              *b = s->differences[(n + 2) % MOTION_TAPS];
    const int *c = s->differences[(n + 3) % MOTION_TAPS],
              *d = s->differences[(n + 4) % MOTION_TAPS];
    int *e       = s->differences[n % MOTION_TAPS];

    VECTORIZE
    for (int i = 0; i < count; i++) {
        e[i]           = s->samples[0][i] - s->samples[1][i];
        s->vertical[i] = motion_filter(a[i], b[i], c[i], d[i], e[i], depth);
    }
}

static av_always_inline int motion_horizontal(const int *v, int count)
{
    int sum = 0;

    VECTORIZE
    for (int i = 0; i < count; i++)
        sum += abs(
            motion_filter(v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], MOTION_HORIZONTAL_BITS));
    return sum;
}

static void motion_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const MotionArgs *args = pass->args;
    const int count        = tile.width + 2 * MOTION_RADIUS;
    MotionScratch *s       = scratch;

    /* The spare lanes, and the rows before the first whole window, must not overflow. */
    memset(s, 0, sizeof(*s));
    for (int n = 0; n < tile.height + 2 * MOTION_RADIUS; n++) {
        for (int i = 0; i < QUALITY_NB_INPUTS; i++)
            read_mirrored(s->samples[i], &pass->in[i], tile.x - MOTION_RADIUS,
                          tile.y - MOTION_RADIUS + n, count, MIRROR_SKIP_EDGE);
        motion_vertical(s, n, whole_vectors(count), args->depth);
        if (n >= 2 * MOTION_RADIUS)
            sums[0] += motion_horizontal(s->vertical, tile.width);
    }
}

static av_cold void motion_bind(CpuPass *pass)
{
    pass->run          = motion_tile;
    pass->scratch_size = sizeof(MotionScratch);
    pass->tile_width   = MOTION_TILE_WIDTH;
    pass->tile_height  = MOTION_TILE_HEIGHT;
}
