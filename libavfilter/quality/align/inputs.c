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

#include <math.h>

#include "libavutil/adler32.h"
#include "libavutil/mathematics.h"

#include "libavfilter/filters.h"
#include "libavfilter/quality/notes.h"

#include "inputs.h"

/** Enough to keep ahead of the pairs; more would only hold more frames. */
#define JOBS_IN_FLIGHT 4

av_cold int ff_quality_inputs_init(QualityInputs *inputs, AVFilterContext *ctx,
                                   const QualityBackend *backend, const QualityOptions *options)
{
    const QualityFeature thumbnail    = ff_quality_feature(&ff_quality_thumbnail);
    const QualityRequest request      = { .features = &inputs->thumbnail, .urgent = 1 };
    const QualityPairingConfig config = {
        .sync       = options->sync,
        .offset     = options->offset,
        .max_offset = options->max_offset,
        .shortest   = options->shortest,
        .rates      = { ff_filter_link(ctx->inputs[QUALITY_DISTORTED])->frame_rate,
                        ff_filter_link(ctx->inputs[QUALITY_REFERENCE])->frame_rate },
        .log_ctx    = ctx,
    };
    const int ret = ff_quality_pairing_init(&inputs->pairing, &config);

    inputs->ctx     = ctx;
    inputs->options = options;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        ff_quality_ring_init(&inputs->readers[i].ring, ctx, backend, &request);
        inputs->readers[i].ring.nb_slots = FFMIN(backend->nb_slots, JOBS_IN_FLIGHT);
    }
    return ret < 0 ? ret : ff_quality_features_add(ctx, &inputs->thumbnail, &thumbnail, 0, 0);
}

/** With unsafe_output NVDEC lends its few surfaces, in a second buffer. Looking ahead needs more. */
static int copy_if_lent(AVFrame *frame)
{
    const int width = frame->width, height = frame->height;
    const int ret =
        frame->format == AV_PIX_FMT_CUDA && frame->buf[1] ? av_frame_make_writable(frame) : 0;

    /* A copy has the size of its pool. */
    frame->width  = width;
    frame->height = height;
    return ret;
}

/** Adds a link's next frame to the reader's job. Returns 0 if there is none. */
static int take_frame(QualityInputs *inputs, enum QualityInput input)
{
    QualityReader *reader = &inputs->readers[input];
    AVFilterLink *link    = inputs->ctx->inputs[input];
    AVFrame **frame       = &reader->job.frames[!!reader->job.number];
    int64_t pts;
    int ret = ff_inlink_consume_frame(link, frame);

    if (!ret && ff_inlink_acknowledge_status(link, &reader->status, &pts) &&
        input == QUALITY_DISTORTED)
        inputs->end_pts = pts;
    if (ret <= 0 || (ret = ff_quality_convert(inputs->ctx, &inputs->converter, input, frame)) < 0 ||
        (inputs->options->sync == QUALITY_SYNC_START && (ret = copy_if_lent(*frame)) < 0))
        return ret;
    reader->job.unscored |= !!inputs->ctx->is_disabled << reader->job.number++;
    return 1;
}

/** A job of one frame is only handed back. Those of the reference always tell if it is blank. */
static int job_size(const QualityInputs *inputs, enum QualityInput input, const AVFrame *first)
{
    if (first && ff_quality_has_notes(first))
        return ff_quality_is_stand_in(first) ? 1 : 2;
    return input == QUALITY_REFERENCE || inputs->options->sync == QUALITY_SYNC_START ? 2 : 1;
}

/** Returns 1 if the ring can get no more frames before some are collected, 0 if the link has none. */
static int start_thumbnails(QualityInputs *inputs, enum QualityInput input)
{
    QualityReader *reader = &inputs->readers[input];
    QualityJob *job       = &reader->job;
    int ret;

    while (!ff_quality_ring_is_full(&reader->ring) && (job->number || !reader->status)) {
        const int size = job_size(inputs, input, job->frames[0]);

        if (job->number < size && !reader->status) {
            if ((ret = take_frame(inputs, input)) < 0 || (!ret && !reader->status))
                return ret;
            continue;
        }
        if (!job->frames[size - 1] && !(job->frames[1] = av_frame_clone(job->frames[0])))
            return AVERROR(ENOMEM);
        if ((ret = ff_quality_ring_submit(&reader->ring, job)) < 0)
            return ret == AVERROR(EAGAIN) ? 1 : ret;
        *job = (QualityJob){ 0 };
    }
    return 1;
}

static void make_thumbnail(QualityThumbnail *thumbnail, const QualityImage *luma,
                           const int64_t *sums)
{
    const int rows     = luma->height / thumbnail_row_step(luma->height);
    const double scale = ldexp(QUALITY_THUMBNAIL_LEVEL, 8 - luma->depth) / luma->width / rows;

    for (int i = 0; i < QUALITY_THUMBNAIL_SIZE; i++)
        thumbnail->samples[i] = (int16_t)((double)sums[i] * scale + 0.5);
    ff_quality_thumbnail_measure(thumbnail);
}

