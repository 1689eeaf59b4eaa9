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

static av_cold int add_vertical_table(QualityPlan *plan, const QualityAxis *axis, int span,
                                      int source_height)
{
    const int band_words = (1 + span) * QUAD;
    const int nb_bands   = (axis->size + QUALITY_STEP - 1) / QUALITY_STEP;
    const int position   = ff_quality_plan_table(plan, NULL, (size_t)nb_bands * band_words);

    for (int y = 0; position >= 0 && y < axis->size; y++) {
        const int row  = y % QUALITY_STEP;
        const int top  = FFMIN(axis->first[y - row], source_height - span);
        const int band = position + y / QUALITY_STEP * band_words;

        plan->tables[band] = top;
        for (int k = 0; k < axis->taps; k++)
            plan->tables[band + (1 + axis->first[y] + k - top) * QUAD + row % QUAD] |=
                (uint32_t)(uint16_t)axis->weights[y * axis->taps + k] << (row / QUAD * 16);
    }
    return position;
}

static av_cold int add_horizontal_table(QualityPlan *plan, const QualityAxis *axis)
{
    const int position = ff_quality_plan_table(plan, NULL, (size_t)(1 + axis->taps) * axis->size);

    for (int x = 0; position >= 0 && x < axis->size; x++) {
        plan->tables[position + x] = axis->first[x];
        for (int k = 0; k < axis->taps; k++)
            plan->tables[position + (1 + k) * axis->size + x] = axis->weights[x * axis->taps + k];
    }
    return position;
}

av_cold int ff_quality_plan_resampling(QualityPlan *plan, const QualitySetup *setup, int input,
                                       int plane)
{
    const QualityResampler *resampler = setup->resamplers[input][plane];
    const QualityLayout *source       = &setup->inputs[input];
    const enum QualityKernel kernel   = source->depth > 8  ? QUALITY_KERNEL_resample_u16
                                        : setup->depth > 8 ? QUALITY_KERNEL_resample_u8to16
                                                           : QUALITY_KERNEL_resample_u8;
    const int span                    = widest_span(&resampler->vertical, QUALITY_STEP);
    QualityPass *pass                 = ff_quality_plan_pass(plan, setup, kernel, plane, 0);
    int columns                       = pass->threads;

    while (widest_span(&resampler->horizontal, columns) > QUALITY_RESAMPLE_SPAN)
        columns /= 2;
    ff_quality_plan_tiles(pass, columns, QUALITY_STEP);
    pass->resamples      = input;
    pass->stage          = 0;
    pass->args.params[0] = resampler->deepening.shift;
    pass->args.params[1] = resampler->deepening.stretch;
    pass->args.params[2] = resampler->deepening.centre;
    pass->args.params[3] = span;
    pass->args.params[4] = resampler->horizontal.taps;
    pass->args.params[5] = columns;

    pass->args.table =
        add_vertical_table(plan, &resampler->vertical, span, source->planes[plane].height);
    if (pass->args.table < 0)
        return pass->args.table;
    pass->args.params[6] = add_horizontal_table(plan, &resampler->horizontal);
    return FFMIN(pass->args.params[6], 0);
}
