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
 * One scale of MS-SSIM and the pictures of the next, or SSIM of reduced pictures.
 *
 * The scratch memory holds a float plane of the reference, then one of the
 * distorted picture. The window is also evaluated where it does not fit, on
 * mirrored samples that the next scale needs anyway, but not counted there.
 */

#if defined(VARIANT_u8)
#define SAMPLE_SIZE 1
#elif defined(VARIANT_u16)
#define SAMPLE_SIZE 2
#endif

#ifdef VARIANT_last
#define HAS_NEXT_SCALE 0
#else
#define HAS_NEXT_SCALE 1
#endif

#define ARGS            SsimArgs
#define GROUP_SIZE      QUALITY_WIDE_GROUP
#define RESIDENT_GROUPS 3

#include "libavfilter/quality/metrics/ssim_math.h"

#include "libavfilter/quality/kernels/device.h"

#define RADIUS SSIM_RADIUS
#define WINDOW (QUALITY_STEP + 2 * RADIUS)
#define MIRROR quality_mirror_repeat_edge
/* The last six threads own no column, which leaves room for the padding within 48 KiB. */
#define PITCH (THREADS - SHARED_PADDING)

/* The planes in shared memory, by their first row. */
#define SQUARES_X 0
#define SQUARES_Y (1 * QUALITY_STEP)
#define PRODUCTS  (2 * QUALITY_STEP)
#define MEANS_X   (SHARED_IS_SCARCE != 0 ? 0 : 3 * QUALITY_STEP)
#define MEANS_Y   (MEANS_X + QUALITY_STEP)
#define NEXT_X    (MEANS_Y + QUALITY_STEP)
#define NEXT_Y    (NEXT_X + QUALITY_STEP / 2)

SHARED float columns[(NEXT_X + QUALITY_STEP) * PITCH];

#define Moment float

Q_STRUCT(Totals)
{
    int64_t contrast;
    int64_t structure;
    int64_t luminance;
    int64_t product;
};

Q_STRUCT(Pair)
{
    float x;
    float y;
};

Q_FUNCTION Pair load_pair(PASS_PARAMETER int x, int y)
{
    Pair pair;

#ifdef SAMPLE_SIZE
    const float scale = SAMPLE_SIZE == 1 ? 1.0f : ssim_sample_scale(args.depth);

    pair.x = Q_CAST(float, load_sample(REFERENCE, x, y)) * scale;
    pair.y = Q_CAST(float, load_sample(DISTORTED, x, y)) * scale;
#else
    pair.x = Q_BITS_FLOAT(load_source(0, y * grid.width + x));
    pair.y = Q_BITS_FLOAT(load_source(0, (grid.height + y) * grid.width + x));
#endif
    return pair;
}

Q_FUNCTION void filter_column(const float v[WINDOW], int plane)
{
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        const Q_EXACT float mean = SSIM_WINDOW(v, RADIUS + i);

        columns[(plane + i) * PITCH + THREAD] = mean;
    }
}

Q_FUNCTION void filter_products(const Pair window[WINDOW], int plane)
{
    Q_EXACT float v[WINDOW];

    Q_UNROLL
    for (int i = 0; i < WINDOW; i++)
        v[i] = (plane == SQUARES_Y ? window[i].y : window[i].x) *
               (plane == SQUARES_X ? window[i].x : window[i].y);
    filter_column(v, plane);
}

Q_FUNCTION void filter_samples(const Pair window[WINDOW])
{
    Q_UNROLL
    for (int picture = 0; picture < 2; picture++) {
        float v[WINDOW];

        Q_UNROLL
        for (int i = 0; i < WINDOW; i++)
            v[i] = picture == 0 ? window[i].x : window[i].y;
        filter_column(v, picture == 0 ? MEANS_X : MEANS_Y);
#if HAS_NEXT_SCALE
        Q_UNROLL
        for (int i = 0; i < QUALITY_STEP / 2; i++) {
            const Q_EXACT float low = MS_SSIM_LOW_PASS(v, RADIUS + 2 * i);

            columns[((picture == 0 ? NEXT_X : NEXT_Y) + i) * PITCH + THREAD] = low;
        }
#endif
    }
}

