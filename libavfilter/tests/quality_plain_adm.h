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
 * ADM's sums for quality_plain.h, computed as libvmaf defines them: in wide integers and
 * doubles, on whole bands, and with none of the code of adm_math.h.
 */

#ifndef AVFILTER_TESTS_QUALITY_PLAIN_ADM_H
#define AVFILTER_TESTS_QUALITY_PLAIN_ADM_H

#include "libavfilter/quality/metrics/adm.h"

#define WHOLE(image, x, y) ((int64_t)AT(image, x, y))

static int64_t plain_round(int64_t v, int bits)
{
    return (v + (INT64_C(1) << bits) / 2) >> bits;
}

static int plain_mirror(int i, int size)
{
    return i < 0 ? -i : i >= size ? 2 * size - 1 - i : i;
}

/** Filters and halves the columns, and transposes the result. */
static Image adm_pass(Image in, int high, int64_t offset, int bits)
{
    static const int taps[2][4] = { { 15826, 27411, 7345, -4240 },
                                    { -4240, -7345, 27411, -15826 } };
    const Image out             = new_image((in.height + 1) / 2, in.width);

    EACH(out)
    {
        int64_t sum = -offset;

        for (int k = 0; k < 4; k++)
            sum += taps[high][k] * WHOLE(in, y, plain_mirror(2 * x - 1 + k, in.height));
        AT(out, x, y) = (double)plain_round(sum, bits);
    }
    return out;
}

/** Fills the detail bands and returns the approximation. */
static Image adm_transform(Image bands[3], Image in, int scale, int depth)
{
    const int down = scale > 1 ? 16 : scale ? 0 : depth, across = scale % 2 ? 15 : 16;
    const Image low  = adm_pass(in, 0, scale ? 0 : INT64_C(46342) << (depth - 1), down);
    const Image high = adm_pass(in, 1, 0, down);

    bands[0] = adm_pass(high, 0, 0, across);
    bands[1] = adm_pass(low, 1, 0, across);
    bands[2] = adm_pass(high, 1, 0, across);
    return adm_pass(low, 0, 0, across);
}

static int plain_aligned(int64_t oh, int64_t ov, int64_t th, int64_t tv)
{
    const double p = (float)(oh * th + ov * tv), o = (float)(oh * oh + ov * ov);
    const double t = (float)(th * th + tv * tv);

    return p >= 0 && p * p >= (1 - 5110.0 / (1 << 24)) * o * t;
}

static int64_t plain_restored(int64_t o, int64_t t, int aligned, double gain_limit)
{
    const int64_t gain = (int64_t)ceil(ldexp(gain_limit, 32));
    const int cut      = FFMAX(av_log2(FFABS(o)) - 14, 0);
    int64_t r;

    if (o * t <= 0)
        return 0;
    r = plain_round((1 << 30) / plain_round(FFABS(o), cut) * FFABS(t), 15 + cut);
    r = plain_round(FFMIN(r, 32768) * o, 15);
    if (!aligned)
        return r;
    r = FFABS(r) * (gain >> 32) + (FFABS(r) * (gain & UINT32_MAX) >> 32);
    return FFSIGN(o) * FFMIN(r, FFABS(t));
}

/** The threshold that one band of a part adds at a position. */
static int64_t plain_threshold(Image part, int x, int y, int64_t weight, int scale, int band)
{
    int64_t sum = 0;

    for (int k = 0; k < 9; k++) {
        const int64_t v = weight * WHOLE(part, plain_mirror(x - 1 + k % 3, part.width),
                                         plain_mirror(y - 1 + k / 3, part.height));
        const int64_t z = llabs(scale      ? plain_round(v, 28)
                                : band < 2 ? plain_round(v, 15)
                                           : (v + 65535) >> 17);

        sum += scale ? plain_round(z * (k == 4 ? 286331153 : 143165577), 32) - 1
                     : plain_round(z * (k == 4 ? 8738 : 4369), 12);
    }
    return sum;
}

