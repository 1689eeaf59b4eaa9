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
 * Tests ADM: the plain computation and the scores against libvmaf's figures, and the shortcuts
 * of adm_math.h against the plain computation. quality_cpu compares that with the back end.
 */

#include <inttypes.h>
#include <stdio.h>

#include "libavutil/lfg.h"

#include "quality_plain.h"

static int failed;

#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition) && failed++ < 10) {                                                       \
            printf(__VA_ARGS__);                                                                   \
            printf(": not %s\n", #condition);                                                      \
        }                                                                                          \
    } while (0)

static Image make_picture(int width, int height, int depth, int distorted)
{
    const Image image = new_image(width, height);
    const int max     = (1 << depth) - 1;

    EACH(image)
    {
        const int v     = abs((3 * y * y + 2 * x * x + x * y) / 64 % 512 - 256) * max / 256;
        const int noise = (5 * y + 3 * x + x * y) % 7 << (depth - 8);

        AT(image, x, y) = distorted ? FFMIN(v - v % (1 << (depth - 5)) + noise, max) : v;
    }
    return image;
}

static QualityFeature make_feature(double gain_limit)
{
    QualityFeature feature = ff_quality_feature(&ff_quality_adm);

    feature.wanted                     = QUALITY_ALL_OUTPUTS;
    feature.parameters[ADM_GAIN_LIMIT] = gain_limit;
    return feature;
}

/** As in the VMAF v1 models. */
static QualityFeature make_v1_feature(double distance)
{
    QualityFeature feature = make_feature(1);

    feature.parameters[ADM_CSF_MODE]      = 2;
    feature.parameters[ADM_DLM_WEIGHT]    = 0.7;
    feature.parameters[ADM_MIN_VALUE]     = 0.5;
    feature.parameters[ADM_NOISE_WEIGHT]  = 0.02;
    feature.parameters[ADM_VIEW_DISTANCE] = distance;
    return feature;
}

static double score(Image a, Image b, int depth, QualityFeature feature, int output)
{
    const QualitySetup setup = { .depth = depth, .width = { a.width }, .height = { a.height } };
    int64_t results[ADM_NB_RESULTS] = { 0 };
    QualityScore scores[QUALITY_MAX_OUTPUTS];

    plain_adm(results, a, b, depth, &feature);
    ff_quality_adm.score(&setup, &feature, results, scores);
    return scores[output].value;
}

static void test_scores(int width, int height, int depth, const double expected[5])
{
    const Image a      = make_picture(width, height, depth, 0),
                b      = make_picture(width, height, depth, 1);
    const double got[] = {
        score(a, b, depth, make_feature(100), ADM_OUTPUT_ADM2),
        score(a, b, depth, make_feature(100), ADM_OUTPUT_AIM),
        score(a, b, depth, make_feature(1), ADM_OUTPUT_ADM2),
        score(a, b, depth, make_v1_feature(3), ADM_OUTPUT_ADM3),
        score(a, b, depth, make_v1_feature(5), ADM_OUTPUT_ADM3),
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(got); i++)
        EXPECT(fabs(got[i] - expected[i]) < 2e-7, "%d bits, score %zu is %.9f", depth, i, got[i]);
    free_images();
}

static void test_sums(void)
{
    static const int64_t expected[ADM_NB_DETAILS][ADM_SCALES] = {
        [ADM_REFERENCE] = { 3711661233702, 237490372865460, 1062693641706302, 1898159852574735 },
        [ADM_RESTORED]  = { 50885147929786, 28173195891219, 171771828653517, 1198699341143137 },
        [ADM_ADDED]     = { 5516457073060, 3039065993, 1746438, 0 },
    };
    const QualityFeature feature    = make_feature(100);
    int64_t results[ADM_NB_RESULTS] = { 0 };

    plain_adm(results, make_picture(353, 289, 8, 0), make_picture(353, 289, 8, 1), 8, &feature);
    for (int detail = 0; detail < ADM_NB_DETAILS; detail++) {
        for (int scale = 0; scale < ADM_SCALES; scale++) {
            const int64_t *bands = &results[ADM_RESULT(detail, scale)];

            EXPECT(bands[0] + bands[1] + bands[2] == expected[detail][scale], "detail %d, scale %d",
                   detail, scale);
        }
    }
    free_images();
}

static void test_flat_pictures(void)
{
    const Image flat       = new_image(33, 33);
    QualityFeature feature = make_feature(100);

    EACH(flat)
    AT(flat, x, y)                       = 128;
    feature.parameters[ADM_NOISE_WEIGHT] = 0;
    for (int output = 0; ff_quality_adm.outputs[output].name; output++)
        EXPECT(score(flat, flat, 8, feature, output) == (output != ADM_OUTPUT_AIM), "output %d",
               output);
    free_images();
}

