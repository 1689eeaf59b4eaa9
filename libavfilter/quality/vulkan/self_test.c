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
 * reproduce the C code's scores before its own are believed.
 */

#include <string.h>

#include "libavutil/lfg.h"
#include "libavutil/mem.h"

#include "runner.h"
#include "self_test.h"

/* More than one strip, and enough for every metric. */
#define WIDTH  272
#define HEIGHT 184
#define STEPS  3

typedef struct SelfTest {
    QualityLayout layouts[QUALITY_NB_INPUTS];
    QualitySetup setup;
    AVFrame *frames[QUALITY_NB_INPUTS], *device_frames[QUALITY_NB_INPUTS];
    QualityPicture pictures[QUALITY_NB_INPUTS];
    AVBufferRef *pool;
    QualityVkRunner runner;
} SelfTest;

/** Squares of four levels, with flat, faint and strong noise. The noise differs between inputs. */
static av_cold void draw_plane(AVFrame *frame, const QualityLayout *layout, int plane, AVLFG *lfg)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(layout->format);
    const int width                = layout->planes[plane].width;
    const int height               = layout->planes[plane].height;
    uint16_t row[WIDTH];

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int square = x * 11 / width + y * 7 / height * 5 + plane;
            const int noise =
                (int)(av_lfg_get(lfg) >> 16) >> (square % 3 ? square % 3 * 3 - 1 : 16);

            row[x] = (square % 4 * 0x4000 + noise) >> (16 - layout->depth);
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
    frame->format          = layout->format;
    frame->width           = layout->planes[0].width < model->width[0] ? WIDTH / 2 : WIDTH;
    frame->height          = layout->planes[0].height < model->height[0] ? HEIGHT / 2 : HEIGHT;
    frame->color_range     = layout->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    frame->chroma_location = layout->chroma_location;
    if ((ret = av_frame_get_buffer(frame, 0)) < 0 ||
        (ret = ff_quality_describe(log_ctx, frame, &t->layouts[input], &t->pictures[input])) < 0)
        return ret;

    /* av_write_image_line2() only sets bits. */
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    av_lfg_init(&lfg, input);
    for (int plane = 0; plane < layout->nb_planes; plane++)
        draw_plane(frame, &t->layouts[input], plane, &lfg);
    return 0;
}

static av_cold int make_pair(SelfTest *t, void *log_ctx, const QualitySetup *model)
{
    QualityParams params = model->params;
    int ret              = 0;

    /* The user's boxes may be too large for the pattern. */
    params.ssim_scale = 2;
    for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++)
        ret = make_picture(t, log_ctx, model, input);
    return ret < 0 ? ret : ff_quality_setup_init(log_ctx, &t->setup, &params, t->layouts);
}

static av_cold int sum_on_cpu(const SelfTest *t, AVFilterContext *ctx, QualitySums *sums)
{
    const QualityBackend *cpu = &ff_quality_cpu_backend;
    QualityScorer *scorer     = av_mallocz(cpu->scorer_size);
    int ret;

    if (!scorer)
        return AVERROR(ENOMEM);
    if ((ret = cpu->init(scorer, ctx, &t->setup, t->pictures)) >= 0 &&
        (ret = cpu->submit(scorer, 0, t->pictures)) >= 0)
        ret = cpu->collect(scorer, 0, 1, sums);
    cpu->uninit(scorer);
    av_free(scorer);
    return ret;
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

static av_cold int upload(SelfTest *t, QualityVkDevice *device, int input)
{
    const AVFrame *frame = t->frames[input], *first = t->frames[0];
    /* A pool makes command buffers for all the device's queues, so like pictures share one. */
    const int shares = input && frame->format == first->format && frame->width == first->width &&
                       frame->height == first->height;
    int ret;

    if (!(t->device_frames[input] = av_frame_alloc()))
        return AVERROR(ENOMEM);
    if ((!shares && (ret = open_pool(device, &t->pool, frame)) < 0) ||
        (ret = av_hwframe_get_buffer(t->pool, t->device_frames[input], 0)) < 0)
        return ret;
    return av_hwframe_transfer_data(t->device_frames[input], frame, 0);
}

/** Makes the groups walk several steps, as they do in pictures of real sizes. */
static av_cold void lengthen_strips(QualityPlan *plan)
{
    for (int i = 0; i < plan->nb_passes; i++) {
        QualityPass *pass = &plan->passes[i];

        if (pass->resamples < 0 && pass->args.rows == QUALITY_STEP) {
            pass->args.rows *= STEPS;
            pass->groups_y   = (pass->groups_y + STEPS - 1) / STEPS;
        }
    }
}

static av_cold int sum_on_device(SelfTest *t, QualityVkDevice *device,
                                 QualityVkPipelines *pipelines, QualitySums *sums)
{
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int ret = ff_quality_vk_runner_init(&t->runner, device, pipelines, &t->setup, 1);

    lengthen_strips(&t->runner.plan);
    for (int input = 0; input < QUALITY_NB_INPUTS && ret >= 0; input++) {
        ret             = upload(t, device, input);
        pictures[input] = (QualityPicture){ .frame = t->device_frames[input] };
    }
    if (ret < 0 || (ret = ff_quality_vk_runner_submit(&t->runner, 0, pictures)) < 0)
        return ret;
    return ff_quality_vk_runner_collect(&t->runner, 0, 1, sums);
}

static av_cold int compare_metric(const QualityVkDevice *device, const QualitySetup *setup, int id,
                                  const QualitySums *expected_sums, const QualitySums *sums)
{
    const QualityMetric *metric                    = ff_quality_metrics[id];
    QualityScore expected[QUALITY_METRIC_MAX_KEYS] = { 0 }, got[QUALITY_METRIC_MAX_KEYS] = { 0 };

    metric->score(setup, expected_sums->of[id], expected);
    metric->score(setup, sums->of[id], got);

    for (int i = 0; metric->keys[i].name; i++) {
        if (got[i].value == expected[i].value)
            continue;
        av_log(device->filter, AV_LOG_ERROR,
               "%s failed the self-test: it gives %s %.15g instead of %.15g. Update the driver, or "
               "use the quality filter.\n",
               device->name, metric->keys[i].name, got[i].value, expected[i].value);
        return AVERROR_EXTERNAL;
    }
    return 0;
}

av_cold int ff_quality_vk_self_test(QualityVkDevice *device, QualityVkPipelines *pipelines,
                                    const QualitySetup *setup)
{
    SelfTest *t = av_mallocz(sizeof(*t));
    QualitySums expected, sums;
    int ret;

    if (!t)
        return AVERROR(ENOMEM);

    if ((ret = make_pair(t, device->filter, setup)) >= 0 &&
        (ret = sum_on_cpu(t, device->filter, &expected)) >= 0)
        ret = sum_on_device(t, device, pipelines, &sums);
    for (int id = 0; id < QUALITY_NB_METRICS && ret >= 0; id++)
        if (setup->params.metrics & (1 << id))
            ret = compare_metric(device, &t->setup, id, &expected, &sums);

    ff_quality_vk_runner_uninit(&t->runner);
    ff_quality_setup_uninit(&t->setup);
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        av_frame_free(&t->frames[input]);
        av_frame_free(&t->device_frames[input]);
    }
    av_buffer_unref(&t->pool);
    av_free(t);
    return ret;
}
