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
 * SSIM and MS-SSIM on the CPU.
 *
 * Each pass of a filter makes four neighbouring outputs from one set of loads. So
 * that neighbouring columns lie in different vectors, as rows do, a row is kept in
 * four phases: column c is at [c % 4][c / 4].
 */

#include "libavfilter/quality/metrics/ssim_math.h"

#include "pass.h"
#include "rows.h"

#define SSIM_PHASES 4
/** The inputs of four neighbouring windows. */
#define SSIM_REACH (SSIM_PHASES + 2 * SSIM_RADIUS)
/** The length of a phase, and the part of it that only feeds the windows of the rest. */
#define SSIM_SPAN        64
#define SSIM_MARGIN      ((SSIM_REACH - 1) / SSIM_PHASES)
#define SSIM_TILE_WIDTH  (SSIM_PHASES * (SSIM_SPAN - SSIM_MARGIN))
#define SSIM_TILE_HEIGHT 64
/** Reduced planes of so few rows get tiles of half the height, so that all threads have some. */
#define SSIM_FEW_ROWS 540

#define SSIM_BOX_SPAN        2048
#define SSIM_BOX_TILE_HEIGHT 64

typedef float SsimRow[SSIM_PHASES * SSIM_SPAN];

/** The output of a vertical pass. The spare lanes of a phase read on into what follows it. */
typedef struct SsimRows {
    SsimRow rows[SSIM_PHASES];
    float zeros[MAX_LANES];
} SsimRows;

typedef struct SsimScratch {
    SsimRow samples[QUALITY_NB_INPUTS][SSIM_TILE_HEIGHT + 2 * SSIM_RADIUS];
    SsimRows vertical[5]; ///< x, y, xx, yy and xy
    SsimRows low[QUALITY_NB_INPUTS];
    SsimRow means[5];
    int32_t losses[MS_SSIM_NB_SUMS][SSIM_PHASES * SSIM_SPAN];
    SsimRow floats;
    uint16_t integers[SSIM_PHASES * SSIM_SPAN];
} SsimScratch;

typedef struct SsimBoxScratch {
    uint16_t samples[SSIM_BOX_SPAN];
    uint32_t columns[SSIM_BOX_SPAN];
} SsimBoxScratch;

static av_always_inline int ssim_at(int column)
{
    return column % SSIM_PHASES * SSIM_SPAN + column / SSIM_PHASES;
}

static void ssim_read(SsimScratch *s, float *row, const CpuPlane *plane, CpuTile tile, int y,
                      int length)
{
    const int x = tile.x - SSIM_RADIUS, count = tile.width + 2 * SSIM_RADIUS;

    if (plane->depth == CPU_FLOAT_DEPTH) {
        read_mirrored(s->floats, plane, x, y, count, MIRROR_REPEAT_EDGE);
        VECTORIZE
        for (ptrdiff_t i = 0; i < length; i++) {
            Q_UNROLL
            for (int phase = 0; phase < SSIM_PHASES; phase++)
                row[ssim_at(phase) + i] = s->floats[SSIM_PHASES * i + phase];
        }
    } else {
        const float scale = ssim_sample_scale(plane->depth);

        read_mirrored(s->integers, plane, x, y, count, MIRROR_REPEAT_EDGE);
        VECTORIZE
        for (ptrdiff_t i = 0; i < length; i++) {
            Q_UNROLL
            for (int phase = 0; phase < SSIM_PHASES; phase += 2) {
                uint32_t pair;

                memcpy(&pair, &s->integers[SSIM_PHASES * i + phase], sizeof(pair));
                row[ssim_at(phase) + i]     = (float)(int)FIRST(pair) * scale;
                row[ssim_at(phase + 1) + i] = (float)(int)SECOND(pair) * scale;
            }
        }
    }
}

/**
 * SSIM_WINDOW at four neighbouring places. Going tap by tap keeps the processor
 * from waiting on one chain of additions.
 */
static av_always_inline void ssim_windows(float *out, ptrdiff_t stride, const float v[SSIM_REACH])
{
    float sums[SSIM_PHASES];

    Q_UNROLL
    for (int k = 0; k < SSIM_PHASES; k++)
        sums[k] = SSIM_WINDOW_TAP(v, SSIM_RADIUS + k, SSIM_RADIUS);
    Q_UNROLL
    for (int tap = SSIM_RADIUS - 1; tap > 0; tap--) {
        Q_UNROLL
        for (int k = 0; k < SSIM_PHASES; k++)
            sums[k] += SSIM_WINDOW_TAP(v, SSIM_RADIUS + k, tap);
    }
    Q_UNROLL
    for (int k = 0; k < SSIM_PHASES; k++)
        out[k * stride] = sums[k] + ssim_window[0] * v[SSIM_RADIUS + k];
}

