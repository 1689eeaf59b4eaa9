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
 * Drivers miscompile shaders, some without any error, so a device must
 * reproduce the C code's results before its own are believed.
 */

#include <inttypes.h>
#include <string.h>

#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/convert.h"
#include "libavfilter/quality/metrics/cambi.h"
#include "libavfilter/quality/metrics/ssim.h"

#include "runner.h"
#include "self_test.h"
#include "transfer.h"

/* More than one strip, and enough for every metric. */
#define WIDTH  272
#define HEIGHT 184
#define STEPS  3
/* With bands below, enough of them that CAMBI pools only some. */
#define BANDED_HEIGHT (4 * HEIGHT)

typedef struct SelfTest {
    int height;
    QualityLayout layouts[QUALITY_NB_INPUTS];
    QualityFeatureSet features;
    QualityPlan plan;
    QualityScorer *cpu;
    AVFrame *frames[QUALITY_NB_INPUTS], *device_frames[QUALITY_NB_INPUTS];
    QualityPicture pictures[QUALITY_NB_INPUTS];
    AVBufferRef *pool;
    QualityUploader uploader;
    QualityVkRunner runner;
} SelfTest;

/** Curved bands, a level of 8 bits apart, with a leap to brighter ones every 100 columns. */
static av_cold int band(int x, int y)
{
    return (20 + (x + y + x * y / 512) / 16 % 24 + x / 100 * 40) << 8;
}

/** Squares of four levels, with flat, faint and strong noise. The noise differs between inputs. */
static av_cold void draw_plane(SelfTest *t, int input, int plane, AVLFG *lfg)
{
    AVFrame *frame                 = t->frames[input];
    const QualityLayout *layout    = &t->layouts[input];
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(layout->format);
    const int width                = layout->planes[plane].width;
    const int height               = layout->planes[plane].height;
    const int squares              = height * HEIGHT / t->height;
    uint16_t row[WIDTH];

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int square = x * 11 / width + y * 7 / squares * 5 + plane;
            const int noise =
                (int)(av_lfg_get(lfg) >> 16) >> (square % 3 ? square % 3 * 3 - 1 : 16);

            row[x] =
                (y < squares ? square % 4 * 0x4000 + noise : band(x, y)) >> (16 - layout->depth);
        }
        av_write_image_line2(row, frame->data, frame->linesize, desc, 0, y, plane, width,
                             sizeof(*row));
    }
}

static av_cold int make_picture(SelfTest *t, void *log_ctx, const QualitySetup *model, int input)
{
    const QualityLayout *layout = &model->inputs[input];
    AVFrame *frame = t->frames[input] = av_frame_alloc();
    AVLFG lfg;
    int ret;

    if (!frame)
        return AVERROR(ENOMEM);
    frame->format      = layout->format;
    frame->width       = layout->planes[0].width < model->width[0] ? WIDTH / 2 : WIDTH;
    frame->height      = layout->planes[0].height < model->height[0] ? t->height / 2 : t->height;
    frame->color_range = layout->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    frame->chroma_location = layout->chroma_location;
    if ((ret = av_frame_get_buffer(frame, 0)) < 0 ||
        (ret = ff_quality_describe(log_ctx, frame, &t->layouts[input], &t->pictures[input])) < 0)
        return ret;

    /* av_write_image_line2() only sets bits. */
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    av_lfg_init(&lfg, input);
    for (int plane = 0; plane < layout->nb_planes; plane++)
        draw_plane(t, input, plane, &lfg);
    return 0;
}

static av_cold int make_pair(SelfTest *t, void *log_ctx, const QualitySetup *model)
{
    const QualityFeatureSet *features = model->request.features;
    QualityRequest request            = model->request;
    int ret                           = 0;

    request.features = &t->features;
    t->height        = HEIGHT;
    for (int i = 0; i < features->nb_features && ret >= 0; i++) {
        QualityFeature feature = *features->features[i];

        /* Left to itself, SSIM would not reduce so small a picture. */
        if (feature.type == &ff_quality_ssim)
            feature.parameters[SSIM_SCALE] = 2;
        if (feature.type == &ff_quality_cambi) {
            t->height = BANDED_HEIGHT;
            ff_quality_cambi_imitate(&feature, model, WIDTH, t->height);
        }
        ret = ff_quality_features_add(log_ctx, &t->features, &feature, feature.wanted, 0);
    }
    for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++)
        ret = make_picture(t, log_ctx, model, input);
    return ret < 0 ? ret : ff_quality_plan_init(NULL, &t->plan, &request, t->layouts);
}

static av_cold int run_on_cpu(SelfTest *t, AVFilterContext *ctx, const int64_t **results)
{
    const QualityBackend *cpu = &ff_quality_cpu_backend;
    int ret;

    if (!(t->cpu = av_mallocz(cpu->scorer_size)))
        return AVERROR(ENOMEM);
    if ((ret = cpu->init(t->cpu, ctx, &t->plan, t->pictures)) < 0 ||
        (ret = cpu->submit(t->cpu, 0, t->pictures)) < 0)
        return ret;
    return cpu->collect(t->cpu, 0, 1, results);
}

