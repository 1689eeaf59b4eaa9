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

#include "libavutil/mem.h"
#include "libavutil/thread.h"

#include "merge.h"
#include "split.h"

typedef struct Part {
    ScorePass pass;
    int done;
} Part;

typedef struct Split {
    const ScoreGroup *group;
    const ScoreCuts *cuts;
    const ScoreDevices *devices;
    Part *parts;
    ScoreMerge *merges;
    atomic_int *ended; ///< for each encode, whether its merge needs no more parts

    AVMutex lock;
    AVCond changed;
    int nb_workers, nb_started, nb_merged;
} Split;

static void plan_run(ScoreRun *run, const Split *s, int part, int number)
{
    const ScoreFile *source = s->group->source;
    ScoreEncode *encode     = s->group->encodes[number];
    const int64_t lead      = score_lead(source, encode);

    *run = (ScoreRun){ encode,
                       score_part_span(s->cuts, part, source, lead),
                       { .is_part = 1, .in_mid_stream = part > 0, .lead = lead },
                       &s->ended[number] };
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        run->settings.until[i] = SCORE_END;
        if (part + 1 < s->cuts->nb_parts) {
            const ScoreSpan next =
                score_part_span(s->cuts, part + 1, source, i == QUALITY_DISTORTED ? lead : 0);

            run->settings.until[i] = next.start + next.slack;
        }
    }
}

static void score_part(Split *s, int part, ScoreRoute route)
{
    const ScoreGroup *group = s->group;
    ScorePass *pass         = &s->parts[part].pass;

    *pass = (ScorePass){
        group->source, score_part_span(s->cuts, part, group->source, 0), route,
        s->cuts->jobs, av_calloc(group->count, sizeof(ScoreRun)),        group->count
    };
    if (!pass->runs)
        return;
    for (int i = 0; i < group->count; i++)
        plan_run(&pass->runs[i], s, part, i);
    score_pass_run(pass);
}

static void *work(void *opaque)
{
    Split *s = opaque;
    ScoreRoute route;

    ff_mutex_lock(&s->lock);
    route = score_route(s->devices, s->nb_workers++);
    while (s->nb_started < s->cuts->nb_parts) {
        const int part = s->nb_started;

        /* Parts that are done take memory until they are merged. */
        if (part >= s->nb_merged + 2 * s->cuts->jobs) {
            ff_cond_wait(&s->changed, &s->lock);
            continue;
        }
        s->nb_started++;
        ff_mutex_unlock(&s->lock);
        score_part(s, part, route);
        ff_mutex_lock(&s->lock);
        s->parts[part].done = 1;
        ff_cond_broadcast(&s->changed);
    }
    ff_mutex_unlock(&s->lock);
    return NULL;
}

static void free_runs(ScorePass *pass)
{
    for (int i = 0; pass->runs && i < pass->nb_runs; i++) {
        score_result_uninit(&pass->runs[i].result);
        score_recording_uninit(&pass->runs[i].recording);
    }
    av_freep(&pass->runs);
}

/** Returns the number of encodes that need the next part. */
static int merge_part(Split *s, int part)
{
    ScorePass *pass = &s->parts[part].pass;
    /* What a decoder makes of damage depends on where it has started. */
    const int usable = pass->runs && !pass->jumped && !pass->source_messages.errors.count;
    int open         = 0;

    for (int i = 0; i < s->group->count; i++) {
        if (atomic_load(&s->ended[i]))
            continue;
        if (!usable)
            score_merge_give_up(&s->merges[i]);
        if (usable && score_merge_add(&s->merges[i], part, &pass->runs[i]))
            open++;
        else
            atomic_store(&s->ended[i], 1);
    }
    free_runs(pass);
    return open;
}

static void merge_parts(Split *s)
{
    int open = 1;

    ff_mutex_lock(&s->lock);
    while (open) {
        while (!s->parts[s->nb_merged].done)
            ff_cond_wait(&s->changed, &s->lock);
        ff_mutex_unlock(&s->lock);
        open = merge_part(s, s->nb_merged);
        ff_mutex_lock(&s->lock);
        s->nb_merged++;
        if (!open)
            s->nb_started = s->cuts->nb_parts;
        ff_cond_broadcast(&s->changed);
    }
    ff_mutex_unlock(&s->lock);
}

static void run(Split *s, pthread_t *threads)
{
    int nb_threads = 0;

    while (nb_threads < s->cuts->jobs && !pthread_create(&threads[nb_threads], NULL, work, s))
        nb_threads++;
    if (!nb_threads)
        return;
    for (int i = 0; i < s->group->count; i++)
        score_merge_init(&s->merges[i], s->group->source, s->group->encodes[i], s->cuts);
    merge_parts(s);
    while (nb_threads)
        pthread_join(threads[--nb_threads], NULL);

    for (int part = 0; part < s->cuts->nb_parts; part++)
        free_runs(&s->parts[part].pass);
    for (int i = 0; i < s->group->count; i++)
        if (!s->merges[i].gave_up)
            s->group->encodes[i]->result = s->merges[i].result;
}

void score_split_run(const ScoreGroup *group, const ScoreCuts *cuts, const ScoreDevices *devices)
{
    pthread_t *threads = av_calloc(cuts->jobs, sizeof(*threads));
    Split s            = { group,
                           cuts,
                           devices,
                           av_calloc(cuts->nb_parts, sizeof(*s.parts)),
                           av_calloc(group->count, sizeof(*s.merges)),
                           av_calloc(group->count, sizeof(*s.ended)) };

    for (int i = 0; i < group->count; i++)
        group->encodes[i]->result.status = SCORE_NOT_SPLIT;
    if (threads && s.parts && s.merges && s.ended && !ff_mutex_init(&s.lock, NULL)) {
        if (!ff_cond_init(&s.changed, NULL)) {
            run(&s, threads);
            ff_cond_destroy(&s.changed);
        }
        ff_mutex_destroy(&s.lock);
    }
    av_free(s.ended);
    av_free(s.merges);
    av_free(s.parts);
    av_free(threads);
}
