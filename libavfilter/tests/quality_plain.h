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
 * The raw sums computed one position at a time, with no tiles, vectors or threads.
 */

#ifndef AVFILTER_TESTS_QUALITY_PLAIN_H
#define AVFILTER_TESTS_QUALITY_PLAIN_H

#include "libavutil/avassert.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/metrics/motion.h"
#include "libavfilter/quality/metrics/psnr_hvs.h"
#include "libavfilter/quality/metrics/resample.h"
#include "libavfilter/quality/metrics/speed.h"
#include "libavfilter/quality/metrics/ssim.h"
#include "libavfilter/quality/metrics/vif.h"

/** A double holds any integer or float that occurs. */
typedef struct Image {
    int width, height;
    double *values;
} Image;

#define AT(image, x, y) ((image).values[(ptrdiff_t)(y) * (image).width + (x)])
#define EACH(image)                                                                                \
    for (int y = 0; y < (image).height; y++)                                                       \
        for (int x = 0; x < (image).width; x++)

/** Images live until free_images(). */
static double *images[512];
static int nb_images;

static Image new_image(int width, int height)
{
    const Image image = { width, height, av_calloc((size_t)width * height, sizeof(double)) };

    av_assert0(image.values && nb_images < (int)FF_ARRAY_ELEMS(images));
    images[nb_images++] = image.values;
    return image;
}

static void free_images(void)
{
    while (nb_images)
        av_freep(&images[--nb_images]);
}

static Image multiply(Image a, Image b)
{
    const Image product = new_image(a.width, a.height);

    EACH(a)
    AT(product, x, y) = AT(a, x, y) * AT(b, x, y);
    return product;
}

static Image plain_read(const QualityLayout *layout, const QualityPicture *picture, int plane)
{
    const QualityPlaneLayout *p = &layout->planes[plane];
    const Image image           = new_image(p->width, p->height);

    EACH(image)
    {
        const uint8_t *row = ff_quality_plane_data(layout, picture, plane) +
                             (ptrdiff_t)y * picture->frame->linesize[p->index];
        const int i        = x * p->step;
        const int stored   = layout->depth > 8 ? ((const uint16_t *)row)[i] : row[i];

        AT(image, x, y) = FFMIN(stored >> p->shift, (1 << layout->depth) - 1);
    }
    return image;
}

static Image plain_resample(Image in, const QualityResampler *r, int depth)
{
    const QualityAxis *v = &r->vertical, *h = &r->horizontal;
    const Image middle = new_image(in.width, v->size), out = new_image(h->size, v->size);

    EACH(middle)
    {
        int sum = 0;

        for (int k = 0; k < v->taps; k++)
            sum += v->weights[y * v->taps + k] *
                   resample_deepen((int)AT(in, x, v->first[y] + k), r->deepening);
        AT(middle, x, y) = resample_round_vertical(sum, depth);
    }
    EACH(out)
    {
        int sum = 0;

        for (int k = 0; k < h->taps; k++)
            sum += h->weights[x * h->taps + k] * (int)AT(middle, h->first[x] + k, y);
        AT(out, x, y) = resample_round_horizontal(sum, depth);
    }
    return out;
}

static int64_t plain_psnr(Image a, Image b, Image area)
{
    int64_t sum = 0;

    EACH(area)
    sum += (int64_t)((AT(a, x, y) - AT(b, x, y)) * (AT(a, x, y) - AT(b, x, y)));
    return sum;
}

/** Transforms a block into z and returns its mask. */
static float plain_block(int z[8][8], Image image, int left, int top, const float *weights)
{
    int quadrants[4] = { 0 };
    int64_t squares  = 0;
    float energy     = 0;

    for (int x = 0; x < 8; x++) {
        int column[8];

        for (int y = 0; y < 8; y++) {
            column[y]                     = (int)AT(image, left + x, top + y);
            squares                      += (int64_t)column[y] * column[y];
            quadrants[y / 4 * 2 + x / 4] += column[y];
        }
        psnr_hvs_dct(column, 1);
        for (int y = 0; y < 8; y++)
            z[y][x] = column[y];
    }
    for (int y = 0; y < 8; y++) {
        float row = 0;

        psnr_hvs_dct(z[y], 1);
        for (int x = 0; x < 8; x++)
            row += psnr_hvs_energy((float)z[y][x], weights[PSNR_HVS_MASKING + 8 * y + x]);
        energy += row;
    }
    return psnr_hvs_mask(energy, squares, quadrants);
}