static av_cold int open_pool(QualityVkDevice *device, AVBufferRef **pool, const AVFrame *frame)
{
    AVHWFramesContext *frames;

    av_buffer_unref(pool);
    if (!(*pool = av_hwframe_ctx_alloc(device->vk.device_ref)))
        return AVERROR(ENOMEM);
    frames            = (AVHWFramesContext *)(*pool)->data;
    frames->format    = AV_PIX_FMT_VULKAN;
    frames->sw_format = frame->format;
    frames->width     = frame->width;
    frames->height    = frame->height;
    return av_hwframe_ctx_init(*pool);
}

/** Makes a hardware frame in the picture's own format, as a decoder would. */
static av_cold int make_device_frame(SelfTest *t, QualityVkDevice *device, int input)
{
    const AVFrame *frame = t->frames[input], *first = t->frames[0];
    /* A pool makes command buffers for all the device's queues, so like pictures share one. */
    const int shares = t->pool && frame->format == first->format && frame->width == first->width &&
                       frame->height == first->height;
    int ret;

    if (!(t->device_frames[input] = av_frame_alloc()))
        return AVERROR(ENOMEM);
    if ((!shares && (ret = open_pool(device, &t->pool, frame)) < 0) ||
        (ret = av_hwframe_get_buffer(t->pool, t->device_frames[input], 0)) < 0)
        return ret;
    return av_hwframe_transfer_data(t->device_frames[input], frame, 0);
}

/** Each picture reaches the device as that of the real run does. */
static av_cold int upload(SelfTest *t, QualityVkDevice *device,
                          const QualityPicture real[QUALITY_NB_INPUTS],
                          QualityPicture pictures[QUALITY_NB_INPUTS])
{
    QualityPicture given[QUALITY_NB_INPUTS];
    int ret = ff_quality_uploader_init(&t->uploader, device->filter, &ff_quality_vk_transfer,
                                       device->vk.device_ref, t->plan.setup.nb_planes > 1);

    for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++) {
        given[input] = t->pictures[input];
        if (real[input].frame->hw_frames_ctx) {
            ret                = make_device_frame(t, device, input);
            given[input].frame = t->device_frames[input];
        } else {
            /* As of one input, so that like pictures share a pool here too. */
            ret = ff_quality_attach_copies(t->frames[input], QUALITY_DISTORTED);
        }
    }
    return ret < 0 ? ret : ff_quality_upload(&t->uploader, t->layouts, given, pictures);
}

static av_cold int run_on_device(SelfTest *t, QualityVkDevice *device,
                                 QualityVkPipelines *pipelines,
                                 const QualityPicture real[QUALITY_NB_INPUTS],
                                 const int64_t **results)
{
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int ret = ff_quality_vk_runner_init(&t->runner, device, pipelines, &t->plan, 1);

    /* The groups walk several steps, as they do in pictures of real sizes. */
    t->runner.strips.min_rows = STEPS * QUALITY_STEP;
    if (ret < 0 || (ret = upload(t, device, real, pictures)) < 0 ||
        (ret = ff_quality_vk_runner_submit(&t->runner, 0, pictures)) < 0)
        return ret;
    return ff_quality_vk_runner_collect(&t->runner, 0, 1, results);
}

static av_cold int compare(const QualityVkDevice *device, const QualityPlan *plan,
                           const QualityFeature *feature, const int64_t *expected,
                           const int64_t *got)
{
    const QualityBuffer own = plan->results[feature->index];

    for (size_t i = own.offset / sizeof(*got); i < (own.offset + own.size) / sizeof(*got); i++) {
        if (got[i] == expected[i])
            continue;
        av_log(device->filter, AV_LOG_ERROR,
               "%s failed the self-test: it gives %s a sum of %" PRId64 " instead of %" PRId64
               ". Update the driver, or "
               "use the quality filter.\n",
               device->name, feature->type->name, got[i], expected[i]);
        return AVERROR_EXTERNAL;
    }
    return 0;
}

av_cold int ff_quality_vk_self_test(QualityVkDevice *device, QualityVkPipelines *pipelines,
                                    const QualitySetup *setup,
                                    const QualityPicture real[QUALITY_NB_INPUTS])
{
    SelfTest *t             = av_mallocz(sizeof(*t));
    const int64_t *expected = NULL, *got = NULL;
    int ret;

    if (!t)
        return AVERROR(ENOMEM);

    if ((ret = make_pair(t, device->filter, setup)) >= 0 &&
        (ret = run_on_cpu(t, device->filter, &expected)) >= 0)
        ret = run_on_device(t, device, pipelines, real, &got);
    for (int i = 0; i < t->features.nb_features && ret >= 0; i++)
        ret = compare(device, &t->plan, t->features.features[i], expected, got);

    ff_quality_vk_runner_uninit(&t->runner);
    if (t->cpu)
        ff_quality_cpu_backend.uninit(t->cpu);
    av_free(t->cpu);
    ff_quality_plan_uninit(&t->plan);
    ff_quality_features_uninit(&t->features);
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        av_frame_free(&t->frames[input]);
        av_frame_free(&t->device_frames[input]);
    }
    av_buffer_unref(&t->pool);
    ff_quality_uploader_uninit(&t->uploader);
    av_free(t);
    return ret;
}