static void test_weights(void)
{
    static const struct {
        double mode, distance, display_height;
        int weights[2][ADM_SCALES];
    } cases[] = {
        { 0,
          3,
          1080,
          { { 36453, 137373792, 186284160, 196165808 },
            { 49417, 61414028, 104783920, 134487184 } } },
        { 2,
          1.5,
          2160,
          { { 24809, 107485848, 184468848, 251775280 },
            { 36087, 50586124, 102727024, 154193616 } } },
        { 2,
          5,
          1080,
          { { 8833, 63604172, 127311424, 203856320 }, { 8254, 25134148, 62706524, 118429432 } } },
        { 2,
          3,
          2160,
          { { 4739, 50809464, 107485848, 184468848 }, { 4018, 18476950, 50586124, 102727024 } } },
    };
    QualityFeature feature = make_feature(100);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(cases); i++) {
        feature.parameters[ADM_CSF_MODE]       = cases[i].mode;
        feature.parameters[ADM_VIEW_DISTANCE]  = cases[i].distance;
        feature.parameters[ADM_DISPLAY_HEIGHT] = cases[i].display_height;
        EXPECT(ff_quality_adm.check(NULL, &feature) >= 0, "case %zu", i);
        for (int scale = 0; scale < ADM_SCALES; scale++) {
            const AdmMeasure measure = ff_quality_adm_measure(&feature, scale);

            EXPECT(measure.weight == cases[i].weights[0][scale] &&
                       measure.diagonal_weight == cases[i].weights[1][scale],
                   "case %zu, scale %d: %d and %d", i, scale, measure.weight,
                   measure.diagonal_weight);
        }
    }
}

static void test_refusal(int parameter, double value, double mode)
{
    QualityFeature feature = make_feature(100);

    feature.parameters[ADM_CSF_MODE] = mode;
    feature.parameters[parameter]    = value;
    EXPECT(ff_quality_adm.check(NULL, &feature) == AVERROR(EINVAL), "parameter %d", parameter);
}

/** Of any magnitude that a scale can have. */
static int draw_coefficient(AVLFG *random, int scale)
{
    const uint32_t most = scale ? 1500000000 : 22930;
    const int size =
        (int)(av_lfg_get(random) % (most + 1)) >> av_lfg_get(random) % (scale ? 31 : 15);

    return av_lfg_get(random) & 256 ? size : -size;
}

static void test_split(AVLFG *random)
{
    static const double limits[] = { 1, 1.1, 1.5, 2, 2.7, 99.9, 100 };

    for (int m = 1; m <= 1 << 15; m++)
        EXPECT(adm_reciprocal(m) == (1u << 30) / m, "%d", m);

    for (size_t k = 0; k < FF_ARRAY_ELEMS(limits); k++) {
        const QualityFeature feature = make_feature(limits[k]);
        const AdmMeasure measure     = ff_quality_adm_measure(&feature, 0);

        for (int n = 0; n < 200000; n++) {
            const int scale = n & 1, aligned = n >> 1 & 1;
            const int ref  = draw_coefficient(random, scale);
            const int dist = n & 4 ? draw_coefficient(random, scale) : ref - ref / (n % 70000 + 1);
            const int added =
                adm_added(scale, adm_restore(scale, ref, dist), dist, aligned, measure);

            EXPECT(dist - added == plain_restored(ref, dist, aligned, limits[k]),
                   "scale %d, limit %g, %d and %d", scale, limits[k], ref, dist);
        }
    }
}

/** Turns vectors by very nearly one degree. */
static void test_alignment(AVLFG *random)
{
    int undecided[2] = { 0 };

    for (int n = 0; n < 500000; n++) {
        const int ref_h = draw_coefficient(random, n & 1) / 2,
                  ref_v = draw_coefficient(random, n & 1) / 2;
        const double angle =
            (n & 2 ? 1 : -1) * (0.01743 + 0.00005 * av_lfg_get(random) / UINT32_MAX);
        const double gain = 1.4 * av_lfg_get(random) / UINT32_MAX;
        const int dist_h  = (int)lrint(gain * (ref_h * cos(angle) - ref_v * sin(angle)));
        const int dist_v  = (int)lrint(gain * (ref_h * sin(angle) + ref_v * cos(angle)));
        int verdict       = adm_estimate_alignment(ref_h, ref_v, dist_h, dist_v);

        if (verdict == ADM_UNDECIDED) {
            verdict = adm_exact_alignment(ref_h, ref_v, dist_h, dist_v);
            undecided[verdict]++;
        }
        EXPECT(verdict == plain_aligned(ref_h, ref_v, dist_h, dist_v), "(%d, %d) and (%d, %d)",
               ref_h, ref_v, dist_h, dist_v);
    }
    EXPECT(FFMIN(undecided[0], undecided[1]) > 10000, "too few close cases");
}

int main(void)
{
    AVLFG random;

    av_lfg_init(&random, 1);
    av_log_set_level(AV_LOG_QUIET);
    test_sums();
    test_scores(
        353, 289, 8,
        (const double[]){ 0.995049835, 0.006514348, 0.991946639, 0.994191188, 0.995592189 });
    test_scores(
        645, 643, 10,
        (const double[]){ 0.995650446, 0.003929047, 0.991903133, 0.994347295, 0.995457348 });
    test_flat_pictures();
    test_weights();
    test_refusal(ADM_CSF_MODE, 1, 1);
    test_refusal(ADM_VIEW_DISTANCE, 2.9, 0);
    test_refusal(ADM_DISPLAY_HEIGHT, 1440, 2);
    test_split(&random);
    test_alignment(&random);
    return !!failed;
}
