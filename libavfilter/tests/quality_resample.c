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
 * Tests the resampling filters: the promises of resample.h on seeded shapes, where
 * chroma lands, and deepening against exact arithmetic.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "libavutil/crc.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/lfg.h"
#include "libavutil/mathematics.h"

#include "libavfilter/quality/metrics/resample.h"

#define SEED  1
#define CASES 600
/** Of all the seeded filters. They must be the same on every platform, or so would scores differ. */
#define CHECKSUM 0x881d181du

/** How far across and down between its luma samples a chroma sample lies. */
static const double sitings[AVCHROMA_LOC_NB][2] = {
    [AVCHROMA_LOC_LEFT] = { 0, 0.5 },     [AVCHROMA_LOC_CENTER] = { 0.5, 0.5 },
    [AVCHROMA_LOC_TOPLEFT] = { 0, 0 },    [AVCHROMA_LOC_TOP] = { 0.5, 0 },
    [AVCHROMA_LOC_BOTTOMLEFT] = { 0, 1 }, [AVCHROMA_LOC_BOTTOM] = { 0.5, 1 },
};

static QualityLayout make_layout(int width, int height, int log2_w, int log2_h,
                                 enum AVChromaLocation location)
{
    QualityLayout layout = {
        .depth           = 8,
        .nb_planes       = 3,
        .log2_chroma_w   = log2_w,
        .log2_chroma_h   = log2_h,
        .chroma_location = location,
    };

    for (int plane = 0; plane < 3; plane++) {
        layout.planes[plane].width  = AV_CEIL_RSHIFT(width, plane ? log2_w : 0);
        layout.planes[plane].height = AV_CEIL_RSHIFT(height, plane ? log2_h : 0);
    }
    return layout;
}

static QualityResampler *design(const QualityLayout *source, const QualityLayout *target, int plane,
                                int depth, enum QualityScaler scaler)
{
    QualityResampler *resampler;

    if (ff_quality_resampler_alloc(&resampler, source, target, plane, depth, scaler) < 0)
        exit(1);
    return resampler;
}

/** Where a chroma sample lies along a side, as a fraction of the plane. */
static double position(const QualityLayout *layout, int vertical, double sample)
{
    const int pitch = 1 << (vertical ? layout->log2_chroma_h : layout->log2_chroma_w);
    const int size  = pitch * (vertical ? layout->planes[1].height : layout->planes[1].width);

    return (sample * pitch + 0.5 + sitings[layout->chroma_location][vertical] * (pitch - 1)) / size;
}

static const char *check_axis(const QualityAxis *axis, const QualityLayout *source,
                              const QualityLayout *target, int vertical, uint32_t *checksum)
{
    const int one  = 1 << (vertical ? RESAMPLE_VERTICAL_BITS : RESAMPLE_HORIZONTAL_BITS);
    const int size = vertical ? source->planes[1].height : source->planes[1].width;

    for (int i = 0; i < axis->size; i++) {
        const int first = axis->first[i];
        /* A widened tent is up to 0.09 samples off on a ramp, and the step is rounded. */
        const double slack = 0.1 + i / 131072.0;
        int sum = 0, magnitude = 0;
        double centre = 0;

        if (first < (i ? axis->first[i - 1] : 0) || first + axis->taps > size)
            return "taps out of place";
        for (int k = 0; k < axis->taps; k++) {
            const int weight = axis->weights[i * axis->taps + k];
            uint8_t bytes[4];

            sum       += weight;
            magnitude += abs(weight);
            centre    += (double)weight / one * (first + k);
            AV_WL32(bytes, weight);
            *checksum = av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), *checksum, bytes, 4);
        }
        if (sum != one || magnitude >= 2 * one)
            return "wrong total weight";

        if (first > 0 && first + axis->taps < size &&
            (position(target, vertical, i) < position(source, vertical, centre - slack) ||
             position(target, vertical, i) > position(source, vertical, centre + slack)))
            return "sample lands in the wrong place";
    }
    return NULL;
}

