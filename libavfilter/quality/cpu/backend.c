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
 * The CPU back end: shares the tiles of all passes among the filter's threads.
 * There is no barrier between passes. A thread takes any tile whose inputs are
 * complete, and waits only if there is none.
 */

#include <string.h>

#include "libavutil/error.h"
#include "libavutil/mem.h"
#include "libavutil/thread.h"

#include "libavfilter/filters.h"
#include "libavfilter/quality/backend.h"

#include "pass.h"

typedef struct Progress {
    int columns, nb_tiles;
    int started, finished;
} Progress;

struct QualityScorer {
    AVFilterContext *ctx;
    CpuPlan plan;
    int nb_workers;
    uint8_t *scratch;
    size_t scratch_size; ///< for each worker

    int has_lock, has_condition;
    AVMutex lock; ///< guards all that follows
    AVCond pass_finished;
    Progress progress[CPU_MAX_PASSES];
    QualitySums sums;
};

static int inputs_complete(const QualityScorer *s, const CpuPass *pass)
{
    for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
        const CpuPass *writer = pass->in[input] ? pass->in[input]->writer : NULL;
        const Progress *other = writer ? &s->progress[writer - s->plan.passes] : NULL;

        if (other && other->finished < other->nb_tiles)
            return 0;
    }
    return 1;
}

static int has_outputs(const CpuPass *pass)
{
    return pass->out[QUALITY_DISTORTED].buffer || pass->out[QUALITY_REFERENCE].buffer;
}

/**
 * Waits for a pass with a tile to start; -1 if none is left. Passes that others
 * wait for go first, which leaves the rest to fill the gaps.
 */
static int next_pass(QualityScorer *s)
{
    for (;;) {
        int filler = -1, blocked = 0;

        for (int i = 0; i < s->plan.nb_passes; i++) {
            if (s->progress[i].started == s->progress[i].nb_tiles)
                continue;
            if (!inputs_complete(s, &s->plan.passes[i]))
                blocked = 1;
            else if (has_outputs(&s->plan.passes[i]))
                return i;
            else if (filler < 0)
                filler = i;
        }
        if (filler >= 0 || !blocked)
            return filler;
        /* Some tile is running, so this cannot happen where jobs run one after another. */
        ff_cond_wait(&s->pass_finished, &s->lock);
    }
}

static CpuTile start_tile(const CpuPass *pass, Progress *progress)
{
    const int index = progress->started++;
    const int x     = index % progress->columns * pass->tile_width;
    const int y     = index / progress->columns * pass->tile_height;

    return (CpuTile){ x, y, FFMIN(pass->tile_width, pass->width - x),
                      FFMIN(pass->tile_height, pass->height - y) };
}

static int work(AVFilterContext *ctx, void *arg, int job, int nb_jobs)
{
    QualityScorer *s = arg;
    uint8_t *scratch = s->scratch + job * s->scratch_size;

    ff_mutex_lock(&s->lock);
    for (int i; (i = next_pass(s)) >= 0;) {
        const CpuPass *pass                   = &s->plan.passes[i];
        Progress *progress                    = &s->progress[i];
        const CpuTile tile                    = start_tile(pass, progress);
        int64_t sums[QUALITY_METRIC_MAX_SUMS] = { 0 };

        ff_mutex_unlock(&s->lock);
        pass->run(pass, tile, scratch, sums + pass->first_sum);
        ff_mutex_lock(&s->lock);

        for (int k = 0; k < QUALITY_METRIC_MAX_SUMS; k++)
            s->sums.of[pass->metric][k] += sums[k];
        if (++progress->finished == progress->nb_tiles)
            ff_cond_broadcast(&s->pass_finished);
    }
    ff_mutex_unlock(&s->lock);
    return 0;
}

static av_cold int cpu_init(QualityScorer *s, AVFilterContext *ctx, const QualitySetup *setup,
                            const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    int nb_tiles = 0;
    int ret      = ff_quality_cpu_plan_init(ctx, &s->plan, setup);

    if (ret < 0)
        return ret;

    for (int i = 0; i < s->plan.nb_passes; i++) {
        const CpuPass *pass = &s->plan.passes[i];
        Progress *progress  = &s->progress[i];
        const int rows      = (pass->height + pass->tile_height - 1) / pass->tile_height;

        progress->columns   = (pass->width + pass->tile_width - 1) / pass->tile_width;
        progress->nb_tiles  = progress->columns * rows;
        nb_tiles           += progress->nb_tiles;
        s->scratch_size     = FFMAX(s->scratch_size, FFALIGN(pass->scratch_size, 64));
    }

    s->ctx        = ctx;
    s->nb_workers = ctx->thread_type & AVFILTER_THREAD_SLICE
                        ? FFMIN(ff_filter_get_nb_threads(ctx), nb_tiles)
                        : 1;
    s->scratch    = av_calloc(s->nb_workers, s->scratch_size);
    if (!s->scratch)
        return AVERROR(ENOMEM);

    ret         = ff_mutex_init(&s->lock, NULL);
    s->has_lock = !ret;
    if (ret)
        return AVERROR(ret);
    ret              = ff_cond_init(&s->pass_finished, NULL);
    s->has_condition = !ret;
    return AVERROR(ret);
}

static int cpu_submit(QualityScorer *s, int slot, const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    const QualitySetup *setup = s->plan.setup;

    for (int plane = 0; plane < setup->nb_planes; plane++) {
        for (int input = 0; input < QUALITY_NB_INPUTS; input++) {
            const QualityLayout *layout = &setup->inputs[input];
            CpuPlane *own               = &s->plan.frames[plane][input];

            own->data   = ff_quality_plane_data(layout, &pictures[input], plane);
            own->stride = pictures[input].frame->linesize[layout->planes[plane].index];
        }
    }
    for (int i = 0; i < s->plan.nb_passes; i++)
        s->progress[i].started = s->progress[i].finished = 0;
    memset(&s->sums, 0, sizeof(s->sums));

    return ff_filter_execute(s->ctx, work, s, NULL, s->nb_workers);
}

static int cpu_collect(QualityScorer *s, int slot, int wait, QualitySums *sums)
{
    *sums = s->sums;
    return 0;
}

static av_cold void cpu_uninit(QualityScorer *s)
{
    if (s->has_condition)
        ff_cond_destroy(&s->pass_finished);
    if (s->has_lock)
        ff_mutex_destroy(&s->lock);
    av_freep(&s->scratch);
    ff_quality_cpu_plan_uninit(&s->plan);
}

const QualityBackend ff_quality_cpu_backend = {
    .name        = "cpu",
    .hw_format   = AV_PIX_FMT_NONE,
    .nb_slots    = 1,
    .scorer_size = sizeof(QualityScorer),
    .init        = cpu_init,
    .submit      = cpu_submit,
    .collect     = cpu_collect,
    .uninit      = cpu_uninit,
};