static uint64_t plain_round_row(uint64_t row, int bits)
{
    return (row + (UINT64_C(1) << bits) / 2) >> bits;
}

static void plain_visible(uint64_t sums[3], const Image signal[3], const Image masker[3],
                          const int weights[2], int scale)
{
    const int width = signal->width, height = signal->height;
    const int left = FFMAX((width - 5) / 10, 0), top = FFMAX((height - 5) / 10, 0);

    for (int y = top; y < height - top; y++) {
        uint64_t rows[3] = { 0 };

        for (int x = left; x < width - left; x++) {
            int64_t threshold = 0;

            for (int b = 0; b < 3; b++)
                threshold += plain_threshold(masker[b], x, y, weights[b / 2], scale, b);
            for (int b = 0; b < 3; b++) {
                const int64_t v       = weights[b / 2] * WHOLE(signal[b], x, y);
                const int64_t visible = FFMAX(scale ? llabs(plain_round(v, 28)) - threshold
                                                    : llabs(v) - threshold * (b < 2 ? 1024 : 4096),
                                              0);

                rows[b] +=
                    plain_round(plain_round(visible * visible, scale || b == 2 ? 30 : 29) * visible,
                                av_ceil_log2(width) - (scale ? 0 : 4 - b / 2));
            }
        }
        for (int b = 0; b < 3; b++)
            sums[b] += plain_round_row(rows[b], av_ceil_log2(height));
    }
}

static uint64_t plain_reference_sum(Image band, int scale)
{
    const int left = FFMAX((band.width - 5) / 10, 0), top = FFMAX((band.height - 5) / 10, 0);
    const int width = band.width - 2 * left, height = band.height - 2 * top;
    uint64_t sum = 0;

    for (int y = top; y < top + height; y++) {
        uint64_t row = 0;

        for (int x = left; x < left + width; x++) {
            const int64_t o = llabs(WHOLE(band, x, y));

            row += scale ? plain_round(((o * o >> (30 + scale % 2)) + 1) * o, av_ceil_log2(width))
                         : o * o * o;
        }
        sum += plain_round_row(row, scale ? av_ceil_log2(height)
                                          : FFMAX(av_ceil_log2(width * height) - 20, 0));
    }
    return sum;
}

static void plain_adm(int64_t *results, Image a, Image b, int depth, const QualityFeature *feature)
{
    const int first_image = nb_images;
    uint64_t *sums        = (uint64_t *)results;

    for (int scale = 0; scale < ADM_SCALES; scale++) {
        const AdmMeasure measure = ff_quality_adm_measure(feature, scale);
        const int weights[]      = { measure.weight, measure.diagonal_weight };
        Image o[3], t[3], restored[3], added[3];

        a = adm_transform(o, a, scale, depth);
        b = adm_transform(t, b, scale, depth);
        for (int band = 0; band < 3; band++) {
            restored[band] = new_image(a.width, a.height);
            added[band]    = new_image(a.width, a.height);
            EACH(a)
            {
                const int aligned = plain_aligned(WHOLE(o[0], x, y), WHOLE(o[1], x, y),
                                                  WHOLE(t[0], x, y), WHOLE(t[1], x, y));

                AT(restored[band], x, y) =
                    (double)plain_restored(WHOLE(o[band], x, y), WHOLE(t[band], x, y), aligned,
                                           feature->parameters[ADM_GAIN_LIMIT]);
                AT(added[band], x, y) = AT(t[band], x, y) - AT(restored[band], x, y);
            }
            sums[ADM_RESULT(ADM_REFERENCE, scale) + band] = plain_reference_sum(o[band], scale);
        }
        plain_visible(&sums[ADM_RESULT(ADM_RESTORED, scale)], restored, added, weights, scale);
        if (ff_quality_adm_needs_added(feature))
            plain_visible(&sums[ADM_RESULT(ADM_ADDED, scale)], added, restored, weights, scale);
    }
    while (nb_images > first_image)
        av_freep(&images[--nb_images]);
}

#endif /* AVFILTER_TESTS_QUALITY_PLAIN_ADM_H */
