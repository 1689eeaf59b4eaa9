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
 * Lays out a resampler's weights for kernels/resample.cu, which describes them.
 */

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "plan.h"

#define QUAD 4

/** The most sources that any tile of this many outputs reads. */
static av_cold int widest_span(const QualityAxis *axis, int tile)
{
    int span = 0;

    for (int i = 0; i < axis->size; i += tile)
        span =
            FFMAX(span, axis->first[FFMIN(i + tile, axis->size) - 1] + axis->taps - axis->first[i]);
    return span;
}

static av_cold int band_words(int span)
{
    return (1 + span) * QUAD;
}

static av_cold void fill_vertical_table(uint32_t *table, const QualityAxis *axis, int span,
                                        int source_height)
{
    for (int y = 0; y < axis->size; y++) {
        const int row  = y % QUALITY_STEP;
        const int top  = FFMIN(axis->first[y - row], source_height - span);
        uint32_t *band = table + y / QUALITY_STEP * band_words(span);

        band[0] = top;
        for (int k = 0; k < axis->taps; k++)
            band[(1 + axis->first[y] + k - top) * QUAD + row % QUAD] |=
                (uint32_t)(uint16_t)axis->weights[y * axis->taps + k] << (row / QUAD * 16);
    }
}

static av_cold void fill_horizontal_table(uint32_t *table, const QualityAxis *axis)
{
    for (int x = 0; x < axis->size; x++) {
        table[x] = axis->first[x];
        for (int k = 0; k < axis->taps; k++)
            table[(1 + k) * axis->size + x] = axis->weights[x * axis->taps + k];
    }
}

static av_cold QualityBuffer add_tables(QualityPlan *plan, const QualityResampler *resampler,
                                        const ResampleArgs *args, int source_height)
{
    const QualityAxis *horizontal = &resampler->horizontal;
    const size_t size =
        (args->horizontal_table + (size_t)(1 + horizontal->taps) * horizontal->size) *
        sizeof(uint32_t);
    uint32_t *words = av_mallocz(size);
    QualityBuffer table;

    if (!words) {
        plan->error = AVERROR(ENOMEM);
        return (QualityBuffer){ 0 };
    }
    fill_vertical_table(words, &resampler->vertical, args->vertical_span, source_height);
    fill_horizontal_table(words + args->horizontal_table, horizontal);
    table = ff_quality_plan_table(plan, words, size);
    av_free(words);
    return table;
}

static av_cold int choose_group_width(const QualityAxis *horizontal)
{
    int columns = QUALITY_GROUP;

    while (widest_span(horizontal, columns) > RESAMPLE_GROUP_SPAN)
        columns /= 2;
    return columns;
}

av_cold void ff_quality_plan_resampling(QualityPlan *plan, const QualityImage *source,
                                        const QualityImage *copy)
{
    const QualityResampler *resampler = copy->resampler;
    const int span                    = widest_span(&resampler->vertical, QUALITY_STEP);
    const int nb_bands                = (copy->height + QUALITY_STEP - 1) / QUALITY_STEP;

    const ResampleArgs args = {
        .deepening        = resampler->deepening,
        .depth            = copy->depth,
        .vertical_span    = span,
        .horizontal_taps  = resampler->horizontal.taps,
        .horizontal_table = nb_bands * band_words(span),
        .group_width      = choose_group_width(&resampler->horizontal),
    };
    const QualityPass pass = {
        .kernel       = source->depth > 8 ? QUALITY_KERNEL_resample_u16
                        : copy->depth > 8 ? QUALITY_KERNEL_resample_u8to16
                                          : QUALITY_KERNEL_resample_u8,
        .width        = copy->width,
        .height       = copy->height,
        .group_width  = args.group_width,
        .group_height = QUALITY_STEP,
        .images       = { source },
        .table        = add_tables(plan, resampler, &args, source->height),
        .stored       = copy,
        QUALITY_ARGS(args),
    };

    ff_quality_plan_pass(plan, &pass);
}