Q_FUNCTION void filter_row(int row, int column, Q_INOUT float means[QUALITY_STEP])
{
    float v[WINDOW];

    Q_UNROLL
    for (int i = 0; i < WINDOW; i++)
        v[i] = columns[row * PITCH + column + i];
    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        const Q_EXACT float mean = SSIM_WINDOW(v, RADIUS + i);

        means[i] = mean;
    }
}

Q_FUNCTION Totals add_pixels(PASS_PARAMETER Totals totals, const float xx[QUALITY_STEP],
                             const float yy[QUALITY_STEP], const float xy[QUALITY_STEP], int row,
                             int column, int x, int y)
{
    float mean_x[QUALITY_STEP], mean_y[QUALITY_STEP];
    SsimLoss sum = { 0, 0, 0, 0 };

    if (y < RADIUS || y >= grid.height - RADIUS)
        return totals;

    filter_row(MEANS_X + row, column, mean_x);
    filter_row(MEANS_Y + row, column, mean_y);

    Q_UNROLL
    for (int i = 0; i < QUALITY_STEP; i++) {
        const SsimLoss loss = ssim_loss(mean_x[i], mean_y[i], xx[i], yy[i], xy[i]);
        const bool fits =
            Q_CAST(uint32_t, x + i - RADIUS) < Q_CAST(uint32_t, grid.width - 2 * RADIUS);

        sum.contrast  += fits ? loss.contrast : 0;
        sum.structure += fits ? loss.structure : 0;
        sum.luminance += fits ? loss.luminance : 0;
        sum.product   += fits ? loss.product : 0;
    }
    totals.contrast  += sum.contrast;
    totals.structure += sum.structure;
    totals.luminance += sum.luminance;
    totals.product   += sum.product;
    return totals;
}

#if HAS_NEXT_SCALE
Q_FUNCTION void store_next_scale(PASS_PARAMETER int row, int column, int x, int y)
{
    const int width  = (grid.width + 1) >> 1;
    const int height = (grid.height + 1) >> 1;

    Q_UNROLL
    for (int picture = 0; picture < 2; picture++) {
        float v[WINDOW];

        Q_UNROLL
        for (int i = 0; i <= RADIUS + 2 + MS_SSIM_LP_RADIUS; i++)
            v[i] = columns[((picture == 0 ? NEXT_X : NEXT_Y) + row) * PITCH + column + i];
        Q_UNROLL
        for (int i = 0; i < 2; i++) {
            const Q_EXACT float low = MS_SSIM_LOW_PASS(v, RADIUS + 2 * i);

            if (x + i < width && y < height)
                store_target(0, (picture * height + y) * width + x + i, Q_FLOAT_BITS(low));
        }
    }
}
#endif

Q_FUNCTION Totals no_totals()
{
    const Totals totals = { 0, 0, 0, 0 };

    return totals;
}

Q_FUNCTION void add_totals(PASS_PARAMETER Totals totals)
{
#if HAS_NEXT_SCALE
    add_to_sum(SSIM_SUM_CONTRAST, totals.contrast);
    add_to_sum(SSIM_SUM_STRUCTURE, totals.structure);
#else
    if (args.kind == SSIM_ONLY_SCALE) {
        add_to_sum(SSIM_SUM_PRODUCT, totals.product);
    } else {
        add_to_sum(SSIM_SUM_CONTRAST, totals.contrast);
        add_to_sum(SSIM_SUM_STRUCTURE, totals.structure);
        add_to_sum(SSIM_SUM_LUMINANCE, totals.luminance);
    }
#endif
}

#include "libavfilter/quality/kernels/strip.h"