static int note_thumbnail(const QualityFrame *done, const int64_t *sums)
{
    AVAdler checksum;
    int ret;

    if (!ff_quality_has_notes(done->frame))
        return 0;
    checksum = av_adler32_update(1, (const uint8_t *)sums, QUALITY_THUMBNAIL_SIZE * sizeof(*sums));
    ret      = ff_quality_note(done->frame, QUALITY_NOTE_THUMBNAIL, NULL, &done->thumbnail,
                               sizeof(done->thumbnail));
    return ret < 0 ? ret
                   : ff_quality_note(done->frame, QUALITY_NOTE_CHECKSUM, NULL, &checksum,
                                     sizeof(checksum));
}

static int64_t to_common_time(int64_t time, const AVFilterLink *link)
{
    return av_rescale_q_rnd(time, link->time_base, AV_TIME_BASE_Q,
                            AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

static int collect_thumbnails(QualityReader *reader, const AVFilterLink *link, int wait)
{
    const int64_t *sums;
    QualityJob job;
    int ret = ff_quality_ring_collect(&reader->ring, wait, &job, &sums);

    if (ret < 0)
        return ret;
    for (int i = 0; i < FFMIN(job.number, 2) && ret >= 0; i++) {
        QualityFrame *done = &reader->done[i];
        const QualityThumbnail *noted =
            ff_quality_find_note(job.frames[i], QUALITY_NOTE_THUMBNAIL, NULL, sizeof(*noted));

        FFSWAP(AVFrame *, done->frame, job.frames[i]);
        done->disabled    = job.unscored >> i & 1;
        done->pushed_time = to_common_time(done->frame->pts, link);
        done->duration    = to_common_time(done->frame->duration, link);
        if (sums) {
            make_thumbnail(&done->thumbnail, &reader->ring.plan.planes[i][0], sums);
            ret   = note_thumbnail(done, sums);
            sums += QUALITY_THUMBNAIL_SIZE;
        } else if (noted) {
            done->thumbnail = *noted;
        }
    }
    ff_quality_job_free(&job);
    return ret;
}

/** Tells the pairing of an input's next frame, or of its end. */
static int read_input(QualityInputs *inputs, enum QualityInput input)
{
    QualityReader *reader = &inputs->readers[input];
    QualityFrame *next    = &reader->done[!!reader->done[1].frame];
    int ret               = start_thumbnails(inputs, input);

    if (ret < 0)
        return ret;
    if (!next->frame && reader->status && !reader->ring.count) {
        ff_quality_pairing_end(&inputs->pairing, input);
        return reader->status == AVERROR_EOF ? 0 : reader->status;
    }
    inputs->wanted = input;
    if (!next->frame && (ret = collect_thumbnails(reader, inputs->ctx->inputs[input], ret)) < 0)
        return ret;
    ret         = ff_quality_pairing_push(&inputs->pairing, input, next);
    next->frame = NULL;
    return ret;
}

/** Gives the job, whose pair is decided, its frames. */
static int fill_job(QualityInputs *inputs)
{
    QualityJob *job      = &inputs->job;
    const int64_t *index = job->pair.index;
    QualityFrame *distorted =
        ff_quality_frame(&inputs->pairing, QUALITY_DISTORTED, index[QUALITY_DISTORTED]);
    const AVFrame *reference;
    int ret;

    FFSWAP(AVFrame *, job->frames[QUALITY_DISTORTED], distorted->frame);
    if (index[QUALITY_REFERENCE] < 0)
        return 0;

    reference =
        ff_quality_frame(&inputs->pairing, QUALITY_REFERENCE, index[QUALITY_REFERENCE])->frame;
    job->unscored =
        distorted->disabled || (job->pair.counts.pairs - 1) % inputs->options->n_subsample;
    if (!job->unscored &&
        (ret = ff_quality_pair_check(inputs->ctx, &inputs->check, inputs->options,
                                     job->frames[QUALITY_DISTORTED], reference)) < 0)
        return ret;
    job->frames[QUALITY_REFERENCE] = av_frame_clone(reference);
    return job->frames[QUALITY_REFERENCE] ? 0 : AVERROR(ENOMEM);
}

static void end(QualityInputs *inputs)
{
    const QualityPairing *p = &inputs->pairing;

    /* Under shortest, the output ends before the first surplus frame. */
    if (p->next < p->tracks[QUALITY_DISTORTED].count)
        inputs->end_pts = ff_quality_frame(p, QUALITY_DISTORTED, p->next)->frame->pts;
    inputs->ended = 1;
}

int ff_quality_inputs_next(QualityInputs *inputs)
{
    while (!inputs->job.frames[QUALITY_DISTORTED]) {
        int ret;

        if (inputs->ended)
            return AVERROR_EOF;

        ret = ff_quality_pairing_next(&inputs->pairing, &inputs->job.pair);
        if (ret == QUALITY_ENDED)
            end(inputs);
        else if (ret == QUALITY_DECIDED)
            ret = fill_job(inputs);
        else if (ret >= 0)
            ret = read_input(inputs, ret);
        if (ret < 0)
            return ret;
    }
    return 0;
}

av_cold void ff_quality_inputs_uninit(QualityInputs *inputs)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        ff_quality_ring_uninit(&inputs->readers[i].ring);
        ff_quality_job_free(&inputs->readers[i].job);
        av_frame_free(&inputs->readers[i].done[1].frame);
    }
    ff_quality_converter_uninit(&inputs->converter);
    ff_quality_features_uninit(&inputs->thumbnail);
    ff_quality_pairing_uninit(&inputs->pairing);
    ff_quality_job_free(&inputs->job);
}
