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
 * Tests the maths that all back ends share against known values and exact arithmetic.
 */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/lfg.h"

#include "libavfilter/quality/cpu/vif_log.h"
#include "libavfilter/quality/metrics/psnr_hvs_math.h"
#include "libavfilter/quality/metrics/ssim_math.h"
#include "libavfilter/quality/metrics/vif.h"

#define SEED  1
#define DRAWS 1000000

static int failures;

#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition) && failures++ < 20) {                                                     \
            printf("seed %d, %s: ", SEED, #condition);                                             \
            printf(__VA_ARGS__);                                                                   \
            printf("\n");                                                                          \
        }                                                                                          \
    } while (0)

/** A value below 2^bits, each magnitude as likely as any other. */
static uint32_t any_magnitude(AVLFG *lfg, int bits)
{
    const uint32_t value = av_lfg_get(lfg) >> (32 - bits);

    return value >> av_lfg_get(lfg) % bits;
}

static void test_dct(void)
{
    static const int expected[8] = { 276, -1, -72, 0, 17, -115, -187, 72 };

    for (int wide = 0; wide < 2; wide++) {
        int z[8] = { 10, 200, 37, 90, 255, 0, 128, 61 };

        psnr_hvs_dct(z, wide);
        EXPECT(!memcmp(z, expected, sizeof(z)), "wide %d", wide);
    }
}

/** The transform is linear but for rounding, so rows of extreme columns drive it furthest. */
static void test_narrow_dct(void)
{
    const int max = (1 << PSNR_HVS_NARROW_DEPTH) - 1;
    int least[8] = { 0 }, most[8] = { 0 };

    for (int pattern = 0; pattern < 256; pattern++) {
        int z[8];

        for (int k = 0; k < 8; k++)
            z[k] = (pattern >> k & 1) * max;
        psnr_hvs_dct(z, 1);
        for (int k = 0; k < 8; k++) {
            least[k] = FFMIN(least[k], z[k]);
            most[k]  = FFMAX(most[k], z[k]);
        }
    }
    for (int row = 0; row < 8; row++) {
        for (int pattern = 0; pattern < 256; pattern++) {
            int narrow[8], wide[8];

            for (int k = 0; k < 8; k++)
                narrow[k] = wide[k] = pattern >> k & 1 ? most[row] : least[row];
            psnr_hvs_dct(narrow, 0);
            psnr_hvs_dct(wide, 1);
            EXPECT(!memcmp(narrow, wide, sizeof(wide)), "row %d, pattern %d", row, pattern);
        }
    }
}

static void test_inverse_root(AVLFG *lfg)
{
    for (int n = 0; n < DRAWS; n++) {
        const float v = ldexpf(1.0f + (float)av_lfg_get(lfg) / (float)UINT32_MAX, n % 140 - 20);

        EXPECT(fabs(psnr_hvs_inverse_root(v) * sqrt((double)v) - 1) < 2e-7, "%a", v);
    }
}

/** The guesses repeat every two octaves. */
static void test_ssim_root_and_reciprocal(void)
{
    for (uint32_t bits = av_float2int(1.0f); bits < av_float2int(4.0f); bits += 7) {
        const float v = av_int2float(bits);

        EXPECT(fabs(ssim_root(v) / sqrt((double)v) - 1) < 6e-7, "%a", v);
        EXPECT(fabs((double)ssim_reciprocal(v) * v / SSIM_SUM_ONE - 1) < 2e-7, "%a", v);
    }
}

static int table_log(uint32_t v)
{
    return vif_log(v, ff_quality_vif_log_table()[vif_log_offset(v) / 2]);
}

static void test_logarithm(AVLFG *lfg)
{
    int64_t checksum = 0;

    for (uint32_t i = 0; i < VIF_LOG_MANTISSAS; i++)
        checksum += table_log((VIF_LOG_MANTISSAS + i) << 2) + 16 * VIF_LOG_ONE;
    EXPECT(checksum == 1044032097, "%" PRId64, checksum);

    for (int n = 0; n < DRAWS; n++) {
        /* Just below a power of two, a conversion to float could round up to it. */
        const uint32_t edge = (INT32_MAX >> n % 14) - n / 14;
        const uint32_t draw = n < 14 * 1024 ? edge : any_magnitude(lfg, 31);
        const uint32_t v    = FFMAX(draw, VIF_NOISE);
        const int cut       = av_log2(v) - 15;
        const int entry     = (int)floor(VIF_LOG_ONE * (double)(float)log2(v >> cut) + 0.5);

        EXPECT(table_log(v) == entry + (cut - 18) * VIF_LOG_ONE, "%" PRIu32, v);
    }
}

/** Only a value's leading 16 bits matter, whether the rest are all clear or all set. */
static void test_computed_logarithm(void)
{
    for (int cut = 2; cut <= 15; cut++) {
        for (uint32_t i = 0; i < VIF_LOG_MANTISSAS; i++) {
            const uint32_t v   = (VIF_LOG_MANTISSAS + i) << cut;
            const int expected = table_log(v);

            for (int fused = 0; fused < 2; fused++) {
                EXPECT(vif_computed_log(v, fused) == expected, "%" PRIu32, v);
                EXPECT(vif_computed_log(v + (1u << cut) - 1, fused) == expected, "%" PRIu32, v);
            }
        }
    }
}

static void check_explained_variance(int c, int a)
{
    const int64_t exact = ((int64_t)c * c + a - 1) / a;

    if (exact < INT64_C(19) * (1 << 30) / 10)
        EXPECT(vif_explained_variance(c, a) == exact, "%d, %d", c, a);
}

static void test_explained_variance(AVLFG *lfg)
{
    for (int n = 0; n < DRAWS; n++) {
        const int a     = VIF_NOISE + (int)any_magnitude(lfg, 30);
        const int c     = (int)any_magnitude(lfg, 30);
        const int whole = c / a * a;

        check_explained_variance(c, a);
        check_explained_variance(-c, a);
        /* The ceiling steps where the division is exact. */
        for (int step = -1; step <= 1; step++) {
            check_explained_variance(whole + step, a);
            check_explained_variance(a + step, a);
        }
    }
}

static void test_vif_taps(void)
{
    for (int scale = 0; scale < VIF_SCALES; scale++) {
        uint32_t sum = 0;

        for (int k = -VIF_RADIUS(scale); k <= VIF_RADIUS(scale); k++)
            sum += vif_taps[scale][FFABS(k)];
        EXPECT(sum == 1 << 16, "scale %d", scale);
    }
}

static void test_equal_windows_lose_nothing(AVLFG *lfg)
{
    for (int n = 0; n < DRAWS; n++) {
        const float mean    = (float)any_magnitude(lfg, 16) / 256;
        const float square  = mean * mean + (float)any_magnitude(lfg, 22) / 256 - 0.25f;
        const SsimLoss loss = ssim_loss(mean, mean, square, square, square);

        EXPECT(!loss.contrast && !loss.structure && !loss.luminance && !loss.product, "%a, %a",
               mean, square);
    }
}

int main(void)
{
    AVLFG lfg;

    av_lfg_init(&lfg, SEED);
    test_dct();
    test_narrow_dct();
    test_inverse_root(&lfg);
    test_ssim_root_and_reciprocal();
    test_logarithm(&lfg);
    test_computed_logarithm();
    test_explained_variance(&lfg);
    test_vif_taps();
    test_equal_windows_lose_nothing(&lfg);
    return !!failures;
}
