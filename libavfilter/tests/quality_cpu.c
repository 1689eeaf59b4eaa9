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
 * Tests the CPU back end on seeded extreme pictures. The baseline must match a plain
 * computation, and every instruction set and thread count must match the baseline.
 *
 * usage: quality_cpu [CASES [FIRST SEED]]
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/cpu.h"
#include "libavutil/imgutils.h"
#include "libavutil/lfg.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/quality/backend.h"

#include "quality_plain.h"

#define CASES 120

#define CHECK(call) av_assert0((call) >= 0)

enum Content {
    NOISE,
    ANY_BITS, ///< above the depth too, and in the padding of MSB-aligned samples
    EXTREMES,
    BLOCKS,
    STRIPES,
    WHITE,
    BLACK,
    FAINT,
    BANDS, ///< so many that CAMBI drops its smallest contrasts
    TIED_BANDS,
    STEEP_BANDS,
    NB_CONTENTS,
};

static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_YUV420P,   AV_PIX_FMT_NV12,      AV_PIX_FMT_NV21,      AV_PIX_FMT_YUV444P,
    AV_PIX_FMT_YUV410P,   AV_PIX_FMT_YUV440P,   AV_PIX_FMT_YUV420P9,  AV_PIX_FMT_P010,
    AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV420P14, AV_PIX_FMT_P016,
};

/** The sizes at which tiles or vectors end, for some scale of some pass. */
static const int edges[] = { 32, 64, 113, 176, 244, 256, 449, 480, 488, 960, 2048 };

static const struct {
    const char *name;
    int flags; ///< those to keep
    int needed;
} variants[] = {
    { "baseline", 0, 0 },
#if ARCH_X86
    { "avx2", ~(AV_CPU_FLAG_AVX512 | AV_CPU_FLAG_AVX512ICL), AV_CPU_FLAG_AVX2 | AV_CPU_FLAG_FMA3 },
    { "avx512", ~0, AV_CPU_FLAG_AVX512ICL },
#endif
};

static AVLFG lfg;

static int below(int limit)
{
    return (int)(av_lfg_get(&lfg) % limit);
}

static int sample(enum Content content, int x, int y, int max)
{
    switch (content) {
    case EXTREMES:
        return below(2) * max;
    case BLOCKS:
        return (x / 19 + y / 13) % 2 * max;
    case STRIPES:
        return (x + y / 40 * y) % 2 * max;
    case WHITE:
        return max;
    case BLACK:
        return 0;
    case FAINT:
        return max - below(1 + max / 40);
    case BANDS:
        return (max / 13 + ((3 * y * y + x * x / 8 + x * y) >> 12) % 100 * (1 + max / 1024) +
                !below(90)) &
               max;
    case TIED_BANDS:
        return max / 10 + x / 8 % 5 * (1 + max / 512);
    case STEEP_BANDS:
        return FFMIN((x / 9 + y / 12 * 37 + x / 45 * 50) % 260 * (max + 1) / 256, max);
    default:
        return below(max + 1);
    }
}

/** Each plane has a buffer of exactly its size, so that sanitizers see any read beyond it. */
static AVFrame *make_frame(int width, int height, enum Content content, int full_range)
{
    const enum AVPixelFormat format = formats[below(FF_ARRAY_ELEMS(formats))];
    const AVPixFmtDescriptor *desc  = av_pix_fmt_desc_get(format);
    const int max                   = (1 << desc->comp[0].depth) - 1;
    const int upside_down           = below(2);
    AVFrame *frame                  = av_frame_alloc();

    av_assert0(frame);
    frame->format          = format;
    frame->width           = width;
    frame->height          = height;
    frame->color_range     = full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    frame->chroma_location = below(AVCHROMA_LOC_NB);
    CHECK(av_image_fill_linesizes(frame->linesize, format, width));

    for (int p = 0; p < av_pix_fmt_count_planes(format); p++) {
        const int rows    = AV_CEIL_RSHIFT(height, p ? desc->log2_chroma_h : 0);
        const int columns = frame->linesize[p] / (max > 255 ? 2 : 1);

        frame->buf[p] = av_buffer_alloc((size_t)rows * frame->linesize[p]);
        av_assert0(frame->buf[p]);
        frame->data[p] = frame->buf[p]->data;
        for (int i = 0; i < rows * columns; i++) {
            const int v = content == ANY_BITS ? below(1 << 16) >> below(8)
                                              : sample(content, i % columns, i / columns, max)
                                                    << desc->comp[0].shift;

            if (max > 255)
                ((uint16_t *)frame->data[p])[i] = v;
            else
                frame->data[p][i] = v;
        }
        if (upside_down) {
            frame->data[p]     += (ptrdiff_t)(rows - 1) * frame->linesize[p];
            frame->linesize[p] *= -1;
        }
    }
    return frame;
}

