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

#define NO_PASS (-1)
#define BLOCKED (-2)

typedef struct Progress {
    int columns, nb_tiles;
    int nb_needs;  ///< passes that it waits for
    int is_needed; ///< by another pass
    /* Of the current pair */
    int needs_left;
    int started, finished;
} Progress;

struct QualityScorer {
    AVFilterContext *ctx;
    const QualityPlan *plan;
    CpuProgram program;

    /* Each worker has its scratch memory, followed by its sums. */
    int nb_workers;
    uint8_t *worker_memory;
    size_t scratch_size, sums_size;

    int has_lock, has_condition;
    AVMutex lock; ///< guards the progress and the program's sums
    AVCond pass_finished;
    Progress *progress;
};

/**
 * A pass with a tile to start, else BLOCKED or, if no tile is left, NO_PASS. Passes that others
 * wait for go first, which leaves the rest to fill the gaps.
 */
static int next_pass(const QualityScorer *s)
{
    int choice = NO_PASS;

    for (int i = 0; i < s->plan->nb_passes; i++) {
        const Progress *progress = &s->progress[i];

        if (progress->started == progress->nb_tiles)
            continue;
        if (!progress->needs_left && progress->is_needed)
            return i;
        if (choice < 0)
            choice = progress->needs_left ? BLOCKED : i;
    }
    return choice;
}

static CpuTile start_tile(const CpuPass *pass, Progress *progress)
{
    const int index = progress->started++;
    const int x     = index % progress->columns * pass->tile_width;
    const int y     = index / progress->columns * pass->tile_height;

    return (CpuTile){ x, y, FFMIN(pass->tile_width, pass->width - x),
                      FFMIN(pass->tile_height, pass->height - y) };
}

/** Moves a worker's sums to the pass's own, and only then counts its tiles as finished. */
static void finish_tiles(QualityScorer *s, int index, int nb_tiles, int64_t *sums)
{
    const QualityPass *pass = &s->plan->passes[index];
    int64_t *totals         = (int64_t *)(s->program.memory[pass->sums.memory] + pass->sums.offset);
    Progress *progress      = &s->progress[index];

    /* Some features use all 64 bits, unsigned. */
    for (size_t k = 0; k < pass->sums.size / sizeof(*sums); k++)
        totals[k] = (int64_t)((uint64_t)totals[k] + (uint64_t)sums[k]);
    memset(sums, 0, pass->sums.size);

    progress->finished += nb_tiles;
    if (progress->finished < progress->nb_tiles || !progress->is_needed)
        return;
    for (int i = index + 1; i < s->plan->nb_passes; i++)
        s->progress[i].needs_left -= ff_quality_pass_needs(&s->plan->passes[i], pass);
    ff_cond_broadcast(&s->pass_finished);
}

static int work(AVFilterContext *ctx, void *arg, int job, int nb_jobs)
{
    QualityScorer *s = arg;
    uint8_t *scratch = s->worker_memory + job * (s->scratch_size + s->sums_size);
    int64_t *sums    = (int64_t *)(scratch + s->scratch_size);

    ff_mutex_lock(&s->lock);
    for (int i; (i = next_pass(s)) != NO_PASS;) {
        int nb_tiles = 0;

        if (i == BLOCKED) {
            /* Some tile is running, so this cannot happen where jobs run one after another. */
            ff_cond_wait(&s->pass_finished, &s->lock);
            continue;
        }
        do {
            const CpuPass *pass = &s->program.passes[i];
            const CpuTile tile  = start_tile(pass, &s->progress[i]);

            ff_mutex_unlock(&s->lock);
            pass->run(pass, tile, scratch, sums);
            ff_mutex_lock(&s->lock);
            nb_tiles++;
        } while (next_pass(s) == i);
        finish_tiles(s, i, nb_tiles, sums);
    }
    ff_mutex_unlock(&s->lock);
    return 0;
}

/** Returns the number of tiles. */
static av_cold int prepare_pass(QualityScorer *s, int index)
{
    const CpuPass *pass = &s->program.passes[index];
    Progress *progress  = &s->progress[index];
    const int rows      = (pass->height + pass->tile_height - 1) / pass->tile_height;

    for (int i = 0; i < index; i++) {
        const int needs = ff_quality_pass_needs(pass->planned, &s->plan->passes[i]);

        progress->nb_needs       += needs;
        s->progress[i].is_needed |= needs;
    }
    s->scratch_size    = FFMAX(s->scratch_size, FFALIGN(pass->scratch_size, 64));
    s->sums_size       = FFMAX(s->sums_size, FFALIGN(pass->planned->sums.size, 64));
    progress->columns  = (pass->width + pass->tile_width - 1) / pass->tile_width;
    progress->nb_tiles = progress->columns * rows;
    return progress->nb_tiles;
}

static av_cold int cpu_init(QualityScorer *s, AVFilterContext *ctx, const QualityPlan *plan,
                            const QualityPicture pictures[QUALITY_NB_INPUTS])
{
    int nb_tiles = 0;
    int ret      = ff_quality_cpu_program_init(ctx, &s->program, plan);

    if (ret < 0)
        return ret;
    s->ctx  = ctx;
    s->plan = plan;
    if (!(s->progress = av_calloc(plan->nb_passes, sizeof(*s->progress))))
        return AVERROR(ENOMEM);
    for (int i = 0; i < plan->nb_passes; i++)
        nb_tiles += prepare_pass(s, i);

    s->nb_workers = ctx->thread_type & AVFILTER_THREAD_SLICE
                        ? av_clip(nb_tiles, 1, ff_filter_get_nb_threads(ctx))
                        : 1;
    if (!(s->worker_memory = av_calloc(s->nb_workers, s->scratch_size + s->sums_size)))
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
    ff_quality_cpu_program_start(&s->program, pictures);
    for (int i = 0; i < s->plan->nb_passes; i++) {
        s->progress[i].needs_left = s->progress[i].nb_needs;
        s->progress[i].started = s->progress[i].finished = 0;
    }
    return ff_filter_execute(s->ctx, work, s, NULL, s->nb_workers);
}

static int cpu_collect(QualityScorer *s, int slot, int wait, const int64_t **results)
{
    *results = (const int64_t *)s->program.memory[QUALITY_RESULTS];
    return 0;
}

static av_cold void cpu_uninit(QualityScorer *s)
{
    if (s->has_condition)
        ff_cond_destroy(&s->pass_finished);
    if (s->has_lock)
        ff_mutex_destroy(&s->lock);
    av_freep(&s->worker_memory);
    av_freep(&s->progress);
    ff_quality_cpu_program_uninit(&s->program);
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