static void plain_psnr_hvs(int64_t *sums, Image a, Image b, Image area, int plane)
{
    const Image blocks = { PSNR_HVS_BLOCKS(area.width), PSNR_HVS_BLOCKS(area.height), NULL };
    float weights[PSNR_HVS_NB_WEIGHTS];

    ff_quality_psnr_hvs_weights(weights, plane);
    EACH(blocks)
    {
        int za[8][8], zb[8][8];
        const float mask_a = plain_block(za, a, x * PSNR_HVS_STEP, y * PSNR_HVS_STEP, weights);
        const float mask_b = plain_block(zb, b, x * PSNR_HVS_STEP, y * PSNR_HVS_STEP, weights);
        float error        = 0;

        for (int u = 0; u < 8; u++) {
            float row = 0;

            for (int v = 0; v < 8; v++)
                row += psnr_hvs_error((float)(za[u][v] - zb[u][v]), FFMAX(mask_a, mask_b),
                                      weights[PSNR_HVS_THRESHOLD + 8 * u + v],
                                      weights[PSNR_HVS_SENSITIVITY + 8 * u + v]);
            error += row;
        }
        sums[PSNR_HVS_SUM_HIGH] += psnr_hvs_error_high(error);
        sums[PSNR_HVS_SUM_LOW]  += psnr_hvs_error_low(error);
    }
}

/** Filters the columns, keeping every nth row, and transposes the result. */
static Image vif_pass(Image in, int scale, int nth, int bits)
{
    const Image out = new_image(in.height / nth, in.width);

    EACH(out)
    {
        int64_t sum = (INT64_C(1) << bits) / 2;

        for (int k = -VIF_RADIUS(scale); k <= VIF_RADIUS(scale); k++)
            sum += vif_taps[scale][FFABS(k)] *
                   (int64_t)AT(in, y, quality_mirror_skip_edge(nth * x + k, in.height));
        AT(out, x, y) = (double)(sum >> bits);
    }
    return out;
}

static Image vif_filter(Image in, int scale, int nth, int vertical_bits, int horizontal_bits)
{
    return vif_pass(vif_pass(in, scale, nth, vertical_bits), scale, nth, horizontal_bits);
}

static int plain_log(uint32_t v)
{
    return vif_log(v, ff_quality_vif_log_table()[vif_log_offset(v) / 2]);
}

static void plain_vif(int64_t *sums, Image a, Image b, const QualitySetup *setup,
                      const QualityFeature *feature)
{
    const VifGainLimit limit = ff_quality_vif_gain_limit(feature->parameters[VIF_GAIN_LIMIT]);

    for (int scale = 0; scale < VIF_SCALES; scale++, sums += VIF_NB_SUMS) {
        const int depth = scale ? 16 : setup->depth, bits = 2 * depth - 16;
        const Image ma = vif_filter(a, scale, 1, depth, 0), mb = vif_filter(b, scale, 1, depth, 0);
        const Image aa = vif_filter(multiply(a, a), scale, 1, bits, 16);
        const Image bb = vif_filter(multiply(b, b), scale, 1, bits, 16);
        const Image ab = vif_filter(multiply(a, b), scale, 1, bits, 16);

        EACH(a)
        {
            const VifPixel pixel =
                vif_pixel((uint32_t)AT(ma, x, y), (uint32_t)AT(mb, x, y), (uint32_t)AT(aa, x, y),
                          (uint32_t)AT(bb, x, y), (uint32_t)AT(ab, x, y));

            sums[VIF_SUM_NUMERATOR] +=
                plain_log(vif_received(pixel, limit)) - plain_log(pixel.noise);
            sums[VIF_SUM_DENOMINATOR]   += plain_log(vif_sent(pixel));
            sums[VIF_SUM_FLAT_VARIANCE] += pixel.flat_variance;
            sums[VIF_SUM_DETAILED]      += pixel.detailed;
        }
        if (scale < VIF_SCALES - 1) {
            a = vif_filter(a, scale + 1, 2, depth, 16);
            b = vif_filter(b, scale + 1, 2, depth, 16);
        }
    }
}

/** Filters the columns with the window, or else the low-pass, and transposes the result. */
static Image ssim_pass(Image in, int window)
{
    const Image out =
        new_image(window ? in.height - 2 * SSIM_RADIUS : (in.height + 1) / 2, in.width);

    EACH(out)
    {
        const int first = window ? x : 2 * x - SSIM_RADIUS;
        float v[2 * SSIM_RADIUS + 1];

        for (int k = 0; k <= 2 * SSIM_RADIUS; k++)
            v[k] = (float)AT(in, y, quality_mirror_repeat_edge(first + k, in.height));
        AT(out, x, y) = window ? SSIM_WINDOW(v, SSIM_RADIUS) : MS_SSIM_LOW_PASS(v, SSIM_RADIUS);
    }
    return out;
}

