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
 * SpEED's means of one chroma plane of both pictures. Each thread filters one column of a mean's
 * window, and then one thread for each mean filters those.
 */

#ifdef VARIANT_u8
#define SAMPLE_SIZE 1
#else
#define SAMPLE_SIZE 2
#endif

#define INTERLEAVED
#define ARGS            SpeedArgs
#define GROUP_SIZE      QUALITY_GROUP
#define RESIDENT_GROUPS 8

#include "libavfilter/quality/metrics/speed_math.h"

#include "libavfilter/quality/kernels/device.h"

#define VALUE(i, x, y) speed_value(load_sample(i, x, y), args.sample_scale)
#define INTERPOLATED(i, x, y)                                                                      \
    speed_interpolate(x, y, VALUE(i, left, top), VALUE(i, left + 1, top), VALUE(i, left, top + 1), \
                      VALUE(i, left + 1, top + 1))

SHARED float columns[2 * QUALITY_GROUP];

Q_FUNCTION void filter_column(PASS_PARAMETER int mean, int tap)
{
    float distorted = 0.0f, reference = 0.0f;

    if (args.resized != 0) {
        const float x  = Q_BITS_FLOAT(load_table(mean * SPEED_TAPS + tap));
        const int left = Q_CAST(int, x);

        Q_UNROLL
        for (int k = 0; k < SPEED_TAPS; k++) {
            const float y = Q_BITS_FLOAT(load_table((grid.width + GROUP_Y) * SPEED_TAPS + k));
            const int top = Q_CAST(int, y);

            distorted = speed_add_tap(distorted, k, INTERPOLATED(DISTORTED, x, y));
            reference = speed_add_tap(reference, k, INTERPOLATED(REFERENCE, x, y));
        }
    } else {
        const int x = speed_position(mean, tap);

        Q_UNROLL
        for (int k = 0; k < SPEED_TAPS; k++) {
            distorted =
                speed_add_tap(distorted, k, VALUE(DISTORTED, x, speed_position(GROUP_Y, k)));
            reference =
                speed_add_tap(reference, k, VALUE(REFERENCE, x, speed_position(GROUP_Y, k)));
        }
    }
    columns[DISTORTED * QUALITY_GROUP + THREAD] = distorted;
    columns[REFERENCE * QUALITY_GROUP + THREAD] = reference;
}

KERNEL
{
    const int first = GROUP_X * SPEED_GROUP_WIDTH;
    const int count = Q_MIN(grid.width - first, SPEED_GROUP_WIDTH);

    if (THREAD < count * SPEED_TAPS)
        filter_column(PASS first + THREAD / SPEED_TAPS, THREAD % SPEED_TAPS);
    sync_group();

    if (THREAD < 2 * count) {
        const int picture = THREAD < count ? DISTORTED : REFERENCE;
        const int mean    = THREAD - picture * count;
        float sum         = 0.0f;

        Q_UNROLL
        for (int k = 0; k < SPEED_TAPS; k++)
            sum = speed_add_tap(sum, k, columns[picture * QUALITY_GROUP + mean * SPEED_TAPS + k]);
        store_target(
            0, args.first_word + (picture * grid.height + GROUP_Y) * grid.width + first + mean,
            Q_FLOAT_BITS(sum));
    }
}
