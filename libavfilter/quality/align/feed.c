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

#include "libavutil/mathematics.h"

#include "libavfilter/filters.h"

#include "feed.h"

static AVFrame **held(QualityFeed *feed, enum QualityInput input, int64_t index)
{
    return &feed->frames[input][index % QUALITY_WINDOW];
}

static int keep(void *opaque, enum QualityInput input, int64_t index)
{
    QualityFeed *feed = opaque;

    av_frame_free(&feed->kept);
    feed->kept = av_frame_clone(*held(feed, input, index));
    return feed->kept ? 0 : AVERROR(ENOMEM);
}

static const AVFrame *held_or_kept(QualityFeed *feed, enum QualityInput input, int64_t index)
{
    return index < feed->dropped[input] ? feed->kept : *held(feed, input, index);
}

/** Waits for the oldest measurement, and files it as a mean squared error of samples below 1. */
static int collect_distance(QualityRing *matcher, double *distances)
{
    const QualitySetup *setup = &matcher->plan.setup;
    const int64_t *results;
    QualityJob job;
    const int ret = ff_quality_ring_collect(matcher, 1, &job, &results);

    if (ret < 0)
        return ret;
    distances[job.pair.index[QUALITY_REFERENCE]] =
        ldexp((double)results[0], -2 * setup->depth) / setup->width[0] / setup->height[0];
    ff_quality_job_free(&job);
    return 0;
}

/** In place of a reference index, the job carries the place of its result in distances. */
static int submit_distance(QualityRing *matcher, const AVFrame *distorted, const AVFrame *reference,
                           int place, double *distances)
{
    QualityJob job = {
        .frames                        = { av_frame_clone(distorted), av_frame_clone(reference) },
        .pair.index[QUALITY_REFERENCE] = place,
    };
    int ret = job.frames[QUALITY_DISTORTED] && job.frames[QUALITY_REFERENCE] ? 0 : AVERROR(ENOMEM);

    while (!ret && (ret = ff_quality_ring_submit(matcher, &job)) == AVERROR(EAGAIN))
        ret = collect_distance(matcher, distances);
    ff_quality_job_free(&job);
    return ret;
}

static int measure(void *opaque, int64_t index, int64_t first_reference, int count,
                   double *distances)
{
    QualityFeed *feed        = opaque;
    const AVFrame *distorted = held_or_kept(feed, QUALITY_DISTORTED, index);
    int ret                  = 0;

    for (int i = 0; i < count && ret >= 0; i++) {
        const AVFrame *reference = held_or_kept(feed, QUALITY_REFERENCE, first_reference + i);

        distances[i] = INFINITY;
        if (ff_quality_pair_comparable(feed->options, distorted, reference))
            ret = submit_distance(&feed->matcher, distorted, reference, i, distances);
    }
    while (feed->matcher.count && ret >= 0)
        ret = collect_distance(&feed->matcher, distances);
    return ret;
}

int ff_quality_feed_init(QualityFeed *feed, AVFilterContext *ctx, const QualityBackend *backend,
                         const QualityOptions *options)
{
    const QualityFeature psnr         = ff_quality_feature(&ff_quality_psnr);
    const QualityPairingConfig config = {
        .sync     = options->sync,
        .offset   = options->offset,
        .shortest = options->shortest,
        .rates    = { ff_filter_link(ctx->inputs[QUALITY_DISTORTED])->frame_rate,
                      ff_filter_link(ctx->inputs[QUALITY_REFERENCE])->frame_rate },
        .measure  = measure,
        .keep     = keep,
        .opaque   = feed,
        .log_ctx  = ctx,
    };

    feed->ctx     = ctx;
    feed->options = options;
    ff_quality_pairing_init(&feed->pairing, &config);

    ff_quality_ring_init(&feed->matcher, ctx, backend,
                         &(QualityRequest){ &feed->luma_error, options->scaler });
    return ff_quality_features_add(ctx, &feed->luma_error, &psnr, 1, 0);
}

static void drop_unneeded_frames(QualityFeed *feed)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const QualityTrack *track = &feed->pairing.tracks[i];

        while (feed->dropped[i] < FFMIN(track->oldest, track->count))
            av_frame_free(held(feed, i, feed->dropped[i]++));
    }
}

