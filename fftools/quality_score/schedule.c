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

#include "adjust.h"
#include "pass.h"
#include "progress.h"
#include "schedule.h"
#include "split.h"

enum Stage {
    STAGE_SPLIT,
    STAGE_SEQUENCE,
    STAGE_DONE,
};

typedef struct Task {
    enum Stage stage;
    int guessed_order;     ///< sync=index was not the user's choice
    ScoreList first_error; ///< that adjustments were meant to settle
} Task;

static int score_in_sequence(const ScoreGroup *group, const ScoreDevices *devices)
{
    ScorePass pass = { group->source,
                       SCORE_WHOLE_FILE,
                       score_route(devices, 0),
                       1,
                       av_calloc(group->count, sizeof(ScoreRun)),
                       group->count };

    if (!pass.runs)
        return AVERROR(ENOMEM);
    for (int i = 0; i < group->count; i++)
        pass.runs[i] = (ScoreRun){ group->encodes[i], SCORE_WHOLE_FILE };
    score_pass_run(&pass);
    for (int i = 0; i < group->count; i++)
        group->encodes[i]->result = pass.runs[i].result;
    score_list_append(&group->source->messages.errors, &pass.source_messages.errors);
    score_list_append(&group->source->messages.warnings, &pass.source_messages.warnings);
    av_free(pass.runs);
    return 0;
}

static int score_group(const ScoreGroup *group, ScoreDevices *devices, int jobs)
{
    const ScoreRoute route = score_route(devices, 0);
    ScoreCuts cuts;
    int ret = score_cuts_choose(&cuts, group, devices, jobs);

    for (int i = 0; i < group->count; i++)
        score_result_uninit(&group->encodes[i]->result);
    score_progress_start(score_route_backend(&route),
                         group->source->length / score_period(group->source));
    if (ret >= 0 && cuts.nb_parts > 1)
        score_split_run(group, &cuts, devices);
    else if (ret >= 0)
        ret = score_in_sequence(group, devices);
    score_progress_end();
    av_free(cuts.starts);
    return ret;
}

/**
 * Takes the encodes that are due, as far as the device has room for them. One that cannot be split
 * keeps the others in sequence too, so that the source is decoded once.
 *
 * @return the jobs to ask for
 */
static int gather(ScoreGroup *group, ScoreRequest *request, const Task *tasks,
                  const ScoreDevices *devices)
{
    const uint64_t room = devices->count ? ff_quality_gpu_free_memory(devices->devices[0]) / 2 : 0;
    uint64_t needed     = 0;
    int jobs            = request->jobs;

    group->count = 0;
    for (int i = 0; i < request->nb_encodes; i++) {
        ScoreEncode *encode = &request->encodes[i];

        if (tasks[i].stage == STAGE_DONE)
            continue;
        needed += score_memory_needed(group->source, encode);
        if (group->count && room && needed > room && group->source->can_reread)
            break;
        group->encodes[group->count++] = encode;
        if (tasks[i].stage == STAGE_SEQUENCE || !score_can_split(group->source, encode))
            jobs = 1;
    }
    return jobs;
}

/** Decides from an encode's result what comes next. */
static int review(Task *task, ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    ScoreResult *result = &encode->result;
    int ret;

    if (result->status == SCORE_NOT_SPLIT) {
        task->stage = STAGE_SEQUENCE;
        return 0;
    }
    if (!score_was_scored(result) && (ret = score_adjust_after(source, encode, route))) {
        if (!task->first_error.count)
            task->first_error = result->messages.errors;
        task->guessed_order |= result->advice.index_sync;
        task->stage          = STAGE_SPLIT;
        return ret;
    }
    task->stage = STAGE_DONE;

    /* Nothing checks pairs that are made in order, so the files must at least end together. */
    if (task->guessed_order && score_was_scored(result) && result->frames_unpaired)
        result->status = AVERROR_INVALIDDATA;
    else if (!task->first_error.count || score_was_scored(result) || !result->advice.has_offset)
        return 0;
    /* The adjustments have only moved the problem, as where a scene was cut out. */
    result->messages.errors   = task->first_error;
    encode->adjustments.count = 0;
    return 0;
}

static int prepare(Task *task, ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    if (encode->file.first)
        return score_adjust_before(source, encode, route);
    task->stage             = STAGE_DONE;
    encode->result.status   = AVERROR_INVALIDDATA;
    encode->result.messages = encode->file.messages;
    return 0;
}

int score_all(ScoreRequest *request, ScoreDevices *devices)
{
    Task *tasks      = av_calloc(request->nb_encodes, sizeof(*tasks));
    ScoreGroup group = { &request->source, av_calloc(request->nb_encodes, sizeof(ScoreEncode *)) };
    int ret          = tasks && group.encodes ? 0 : AVERROR(ENOMEM);

    for (int i = 0; i < request->nb_encodes && ret >= 0; i++)
        ret = prepare(&tasks[i], group.source, &request->encodes[i], score_route(devices, 0));
    while (ret >= 0) {
        const int jobs = gather(&group, request, tasks, devices);

        if (!group.count)
            break;
        ret = score_group(&group, devices, jobs);
        for (int i = 0; i < group.count && ret >= 0; i++)
            ret = review(&tasks[group.encodes[i] - request->encodes], group.source,
                         group.encodes[i], score_route(devices, 0));
    }
    av_free(group.encodes);
    av_free(tasks);
    return FFMIN(ret, 0);
}