/** The caller frees the results. */
static int64_t *score(const QualityPlan *plan, const QualityPicture *pictures, int flags,
                      int threads)
{
    const QualityBackend *backend = &ff_quality_cpu_backend;
    QualityScorer *scorer         = av_mallocz(backend->scorer_size);
    AVFilterGraph *graph          = avfilter_graph_alloc();
    AVFilterContext *ctx;
    const int64_t *results = NULL;
    int64_t *copy;

    av_assert0(scorer && graph);
    graph->nb_threads = threads;
    CHECK(avfilter_graph_create_filter(&ctx, avfilter_get_by_name("quality"), NULL, NULL, NULL,
                                       graph));
    av_force_cpu_flags(flags);
    CHECK(backend->init(scorer, ctx, plan, pictures));
    /* The second pair finds what the first left behind. */
    for (int n = 0; n < FFMIN(threads, 2); n++) {
        CHECK(backend->submit(scorer, 0, pictures));
        CHECK(backend->collect(scorer, 0, 1, &results));
    }
    copy = av_memdup(results, plan->sizes[QUALITY_RESULTS]);
    av_assert0(copy);
    backend->uninit(scorer);
    av_free(scorer);
    avfilter_graph_free(&graph);
    return copy;
}

static int differ(const int64_t *got, const int64_t *expected, const QualityPlan *plan,
                  const char *name, int seed)
{
    const QualitySetup *setup    = &plan->setup;
    const QualityFeatureSet *set = setup->request.features;

    for (int i = 0; i < set->nb_features; i++) {
        const size_t first = ff_quality_first_result(plan, set->features[i]);

        for (size_t k = 0; k < plan->results[i].size / sizeof(*got); k++) {
            const int64_t a = got[first + k], b = expected[first + k];

            if (a == b)
                continue;
            printf("seed %d, %s, %dx%d %s against %s: result %zu of %s is %" PRId64 ", not %" PRId64
                   "\n",
                   seed, name, setup->width[0], setup->height[0],
                   av_get_pix_fmt_name(setup->inputs[0].format),
                   av_get_pix_fmt_name(setup->inputs[1].format), k, set->features[i]->type->name, a,
                   b);
            return 1;
        }
    }
    return 0;
}

static void add(QualityFeatureSet *set, QualityFeature feature)
{
    CHECK(ff_quality_features_add(NULL, set, &feature, QUALITY_ALL_OUTPUTS, 0));
}

/** Some instances share measures, and now and then they are too many for one transform. */
static void add_adm(QualityFeatureSet *set)
{
    for (int count = below(12) ? 1 + below(2) : ADM_MAX_MEASURES; count > 0; count--) {
        QualityFeature adm = ff_quality_feature(&ff_quality_adm);

        adm.parameters[ADM_GAIN_LIMIT]    = below(2) ? 1 + 99 * below(2) : 1 + below(40) / 10.0;
        adm.parameters[ADM_CSF_MODE]      = 2 * below(2);
        adm.parameters[ADM_VIEW_DISTANCE] = below(4) ? 3 : 5;
        adm.parameters[ADM_MIN_VALUE]     = count / 100.0;
        adm.min_scaled_depth              = below(3) ? 0 : CAMBI_SCALED_DEPTH;
        CHECK(ff_quality_features_add(NULL, set, &adm, below(2) ? QUALITY_ALL_OUTPUTS : 1, 0));
    }
}

/** Draws an instance of each feature that pictures with this shorter side allow. */
static void add_features(QualityFeatureSet *set, int side)
{
    QualityFeature vif   = ff_quality_feature(&ff_quality_vif);
    QualityFeature ssim  = ff_quality_feature(&ff_quality_ssim);
    QualityFeature speed = ff_quality_feature(&ff_quality_speed_chroma);

    speed.parameters[SPEED_PRESCALE]        = below(2) ? 1 : 0.3 + below(70) / 100.0;
    speed.parameters[SPEED_PRESCALE_METHOD] = SPEED_BILINEAR;
    vif.parameters[VIF_GAIN_LIMIT]          = below(2) ? 100 : 1 + below(40) / 10.0;
    ssim.parameters[SSIM_SCALE]             = 1 + below(av_clip(side / 11, 1, 10));
    add(set, ff_quality_feature(&ff_quality_psnr));
    add(set, ff_quality_feature(&ff_quality_frame_difference));
    add(set, speed);
    if (side >= 16) {
        /* Instances share their passes in twos. */
        for (int n = below(3); n >= 0; n--) {
            add(set, vif);
            vif.parameters[VIF_GAIN_LIMIT] = n == 1 ? 1 : 1.25;
        }
        add(set, ssim);
    }
    if (side >= 32)
        add(set, ff_quality_feature(&ff_quality_psnr_hvs));
    if (side >= 33)
        add_adm(set);
    if (side >= 176)
        add(set, ff_quality_feature(&ff_quality_ms_ssim));
}