/** Filters the products of a and b into four rows, or else a itself, which it also low-passes. */
static av_always_inline void ssim_vertical(SsimRow *out, SsimRow *low, SsimRow *a, SsimRow *b,
                                           int products, int length)
{
    for (int phase = 0; phase < SSIM_PHASES; phase++) {
        VECTORIZE
        for (ptrdiff_t n = 0; n < length; n++) {
            const ptrdiff_t i = phase * SSIM_SPAN + n;
            float v[SSIM_REACH];

            Q_UNROLL
            for (int k = 0; k < SSIM_REACH; k++)
                v[k] = products ? a[k][i] * b[k][i] : a[k][i];
            ssim_windows((float *)out + i, SSIM_PHASES * SSIM_SPAN, v);
            if (!products) {
                low[0][i] = MS_SSIM_LOW_PASS(v, SSIM_RADIUS);
                low[2][i] = MS_SSIM_LOW_PASS(v, SSIM_RADIUS + 2);
            }
        }
    }
}

static av_always_inline void ssim_load_across(float v[SSIM_REACH], const float *row, ptrdiff_t i)
{
    Q_UNROLL
    for (int k = 0; k < SSIM_REACH; k++)
        v[k] = row[ssim_at(k) + i];
}

static av_always_inline void ssim_horizontal(float *out, const float *row, int length)
{
    VECTORIZE
    for (ptrdiff_t i = 0; i < length; i++) {
        float v[SSIM_REACH];

        ssim_load_across(v, row, i);
        ssim_windows(out + i, SSIM_SPAN, v);
    }
}

static av_always_inline int ssim_kind(const CpuPass *pass)
{
    return ((const SsimArgs *)pass->args)->kind;
}

static av_always_inline void ssim_add_losses(SsimScratch *s, int kind)
{
    INTERLEAVE(4)
    for (int i = 0; i < SSIM_PHASES * SSIM_SPAN; i++) {
        const SsimLoss loss = ssim_loss(s->means[0][i], s->means[1][i], s->means[2][i],
                                        s->means[3][i], s->means[4][i]);

        if (SSIM_NEEDS(kind, SSIM_SUM_CONTRAST))
            s->losses[SSIM_SUM_CONTRAST][i] += loss.contrast;
        if (SSIM_NEEDS(kind, SSIM_SUM_STRUCTURE))
            s->losses[SSIM_SUM_STRUCTURE][i] += loss.structure;
        if (SSIM_NEEDS(kind, SSIM_SUM_LUMINANCE))
            s->losses[SSIM_SUM_LUMINANCE][i] += loss.luminance;
        if (SSIM_NEEDS(kind, SSIM_SUM_PRODUCT))
            s->losses[SSIM_SUM_PRODUCT][i] += loss.product;
    }
}

/** Scores the four rows from y on, as far as the window fits around them. */
static void ssim_score_rows(const CpuPass *pass, SsimScratch *s, int y, int offset, int length)
{
    SsimRow *a = &s->samples[QUALITY_REFERENCE][offset];
    SsimRow *b = &s->samples[QUALITY_DISTORTED][offset];

    ssim_vertical(s->vertical[0].rows, s->low[QUALITY_REFERENCE].rows, a, NULL, 0, length);
    ssim_vertical(s->vertical[2].rows, NULL, a, a, 1, length);
    ssim_vertical(s->vertical[4].rows, NULL, a, b, 1, length);
    ssim_vertical(s->vertical[1].rows, s->low[QUALITY_DISTORTED].rows, b, NULL, 0, length);
    ssim_vertical(s->vertical[3].rows, NULL, b, b, 1, length);

    for (int k = FFMAX(SSIM_RADIUS - y, 0); k < FFMIN(pass->height - SSIM_RADIUS - y, SSIM_PHASES);
         k++) {
        for (int term = 0; term < 5; term++)
            ssim_horizontal(s->means[term], s->vertical[term].rows[k], length);
        if (ssim_kind(pass) == SSIM_FINER_SCALE)
            ssim_add_losses(s, SSIM_FINER_SCALE);
        else if (ssim_kind(pass) == SSIM_LAST_SCALE)
            ssim_add_losses(s, SSIM_LAST_SCALE);
        else
            ssim_add_losses(s, SSIM_ONLY_SCALE);
    }
}

/** Moves the losses of the columns around which the window fits into the sums. */
static void ssim_flush(const CpuPass *pass, SsimScratch *s, CpuTile tile, int64_t *sums)
{
    const int begin = FFMAX(SSIM_RADIUS - tile.x, 0);
    const int end   = FFMIN(pass->width - SSIM_RADIUS - tile.x, tile.width);

    for (int sum = 0; sum < MS_SSIM_NB_SUMS; sum++) {
        int64_t total = 0;

        if (!SSIM_NEEDS(ssim_kind(pass), sum))
            continue;
        for (int phase = 0; phase < SSIM_PHASES; phase++) {
            const int bias = SSIM_PHASES - 1 - phase;

            for (int i = (begin + bias) / SSIM_PHASES; i < (end + bias) / SSIM_PHASES; i++)
                total += s->losses[sum][phase * SSIM_SPAN + i];
        }
        sums[sum] += total;
        memset(s->losses[sum], 0, sizeof(s->losses[sum]));
    }
}

