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
 * The walk of a separable windowed filter down a strip. Each thread slides a
 * window of one column through its registers and filters it into shared memory;
 * then each takes QUALITY_STEP adjacent pixels of one row from there.
 *
 * The kernel includes this last, having defined:
 *
 * RADIUS, WINDOW           WINDOW is QUALITY_STEP + 2 * RADIUS
 * MIRROR(i, size)          the border rule
 * Pair load_pair(x, y)     the samples of both pictures
 * filter_products(window, plane)
 *                          fills column THREAD of plane SQUARES_X, SQUARES_Y or PRODUCTS
 * filter_samples(window)   the same for the other planes, which may lie over those three
 * filter_row(row, column, Moment means[QUALITY_STEP])
 *                          filters one of the three along a row, from this column on
 * Totals add_pixels(totals, xx, yy, xy, row, column, x, y)
 *                          scores the pixels from (x, y) on, whose windows start at this row and
 *                          column of shared memory; the last may lie outside the plane
 * HAS_NEXT_SCALE, store_next_scale(row, column, x, y)
 *                          the same for the two next-scale pixels at (2 x, 2 y) and after it
 * Totals no_totals(), add_totals(totals)
 */

#ifndef AVFILTER_QUALITY_KERNELS_STRIP_H
#define AVFILTER_QUALITY_KERNELS_STRIP_H

/** Moves the window down, so that it ends with the rows from y on. */
Q_FUNCTION void slide_window(PASS_PARAMETER Q_INOUT Pair window[WINDOW], int x, int y)
{
    Q_UNROLL
    for (int i = 0; i < 2 * RADIUS; i++)
        window[i] = window[i + QUALITY_STEP];

    if (y + QUALITY_STEP <= grid.height) {
        Q_UNROLL
        for (int i = 0; i < QUALITY_STEP; i++)
            window[2 * RADIUS + i] = load_pair(PASS x, y + i);
    } else {
        Q_UNROLL
        for (int i = 0; i < QUALITY_STEP; i++)
            window[2 * RADIUS + i] = load_pair(PASS x, MIRROR(y + i, grid.height));
    }
}

Q_FUNCTION void filter_rows(int row, int column, Q_INOUT Moment xx[QUALITY_STEP],
                            Q_INOUT Moment yy[QUALITY_STEP], Q_INOUT Moment xy[QUALITY_STEP])
{
    filter_row(SQUARES_X + row, column, xx);
    filter_row(SQUARES_Y + row, column, yy);
    filter_row(PRODUCTS + row, column, xy);
}

KERNEL
{
    const int left   = GROUP_X * QUALITY_STRIP_WIDTH(THREADS);
    const int top    = GROUP_Y * grid.rows;
    const int bottom = Q_MIN(top + grid.rows, grid.height);
    const int width  = Q_MIN(grid.width - left, QUALITY_STRIP_WIDTH(THREADS));

    const int source_x     = MIRROR(left - RADIUS + THREAD, grid.width);
    const bool owns_column = THREAD < ((width + QUALITY_STEP - 1) & -QUALITY_STEP) + 2 * RADIUS;
    const int row          = THREAD & (QUALITY_STEP - 1);
    const int column       = THREAD - row;

    Totals totals = no_totals();
    Pair window[WINDOW];

    Q_UNROLL
    for (int i = 0; i < 2 * RADIUS; i++)
        window[QUALITY_STEP + i] = load_pair(PASS source_x, MIRROR(top - RADIUS + i, grid.height));

    for (int y = top; y < bottom; y += QUALITY_STEP) {
        Moment xx[QUALITY_STEP], yy[QUALITY_STEP], xy[QUALITY_STEP];

        slide_window(PASS window, source_x, y + RADIUS);
        /* The loads overlap the wait for the threads that still read the last rows. */
        sync_group();
        if (owns_column) {
            filter_products(window, SQUARES_X);
            filter_products(window, SQUARES_Y);
            filter_products(window, PRODUCTS);
        }
#if SHARED_IS_SCARCE
        sync_group();
        if (column < width)
            filter_rows(row, column, xx, yy, xy);
        sync_group();
#endif
        if (owns_column)
            filter_samples(window);
        sync_group();

        if (column < width) {
#if HAS_NEXT_SCALE
            const int start = column + (row & 1) * (QUALITY_STEP / 2);

            store_next_scale(PASS row >> 1, start, (left + start) >> 1, (y + row) >> 1);
#endif
            if (y + row < bottom) {
                if (SHARED_IS_SCARCE == 0)
                    filter_rows(row, column, xx, yy, xy);
                totals = add_pixels(PASS totals, xx, yy, xy, row, column, left + column, y + row);
            }
        }
    }
    add_totals(PASS totals);
}

#endif /* AVFILTER_QUALITY_KERNELS_STRIP_H */