static Image ssim_filter(Image in, int window)
{
    return ssim_pass(ssim_pass(in, window), window);
}

static Image ssim_boxes(Image in, int factor, float scale)
{
    const Image out =
        new_image(ssim_reduced_size(in.width, factor), ssim_reduced_size(in.height, factor));

    EACH(out)
    {
        double sum = 0;

        for (int k = 0; k < factor * factor; k++)
            sum +=
                AT(in, quality_mirror_repeat_edge(ssim_box_start(x, factor) + k % factor, in.width),
                   quality_mirror_repeat_edge(ssim_box_start(y, factor) + k / factor, in.height));
        AT(out, x, y) = (float)sum * scale;
    }
    return out;
}

/** Fills the sums of one scale whose bits are set in wanted. */
static void plain_ssim(int64_t *sums, Image a, Image b, int wanted)
{
    const Image ma = ssim_filter(a, 1), mb = ssim_filter(b, 1), ab = ssim_filter(multiply(a, b), 1);
    const Image aa = ssim_filter(multiply(a, a), 1), bb = ssim_filter(multiply(b, b), 1);
    int64_t totals[MS_SSIM_NB_SUMS] = { 0 };

    EACH(ma)
    {
        const SsimLoss loss =
            ssim_loss((float)AT(ma, x, y), (float)AT(mb, x, y), (float)AT(aa, x, y),
                      (float)AT(bb, x, y), (float)AT(ab, x, y));

        totals[SSIM_SUM_CONTRAST]  += loss.contrast;
        totals[SSIM_SUM_STRUCTURE] += loss.structure;
        totals[SSIM_SUM_LUMINANCE] += loss.luminance;
        totals[SSIM_SUM_PRODUCT]   += loss.product;
    }
    for (int k = 0; k < MS_SSIM_NB_SUMS; k++)
        sums[k] = wanted >> k & 1 ? totals[k] : 0;
}

static void plain_ms_ssim(int64_t *sums, Image a, Image b, int depth)
{
    a = ssim_boxes(a, 1, ssim_sample_scale(depth));
    b = ssim_boxes(b, 1, ssim_sample_scale(depth));
    for (int scale = 0; scale < MS_SSIM_SCALES; scale++, sums += MS_SSIM_NB_SUMS) {
        plain_ssim(sums, a, b,
                   1 << SSIM_SUM_CONTRAST | 1 << SSIM_SUM_STRUCTURE |
                       (scale == MS_SSIM_SCALES - 1) << SSIM_SUM_LUMINANCE);
        a = ssim_filter(a, 0);
        b = ssim_filter(b, 0);
    }
}

#include "quality_plain_adm.h"

/** A plane of an input as it is scored, at the given depth. */
static Image plain_image(const QualitySetup *setup, const QualityPicture *pictures, int input,
                         int plane, int depth)
{
    Image image = plain_read(&setup->inputs[input], &pictures[input], plane);
    QualityResampler *resampler;

    av_assert0(ff_quality_resampler_alloc(&resampler, &setup->inputs[input],
                                          &setup->inputs[QUALITY_REFERENCE], plane, depth,
                                          setup->request.scaler) >= 0);
    if (resampler)
        image = plain_resample(image, resampler, depth);
    ff_quality_resampler_free(&resampler);
    return image;
}

static int64_t plain_frame_difference(Image earlier, Image later, int depth)
{
    static const int64_t taps[] = { 3571, 16004, 26386, 16004, 3571 };
    const int width = earlier.width, height = earlier.height;
    int64_t sum = 0;

    for (int i = 0; i < width * height; i++) {
        int64_t across = 0;

        for (int k = 0; k < 5; k++) {
            const int x  = quality_mirror_skip_edge(i % width + k - 2, width);
            int64_t down = 0;

            for (int j = 0; j < 5; j++) {
                const int y = quality_mirror_skip_edge(i / width + j - 2, height);

                down += taps[j] * (int64_t)(AT(earlier, x, y) - AT(later, x, y));
            }
            across += taps[k] * Q_ROUND_SHIFT(down, depth);
        }
        sum += llabs(Q_ROUND_SHIFT(across, 16));
    }
    return sum;
}

static float plain_speed_sample(Image image, int x, int y, double prescale, int depth)
{
    const float ratio_x = (float)image.width / (float)floor(prescale * image.width + 0.5);
    const float ratio_y = (float)image.height / (float)floor(prescale * image.height + 0.5);
    const float at_x    = (float)((x + 0.5) * ratio_x - 0.5),
                at_y    = (float)((y + 0.5) * ratio_y - 0.5);

#define VALUE(round_x, round_y)                                                                    \
    (float)(ldexp(AT(image, (int)round_x(at_x), (int)round_y(at_y)), 8 - depth) - 128)
    return speed_interpolate(at_x, at_y, VALUE(floorf, floorf), VALUE(ceilf, floorf),
                             VALUE(floorf, ceilf), VALUE(ceilf, ceilf));
#undef VALUE
}

