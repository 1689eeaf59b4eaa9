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
 * SpEED's reduction of a chroma plane: an optional resizing, then one Gaussian mean for every
 * 16x16 samples. All back ends round each float operation alike, so the means have equal bits.
 */

#ifndef AVFILTER_QUALITY_METRICS_SPEED_MATH_H
#define AVFILTER_QUALITY_METRICS_SPEED_MATH_H

#include "kernel_args.h"

#define SPEED_STEP   16
#define SPEED_RADIUS 4
#define SPEED_TAPS   (2 * SPEED_RADIUS + 1)

/** The means that a GPU group makes, with a thread for each of their columns. */
#define SPEED_GROUP_WIDTH (QUALITY_GROUP / SPEED_TAPS)

/**
 * A pass covers the means of one plane, and stores those of the distorted picture, then those of
 * the reference, as floats. With resizing, its table has the position in the plane, as a float,
 * of each tap of each column of means, and then the same for the rows.
 */
Q_STRUCT(SpeedArgs)
{
    float sample_scale; ///< to the 8-bit range
    int resized;
    int first_word; ///< in the target
};

Q_TABLE float speed_taps[SPEED_TAPS] = {
    0.0756488293f, 0.0991033912f, 0.120188937f,  0.13493669f,   0.14024429f,
    0.13493669f,   0.120188937f,  0.0991033912f, 0.0756488293f,
};

/** Where a tap of a mean lies, after any resizing. Only the first mean reaches an edge. */
Q_FUNCTION int speed_position(int mean, int tap)
{
    const int position = mean * SPEED_STEP + tap - SPEED_RADIUS;

    return Q_MAX(position, -position);
}

Q_FUNCTION float speed_value(uint32_t stored, float scale)
{
    const Q_EXACT float value = Q_CAST(float, Q_CAST(int, stored)) * scale - 128.0f;

    return value;
}

/** Interpolates at (x, y) between the values to its upper left, upper right and so on. */
Q_FUNCTION float speed_interpolate(float x, float y, float upper_left, float upper_right,
                                   float lower_left, float lower_right)
{
    const Q_EXACT float f     = x - Q_CAST(float, Q_CAST(int, x));
    const Q_EXACT float g     = y - Q_CAST(float, Q_CAST(int, y));
    const Q_EXACT float value = (1.0f - g) * (1.0f - f) * upper_left +
                                (1.0f - g) * f * upper_right + g * (1.0f - f) * lower_left +
                                g * f * lower_right;

    return value;
}

/** Adds a tap to a filter's sum. Taps go in order, and the first ignores the sum. */
Q_FUNCTION float speed_add_tap(float sum, int tap, float value)
{
    const Q_EXACT float product = speed_taps[tap] * value;
    const Q_EXACT float total   = sum + product;

    return tap == 0 ? product : total;
}

#endif /* AVFILTER_QUALITY_METRICS_SPEED_MATH_H */