/** Finishes the two rows of the next scale that ssim_score_rows() began. */
static void ssim_reduce(const CpuPass *pass, SsimScratch *s, int input, CpuTile tile, int offset,
                        int length)
{
    for (int k = 0; k < FFMIN(tile.height - offset, SSIM_PHASES); k += 2) {
        float *out = output_row(pass, input, (tile.y + offset + k) / 2);

        VECTORIZE
        for (ptrdiff_t i = 0; i < length; i++) {
            float v[SSIM_REACH];

            ssim_load_across(v, s->low[input].rows[k], i);
            s->floats[2 * i]     = MS_SSIM_LOW_PASS(v, SSIM_RADIUS);
            s->floats[2 * i + 1] = MS_SSIM_LOW_PASS(v, SSIM_RADIUS + 2);
        }
        memcpy(out + tile.x / 2, s->floats, (tile.width + 1) / 2 * sizeof(float));
    }
}

static void ssim_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const int length = whole_vectors((tile.width + SSIM_PHASES - 1) / SSIM_PHASES + SSIM_MARGIN);
    SsimScratch *s   = scratch;
    int rows_read    = 0;

    /* Spare lanes too must see the moments of some picture, or their losses could overflow. */
    memset(s->vertical, 0, sizeof(*s) - offsetof(SsimScratch, vertical));

    for (int offset = 0; offset < tile.height; offset += SSIM_PHASES) {
        const int next = offset + SSIM_PHASES;

        for (; rows_read < offset + SSIM_REACH; rows_read++)
            for (int input = 0; input < QUALITY_NB_INPUTS; input++)
                ssim_read(s, s->samples[input][rows_read], &pass->in[input], tile,
                          tile.y - SSIM_RADIUS + rows_read, length);

        ssim_score_rows(pass, s, tile.y + offset, offset, length);
        for (int input = 0; ssim_kind(pass) == SSIM_FINER_SCALE && input < QUALITY_NB_INPUTS;
             input++)
            ssim_reduce(pass, s, input, tile, offset, length);
        if (next % SSIM_LOSSES_PER_INT == 0 || next >= tile.height)
            ssim_flush(pass, s, tile, sums);
    }
}

static av_always_inline void ssim_add_boxes(float *restrict out, const uint32_t *columns, int count,
                                            int factor, float scale)
{
    for (int i = 0; i < count; i++) {
        uint32_t box = 0;

        for (int k = 0; k < factor; k++)
            box += columns[i * factor + k];
        out[i] = (float)box * scale;
    }
}

static void ssim_box_tile(const CpuPass *pass, CpuTile tile, void *scratch, int64_t *sums)
{
    const SsimBoxArgs *args = pass->args;
    const int factor        = args->factor;
    /* One box more, on the left, holds the originals of any mirror images on the right. */
    const int count   = (tile.width + 1) * factor;
    const float scale = args->scale;
    SsimBoxScratch *s = scratch;

    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        for (int y = tile.y; y < tile.y + tile.height; y++) {
            float *out = (float *)output_row(pass, input, y) + tile.x;

            memset(s->columns, 0, count * sizeof(*s->columns));
            for (int k = 0; k < factor; k++) {
                read_mirrored(s->samples, &pass->in[input], ssim_box_start(tile.x - 1, factor),
                              ssim_box_start(y, factor) + k, count, MIRROR_REPEAT_EDGE);
                for (int i = 0; i < count; i++)
                    s->columns[i] += s->samples[i];
            }
            /* Small pictures are not reduced, and a constant lets that case be vectorised. */
            if (factor == 1)
                ssim_add_boxes(out, s->columns + 1, tile.width, 1, scale);
            else
                ssim_add_boxes(out, s->columns + factor, tile.width, factor, scale);
        }
    }
}

static av_cold void ssim_bind(CpuPass *pass)
{
    pass->run          = ssim_tile;
    pass->scratch_size = sizeof(SsimScratch);
    pass->tile_width   = SSIM_TILE_WIDTH;
    pass->tile_height =
        pass->sources[0] && pass->height <= SSIM_FEW_ROWS ? SSIM_TILE_HEIGHT / 2 : SSIM_TILE_HEIGHT;
    if (pass->sources[0])
        ff_quality_cpu_planes(pass->in, pass->sources[0], pass->width, pass->height,
                              CPU_FLOAT_DEPTH);
    if (pass->targets[0])
        ff_quality_cpu_planes(pass->out, pass->targets[0], (pass->width + 1) / 2,
                              (pass->height + 1) / 2, CPU_FLOAT_DEPTH);
}

static av_cold void ssim_box_bind(CpuPass *pass)
{
    const SsimBoxArgs *args = pass->args;

    pass->run          = ssim_box_tile;
    pass->scratch_size = sizeof(SsimBoxScratch);
    pass->tile_width   = SSIM_BOX_SPAN / args->factor - 1;
    pass->tile_height  = FFMAX(SSIM_BOX_TILE_HEIGHT / args->factor, 1);
    ff_quality_cpu_planes(pass->out, pass->targets[0], pass->width, pass->height, CPU_FLOAT_DEPTH);
}