/** Takes the distorted picture first, and the size that is scored. */
static void plain_speed(int64_t *results, Image inputs[2], Image area, int channel, double prescale,
                        int depth)
{
    const Image means = { (int)(prescale * area.width + 0.5) / 16,
                          (int)(prescale * area.height + 0.5) / 16, NULL };
    uint8_t *out      = (uint8_t *)(results + (ptrdiff_t)channel * means.width * means.height);

    for (int input = 0; input < 2; input++) {
        const Image image = new_image(area.width, area.height);

        EACH(image) AT(image, x, y) = AT(inputs[input], x, y);
        EACH(means)
        {
            float mean = 0;

            for (int i = 0; i < SPEED_TAPS; i++) {
                float column = 0;

                for (int k = 0; k < SPEED_TAPS; k++)
                    column +=
                        speed_taps[k] * plain_speed_sample(image, abs(16 * x + i - 4),
                                                           abs(16 * y + k - 4), prescale, depth);
                mean += speed_taps[i] * column;
            }
            memcpy(out, &mean, sizeof(mean));
            out += sizeof(mean);
        }
    }
}

static void plain_plane(int64_t *sums, const QualitySetup *setup, const QualityFeature *feature,
                        Image a, Image b, int plane)
{
    const QualityFeatureType *type = feature->type;
    const Image area               = { setup->width[plane], setup->height[plane], NULL };

    if (type == &ff_quality_psnr)
        sums[plane] = plain_psnr(a, b, area);
    if (type == &ff_quality_psnr_hvs)
        plain_psnr_hvs(&sums[(ptrdiff_t)plane * PSNR_HVS_NB_SUMS], a, b, area, plane);
    if (!plane && type == &ff_quality_frame_difference)
        sums[0] = plain_frame_difference(b, a, setup->depth);
    if (plane && type == &ff_quality_speed_chroma)
        plain_speed(sums, (Image[]){ b, a }, area, plane - 1, feature->parameters[SPEED_PRESCALE],
                    setup->depth);
    if (!plane && type == &ff_quality_vif)
        plain_vif(sums, a, b, setup, feature);
    if (!plane && type == &ff_quality_ms_ssim)
        plain_ms_ssim(sums, a, b, setup->depth);
    if (!plane && type == &ff_quality_ssim) {
        const SsimBoxArgs boxes = ff_quality_ssim_boxes(setup, feature);

        plain_ssim(sums, ssim_boxes(a, boxes.factor, boxes.scale),
                   ssim_boxes(b, boxes.factor, boxes.scale), 1 << SSIM_SUM_PRODUCT);
    }
}

#include "quality_plain_cambi.h"

/** What a back end must return for the plan. The caller frees it. */
static av_unused int64_t *plain_results(const QualityPlan *plan, const QualityPicture *pictures)
{
    const QualitySetup *setup    = &plan->setup;
    const QualityFeatureSet *set = setup->request.features;
    int64_t *results             = av_mallocz(plan->sizes[QUALITY_RESULTS]);

    av_assert0(results);
    for (int plane = 0; plane < setup->nb_planes; plane++) {
        const Image a = plain_image(setup, pictures, QUALITY_REFERENCE, plane, setup->depth);
        const Image b = plain_image(setup, pictures, QUALITY_DISTORTED, plane, setup->depth);

        for (int i = 0; i < set->nb_features; i++)
            plain_plane(results + ff_quality_first_result(plan, set->features[i]), setup,
                        set->features[i], a, b, plane);
        free_images();
    }
    /* These choose their own depth. */
    for (int i = 0; i < set->nb_features; i++) {
        const QualityFeature *feature = set->features[i];
        const int depth               = ff_quality_feature_depth(setup, feature);
        int64_t *sums                 = results + ff_quality_first_result(plan, set->features[i]);

        if (feature->type == &ff_quality_adm)
            plain_adm(sums, plain_image(setup, pictures, QUALITY_REFERENCE, 0, depth),
                      plain_image(setup, pictures, QUALITY_DISTORTED, 0, depth), depth, feature);
        if (feature->type == &ff_quality_cambi)
            plain_cambi(sums, setup, feature, pictures);
        free_images();
    }
    return results;
}

#endif /* AVFILTER_TESTS_QUALITY_PLAIN_H */
