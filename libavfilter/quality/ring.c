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

#include <string.h>

#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"

#include "ring.h"

void ff_quality_job_free(QualityJob *job)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_frame_free(&job->frames[i]);
}

void ff_quality_job_move(QualityJob *to, QualityJob *from)
{
    *to = *from;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        from->frames[i] = NULL;
}

void ff_quality_ring_init(QualityRing *ring, AVFilterContext *ctx, const QualityBackend *backend,
                          const QualityRequest *request)
{
    *ring = (QualityRing){
        .ctx = ctx, .backend = backend, .request = *request, .nb_slots = backend->nb_slots
    };
}

static void close_scorer(QualityRing *ring)
{
    if (ring->scorer)
        ring->backend->uninit(ring->scorer);
    av_freep(&ring->scorer);
    ff_quality_plan_uninit(&ring->plan);
}

static int open_scorer(QualityRing *ring, const QualityLayout layouts[QUALITY_NB_INPUTS],
                       const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const int ret = ff_quality_plan_init(ring->ctx, &ring->plan, &ring->request, layouts);

    if (ret < 0 || !ring->plan.nb_passes)
        return ret;
    if (!(ring->scorer = av_mallocz(ring->backend->scorer_size)))
        return AVERROR(ENOMEM);
    return ring->backend->init(ring->scorer, ring->ctx, &ring->plan, pictures);
}

static const void *device_of(const AVFrame *frame)
{
    return frame->hw_frames_ctx ? ((AVHWFramesContext *)frame->hw_frames_ctx->data)->device_ctx
                                : NULL;
}

/** Describes a job's frames and gets a scorer that suits them. Returns 1 if it is new. */
static int prepare(QualityRing *ring, const QualityJob *job,
                   QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const enum AVPixelFormat hw_format = ring->backend->hw_format;
    QualityLayout layouts[QUALITY_NB_INPUTS];
    int changed = 0, ret;

    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const AVFrame *frame = job->frames[i];

        if (frame->hw_frames_ctx && frame->format != hw_format) {
            av_log(ring->ctx, AV_LOG_ERROR, "The %s input has changed its kind of memory.\n",
                   avfilter_pad_get_name(ring->ctx->input_pads, i));
            return AVERROR(EINVAL);
        }
        if ((ret = ff_quality_describe(ring->ctx, frame, &layouts[i], &pictures[i])) < 0)
            return ret;
        changed |= device_of(frame) != ring->devices[i];
    }
    if (!changed && !memcmp(layouts, ring->plan.setup.inputs, sizeof(layouts)))
        return 0;
    if (ring->count || ring->plan_is_held)
        return AVERROR(EAGAIN);

    close_scorer(ring);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        ring->devices[i] = device_of(job->frames[i]);
    ret = open_scorer(ring, layouts, pictures);
    return ret < 0 ? ret : 1;
}

int ff_quality_ring_submit(QualityRing *ring, QualityJob *job)
{
    const int slot   = (ring->oldest + ring->count) % ring->nb_slots;
    const int scored = !!job->frames[QUALITY_REFERENCE];
    QualityPicture pictures[QUALITY_NB_INPUTS];
    int renewed = 0, ret = 0;

    if (ff_quality_ring_is_full(ring))
        return AVERROR(EAGAIN);
    if (scored && (renewed = prepare(ring, job, pictures)) < 0)
        return renewed;

    /* Even a submission that fails may have started to read the frames. */
    ff_quality_job_move(&ring->jobs[slot], job);
    ring->count++;
    if (scored && ring->scorer && !job->noted)
        ret = ring->backend->submit(ring->scorer, slot, pictures);
    return ret < 0 ? ret : renewed;
}

int ff_quality_ring_collect(QualityRing *ring, int wait, QualityJob *job, const int64_t **results)
{
    QualityJob *oldest = &ring->jobs[ring->oldest];
    int ret;

    if (!ring->count)
        return AVERROR(EAGAIN);
    *results = NULL;
    if (oldest->frames[QUALITY_REFERENCE] && ring->scorer && !oldest->noted &&
        (ret = ring->backend->collect(ring->scorer, ring->oldest, wait, results)) < 0)
        return ret;

    ff_quality_job_move(job, oldest);
    ring->oldest = (ring->oldest + 1) % ring->nb_slots;
    ring->count--;
    return 0;
}

void ff_quality_ring_uninit(QualityRing *ring)
{
    close_scorer(ring);
    for (int slot = 0; slot < QUALITY_MAX_SLOTS; slot++)
        ff_quality_job_free(&ring->jobs[slot]);
    ring->count = 0;
}