/** Halving and large windows take large pictures, unless they are forced. */
static void add_cambi(QualityFeatureSet *set, int width, int height)
{
    QualityFeature cambi = ff_quality_feature(&ff_quality_cambi);
    double *parameters   = cambi.parameters;

    parameters[CAMBI_EOTF]              = below(2);
    parameters[CAMBI_VIS_LUM_THRESHOLD] = below(2) * PLAIN_CAMBI_THRESHOLD;
    parameters[CAMBI_ENC_BITDEPTH]      = below(2) * (8 + below(4));
    parameters[CAMBI_FULL_REF]          = !below(3);
    if (!below(3)) {
        parameters[below(2) ? CAMBI_ENC_WIDTH : CAMBI_SRC_WIDTH] = 1 + below(width);
        parameters[CAMBI_ENC_HEIGHT] = parameters[CAMBI_SRC_HEIGHT] = 1 + below(height);
    }
    if (below(3)) {
        parameters[CAMBI_FORCED_HALVING] = below(2);
        parameters[CAMBI_FORCED_WINDOW] =
            below(parameters[CAMBI_FORCED_HALVING] ? CAMBI_MAX_WINDOW : 24) | 1;
    }
    add(set, cambi);
}

static int test_case(int seed, int cpu_flags)
{
    QualityPicture pictures[QUALITY_NB_INPUTS];
    QualityLayout layouts[QUALITY_NB_INPUTS];
    AVFrame *frames[QUALITY_NB_INPUTS];
    QualityFeatureSet features = { 0 };
    QualityRequest request     = { .features = &features };
    QualityPlan plan;
    int64_t *plain, *baseline;
    int width, height, content, full_range, failed;

    av_lfg_init(&lfg, seed);
    width           = edges[below(FF_ARRAY_ELEMS(edges))] - 1;
    width          += below(seed % 2 ? 4 : 24);
    height          = width < 900 && below(2) ? 176 + below(24) : 4 + below(70);
    content         = below(NB_CONTENTS);
    full_range      = below(2);
    request.scaler  = below(3);
    add_features(&features, FFMIN(width, height));
    if (width >= 216)
        add_cambi(&features, width, height);

    frames[QUALITY_REFERENCE] = make_frame(width, height, content, full_range);
    if (!below(3)) {
        width  -= below(width);
        height -= below(height);
    }
    frames[QUALITY_DISTORTED] =
        make_frame(width, height, below(2) ? content : below(NB_CONTENTS), full_range);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        CHECK(ff_quality_describe(NULL, frames[i], &layouts[i], &pictures[i]));
    CHECK(ff_quality_plan_init(NULL, &plan, &request, layouts));

    plain    = plain_results(&plan, pictures);
    baseline = score(&plan, pictures, 0, 1);
    failed   = differ(baseline, plain, &plan, "plain", seed);
    for (size_t v = 0; v < FF_ARRAY_ELEMS(variants); v++) {
        if ((cpu_flags & variants[v].needed) == variants[v].needed) {
            int64_t *results = score(&plan, pictures, cpu_flags & variants[v].flags, 1 + below(7));

            failed |= differ(results, baseline, &plan, variants[v].name, seed);
            av_free(results);
        }
    }

    av_free(plain);
    av_free(baseline);
    ff_quality_plan_uninit(&plan);
    ff_quality_features_uninit(&features);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_frame_free(&frames[i]);
    return failed;
}

int main(int argc, char **argv)
{
    const int cases     = argc > 1 ? (int)strtol(argv[1], NULL, 10) : CASES;
    const int first     = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    const int cpu_flags = av_get_cpu_flags();
    int failed          = 0;

    av_log_set_level(AV_LOG_ERROR);
    for (size_t v = 0; v < FF_ARRAY_ELEMS(variants); v++)
        if ((cpu_flags & variants[v].needed) != variants[v].needed)
            fprintf(stderr, "%s: skipped, this processor lacks it\n", variants[v].name);
    for (int seed = first; seed < first + cases; seed++)
        failed |= test_case(seed, cpu_flags);
    return failed;
}
