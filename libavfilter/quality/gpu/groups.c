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

#include "libavutil/common.h"

#include "groups.h"

/* Tall strips spread their fixed costs, but a pass needs enough of them to fill a large GPU. */
#define MAX_STRIP_ROWS 64
#define WANTED_THREADS 32768
/* The same goes for long bands. */
#define MAX_BAND_COLUMNS 512

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static QualityGroups tiles(const QualityPass *pass, int threads, int columns, int rows)
{
    return (QualityGroups){
        .kernel  = pass->kernel,
        .threads = threads,
        .across  = divide_up(pass->width, columns),
        .down    = divide_up(pass->height, rows),
        .grid    = { pass->width, pass->height, rows },
    };
}

static QualityGroups bands(const QualityPass *pass, QualityStrips strips)
{
    const int rows   = QUALITY_GROUP / QUALITY_WARP * QUALITY_BAND_ROWS;
    const int wanted = pass->width * pass->height / QUALITY_BAND_ROWS / strips.warps;
    const int across =
        divide_up(pass->width, av_clip(wanted, 4 * strips.min_rows, MAX_BAND_COLUMNS));
    const int columns    = FFALIGN(divide_up(pass->width, across), QUALITY_BAND_ROWS);
    QualityGroups groups = tiles(pass, QUALITY_GROUP, columns, rows);

    groups.kernel    = pass->matrix_kernel;
    groups.grid.rows = columns;
    return groups;
}

QualityGroups ff_quality_gpu_groups(const QualityPass *pass, QualityStrips strips)
{
    const int threads = pass->threads ? pass->threads : QUALITY_GROUP;
    const int area    = pass->width * pass->height;

    if (pass->grouping == QUALITY_BANDS && strips.warps &&
        (pass->images[0] || strips.reduced_bands))
        return bands(pass, strips);
    switch (pass->grouping) {
    case QUALITY_BANDS:
    case QUALITY_STRIPS:
        return tiles(
            pass, strips.threads, QUALITY_STRIP_WIDTH(strips.threads),
            av_clip(FFALIGN(area / WANTED_THREADS, QUALITY_STEP), strips.min_rows, MAX_STRIP_ROWS));
    case QUALITY_ITEMS:
        return (QualityGroups){
            pass->kernel, threads, divide_up(area, threads), 1, { pass->width, pass->height }
        };
    default:
        return tiles(pass, threads, pass->group_width, pass->group_height);
    }
}
