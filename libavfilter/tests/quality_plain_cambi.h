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
 * CAMBI as it is defined: every window is counted afresh, and the contrasts are sorted.
 * It is part of quality_plain.h.
 */

#ifndef AVFILTER_TESTS_QUALITY_PLAIN_CAMBI_H
#define AVFILTER_TESTS_QUALITY_PLAIN_CAMBI_H

#include "libavfilter/quality/metrics/cambi.h"

/** The only luminance threshold other than 0 that is known here. */
#define PLAIN_CAMBI_THRESHOLD 0.06

#define CLAMPED(image, x, y)                                                                       \
    AT(image, av_clip(x, 0, (image).width - 1), av_clip(y, 0, (image).height - 1))
#define EACH_AROUND(image, radius)                                                                 \
    for (int v = FFMAX(y - (radius), 0); v <= FFMIN(y + (radius), (image).height - 1); v++)        \
        for (int u = FFMAX(x - (radius), 0); u <= FFMIN(x + (radius), (image).width - 1); u++)

static Image plain_cambi_pick(Image in, int depth, int width, int height)
{
    const Image out    = new_image(width, height);
    const float across = (float)in.width / (float)width, down = (float)in.height / (float)height;
    float row = down / 2 - 0.5f;

    for (int y = 0; y < height; y++) {
        float column = across / 2 - 0.5f;

        for (int x = 0; x < width; x++) {
            const double sample = CLAMPED(in, (int)(column + 0.5), (int)(row + 0.5));

            AT(out, x, y)  = floor(ldexp(sample, 10 - depth) + 0.5);
            column        += across;
        }
        row += down;
    }
    return out;
}

static Image plain_cambi_undither(Image in)
{
    const Image out = new_image(in.width, in.height);

    EACH(in)
    AT(out, x, y) = floor(
        (AT(in, x, y) + CLAMPED(in, x + 1, y) + CLAMPED(in, x, y + 1) + CLAMPED(in, x + 1, y + 1)) /
        4);
    return out;
}

static Image plain_cambi_mask(Image in)
{
    const Image flat = new_image(in.width, in.height), mask = new_image(in.width, in.height);
    const int blocks       = FFMAX((in.width / 64) * (in.height / 64), 1);
    const double threshold = floor((15 + 3 * ceil(log2(blocks))) / 2);

    EACH(in)
    AT(flat, x, y) = AT(in, x, y) == CLAMPED(in, x + 1, y) && AT(in, x, y) == CLAMPED(in, x, y + 1);
    EACH(in)
    {
        double count = 0;

        EACH_AROUND(in, 3)
        count          += AT(flat, u, v);
        AT(mask, x, y)  = count > threshold;
    }
    return mask;
}

static Image plain_cambi_halve(Image in)
{
    const Image out = new_image((in.width + 1) / 2, (in.height + 1) / 2);

    EACH(out)
    AT(out, x, y) = AT(in, 2 * (ptrdiff_t)x, 2 * y);
    return out;
}

static double plain_majority(double a, double b, double c)
{
    return a == b || a == c ? a : b == c ? b : FFMIN3(a, b, c);
}

static Image plain_cambi_mode(Image in)
{
    const Image rows = new_image(in.width, in.height), out = new_image(in.width, in.height);

    EACH(in)
    AT(rows, x, y) = x && x < in.width - 1
                         ? plain_majority(AT(in, x - 1, y), AT(in, x, y), AT(in, x + 1, y))
                         : AT(in, x, y);
    EACH(in)
    AT(out, x, y) = y && y < in.height - 1
                        ? plain_majority(AT(rows, x, y - 1), AT(rows, x, y), AT(rows, x, y + 1))
                        : AT(in, x, y);
    return out;
}

static float plain_cambi_contrast(Image levels, Image mask, int x, int y, int window,
                                  const QualityFeature *feature)
{
    static const int brightest[2][4] = { { 178, 305, 432, 559 }, { 233, 1023, 1023, 1023 } };
    const int pq                     = (int)feature->parameters[CAMBI_EOTF];
    const int darkest = feature->parameters[CAMBI_VIS_LUM_THRESHOLD] ? (pq ? 108 : 78) : 0;
    const int level   = (int)AT(levels, x, y);
    int counts[9]     = { 0 };
    float contrast    = 0;

    EACH_AROUND(levels, window / 2)
    if (AT(mask, u, v) && abs((int)AT(levels, u, v) - level) <= 4)
        counts[4 + (int)AT(levels, u, v) - level]++;
    for (int d = 1; d <= 4; d++) {
        const int other = FFMAX(counts[4 - d], counts[4 + d]);

        if (level <= brightest[pq][d - 1] && level + d + 4 > darkest)
            contrast =
                fmaxf(contrast, (float)(d * counts[4] * other) * (1 / (float)(counts[4] + other)));
    }
    return contrast;
}

static int larger_first(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)b, *(const double *)a);
}

/** Finds the total of each scale, given the luma at the scored size. */
static void plain_cambi_picture(int64_t *totals, Image luma, int depth, CambiPicture picture,
                                const QualityFeature *feature)
{
    Image levels = plain_cambi_pick(luma, depth, picture.width, picture.height), mask;

    if (picture.undither)
        levels = plain_cambi_undither(levels);
    mask = plain_cambi_mask(levels);
    for (int scale = 0; scale < 5; scale++) {
        Image contrasts;
        int count = 0;

        if (scale || picture.halve) {
            levels = plain_cambi_halve(levels);
            mask   = plain_cambi_halve(mask);
        }
        levels    = plain_cambi_mode(levels);
        contrasts = new_image(levels.width, levels.height);
        EACH(levels)
        if (AT(mask, x, y))
            contrasts.values[count++] =
                plain_cambi_contrast(levels, mask, x, y, picture.window, feature);
        qsort(contrasts.values, count, sizeof(double), larger_first);
        for (int i = 0; i < FFMAX(3 * levels.width * levels.height / 5, 1); i++)
            totals[scale] += (int64_t)(contrasts.values[i] * (1 << 24));
    }
}

static void plain_cambi(int64_t *totals, const QualitySetup *setup, const QualityFeature *feature,
                        const QualityPicture *pictures)
{
    for (int input = 0; input <= feature->parameters[CAMBI_FULL_REF]; input++, totals += 5) {
        const int depth = ff_quality_is_scaled(setup, input) ? FFMAX(setup->depth, 10)
                                                             : setup->inputs[input].depth;

        plain_cambi_picture(totals, plain_image(setup, pictures, input, 0, depth), depth,
                            ff_quality_cambi_picture(setup, feature, input), feature);
        free_images();
    }
}

#endif /* AVFILTER_TESTS_QUALITY_PLAIN_CAMBI_H */