static int64_t to_common_time(int64_t time, const AVFilterLink *link)
{
    return av_rescale_q_rnd(time, link->time_base, AV_TIME_BASE_Q,
                            AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

/** Tells the pairing of an input's next frame, or of its end. */
static int read_input(QualityFeed *feed, enum QualityInput input)
{
    AVFilterLink *link  = feed->ctx->inputs[input];
    const int64_t index = feed->pairing.tracks[input].count;
    AVFrame *frame;
    int64_t pts;
    int status, ret = ff_inlink_consume_frame(link, &frame);

    if (ret < 0)
        return ret;
    if (ret) {
        *held(feed, input, index) = frame;
        ret = ff_quality_convert(feed->ctx, &feed->converter, input, held(feed, input, index));
        if (ret < 0)
            return ret;
        if (input == QUALITY_DISTORTED)
            feed->disabled[index % QUALITY_WINDOW] = feed->ctx->is_disabled;
        return ff_quality_pairing_push(&feed->pairing, input, to_common_time(frame->pts, link),
                                       to_common_time(frame->duration, link));
    }

    ff_inlink_acknowledge_status(link, &status, &pts);
    if (!status) {
        feed->wanted = input;
        return AVERROR(EAGAIN);
    }
    if (status != AVERROR_EOF)
        return status;
    if (input == QUALITY_DISTORTED)
        feed->end_pts = pts;
    ff_quality_pairing_end(&feed->pairing, input);
    return 0;
}

/** Gives the job, whose pair is decided, its frames. */
static int fill_job(QualityFeed *feed)
{
    QualityJob *job      = &feed->job;
    const int64_t *index = job->pair.index;
    const AVFrame *reference;
    int ret;

    FFSWAP(AVFrame *, job->frames[QUALITY_DISTORTED],
           *held(feed, QUALITY_DISTORTED, index[QUALITY_DISTORTED]));
    if (index[QUALITY_REFERENCE] < 0)
        return 0;
    job->unscored = feed->disabled[index[QUALITY_DISTORTED] % QUALITY_WINDOW] ||
                    (job->pair.counts.pairs - 1) % feed->options->n_subsample;

    reference = *held(feed, QUALITY_REFERENCE, index[QUALITY_REFERENCE]);
    if (!job->unscored &&
        (ret = ff_quality_pair_check(feed->ctx, &feed->check, feed->options,
                                     job->frames[QUALITY_DISTORTED], reference)) < 0)
        return ret;
    job->frames[QUALITY_REFERENCE] = av_frame_clone(reference);
    return job->frames[QUALITY_REFERENCE] ? 0 : AVERROR(ENOMEM);
}

static void end(QualityFeed *feed)
{
    const AVFrame *surplus = *held(feed, QUALITY_DISTORTED, feed->pairing.next);

    if (surplus)
        feed->end_pts = surplus->pts;
    feed->ended = 1;
}

int ff_quality_feed_next(QualityFeed *feed)
{
    while (!feed->job.frames[QUALITY_DISTORTED]) {
        int ret;

        if (feed->ended)
            return AVERROR_EOF;

        ret = ff_quality_pairing_next(&feed->pairing, &feed->job.pair);
        if (ret == QUALITY_ENDED)
            end(feed);
        else if (ret == QUALITY_DECIDED)
            ret = fill_job(feed);
        else if (ret >= 0)
            ret = read_input(feed, ret);
        drop_unneeded_frames(feed);
        if (ret < 0)
            return ret;
    }
    return 0;
}

void ff_quality_feed_uninit(QualityFeed *feed)
{
    ff_quality_ring_uninit(&feed->matcher);
    ff_quality_features_uninit(&feed->luma_error);
    ff_quality_job_free(&feed->job);
    ff_quality_converter_uninit(&feed->converter);
    av_frame_free(&feed->kept);
    for (int input = 0; input < QUALITY_NB_INPUTS; input++)
        for (int i = 0; i < QUALITY_WINDOW; i++)
            av_frame_free(&feed->frames[input][i]);
}