static QualityLayout random_layout(AVLFG *lfg, int width, int height)
{
    const unsigned bits = av_lfg_get(lfg);

    return make_layout(width, height, (int)(bits % 3), (int)(bits / 3 % 3),
                       AVCHROMA_LOC_LEFT + bits / 9 % 6);
}

static int test_shapes(void)
{
    uint32_t checksum = 0;
    AVLFG lfg;

    av_lfg_init(&lfg, SEED);
    for (int n = 0; n < CASES; n++) {
        const int width            = n % 100 ? 4 + (int)(av_lfg_get(&lfg) % 300) : QUALITY_MAX_SIZE;
        const int height           = 4 + (int)(av_lfg_get(&lfg) % 300);
        const int across           = 1 + (int)(av_lfg_get(&lfg) % (width - 1));
        const int down             = n % 4 ? 1 + (int)(av_lfg_get(&lfg) % height) : height;
        const QualityLayout source = random_layout(&lfg, across, down);
        const QualityLayout target = random_layout(&lfg, width, height);
        QualityResampler *r        = design(&source, &target, 1, 8, n % 3);
        const char *fault          = check_axis(&r->horizontal, &source, &target, 0, &checksum);

        if (!fault)
            fault = check_axis(&r->vertical, &source, &target, 1, &checksum);
        ff_quality_resampler_free(&r);
        if (fault) {
            printf("seed %d, case %d, %dx%d to %dx%d: %s\n", SEED, n, across, down, width, height,
                   fault);
            return 1;
        }
    }
    if (checksum != CHECKSUM)
        printf("the weights' checksum is %#x\n", (unsigned)checksum);
    return checksum != CHECKSUM;
}

static int test_siting_alone_moves_nothing(void)
{
    const QualityLayout left   = make_layout(64, 64, 1, 1, AVCHROMA_LOC_LEFT);
    const QualityLayout top    = make_layout(64, 64, 1, 1, AVCHROMA_LOC_TOP);
    QualityResampler *deepened = design(&left, &top, 1, 10, QUALITY_SCALER_BICUBIC);
    const int moved            = design(&left, &top, 1, 8, QUALITY_SCALER_BICUBIC) ||
                                 deepened->horizontal.taps != 1 || deepened->vertical.taps != 1;

    ff_quality_resampler_free(&deepened);
    if (moved)
        printf("planes of equal shape are resampled\n");
    return moved;
}

static int check_deepening(int from, int to, int full_range, int plane)
{
    QualityLayout layout = make_layout(4, 4, 0, 0, AVCHROMA_LOC_LEFT);
    const int centre     = plane << (from - 1);
    const double gain    = full_range ? ((1 << to) - 1.0) / ((1 << from) - 1) : 1 << (to - from);
    QualityResampler *r;
    int wrong = 0;

    layout.depth      = from;
    layout.full_range = full_range;
    r                 = design(&layout, &layout, plane, to, QUALITY_SCALER_BICUBIC);
    for (int v = 0; v < 1 << from && !wrong; v++) {
        const double exact = fmax((v - centre) * gain + (centre << (to - from)), 0);

        wrong = fabs(resample_deepen(v, r->deepening) - exact) > 0.5;
        if (wrong)
            printf("%d from %d to %d bits, full range %d, plane %d: not %f\n", v, from, to,
                   full_range, plane, exact);
    }
    ff_quality_resampler_free(&r);
    return wrong;
}

int main(void)
{
    int failed = test_shapes() | test_siting_alone_moves_nothing();

    for (int from = 8; from < 16; from++)
        for (int to = from + 1; to <= 16; to++)
            for (int kind = 0; kind < 4; kind++)
                failed |= check_deepening(from, to, kind / 2, kind % 2);
    return failed;
}
