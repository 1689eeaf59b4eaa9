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

#include "libavutil/cpu.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"

#include "cuts.h"

/* The lengths of parts, in source frames. */
#define SHORTEST_PART       12
#define SHORTEST_WORTHWHILE 300  ///< each opens its decoders, and overlaps the next
#define LONGEST_PART        2000 ///< its stand-ins are kept until the parts before it are done

/** What one filter and its decoders keep busy. */
#define CORES_PER_JOB 16

static int has_sync(const ScoreEncode *encode, const char *name)
{
    const char *sync = score_option(encode, "sync");

    return sync && !strcmp(sync, name);
}

int score_can_split(const ScoreFile *source, const ScoreEncode *encode)
{
    return source->can_split && encode->file.can_split &&
           score_filters_are_stateless(encode->filters[QUALITY_DISTORTED]) &&
           score_filters_are_stateless(encode->filters[QUALITY_REFERENCE]) &&
           !(has_sync(encode, "index") && score_period(source) != score_period(&encode->file));
}

static uint64_t frame_size(const ScoreFile *file)
{
    return FFMAX(
        av_image_get_buffer_size(file->first->format, file->first->width, file->first->height, 1),
        1);
}

uint64_t score_memory_needed(const ScoreFile *source, const ScoreEncode *encode)
{
    return SCORE_FRAMES_HELD * frame_size(&encode->file) +
           SCORE_SCRATCH_FRAMES * frame_size(source);
}

/** The time of an input's first frame after the offset. */
static int64_t origin(const ScoreFile *file, int64_t skipped)
{
    return score_frame_time(file->first) + FFMAX(skipped, 0) * score_period(file);
}

int64_t score_lead(const ScoreFile *source, const ScoreEncode *encode)
{
    const int64_t offset = score_offset(encode);

    return has_sync(encode, "pts") ? 0 : origin(&encode->file, -offset) - origin(source, offset);
}

ScoreSpan score_part_span(const ScoreCuts *cuts, int part, const ScoreFile *source, int64_t lead)
{
    /* Half a frame to either side absorbs the rounding of timestamps. */
    const int64_t period = score_period(source);

    return part ? (ScoreSpan){ cuts->starts[part] + lead - period / 2, SCORE_END, period - 1 }
                : SCORE_WHOLE_FILE;
}

static int jobs_that_fit(const ScoreGroup *group, const ScoreDevices *devices)
{
    uint64_t needed = SCORE_FRAMES_HELD * frame_size(group->source), least = INT_MAX;

    for (int i = 0; i < group->count; i++)
        needed += score_memory_needed(group->source, group->encodes[i]);
    for (int i = 0; i < devices->count; i++) {
        const uint64_t available = ff_quality_gpu_free_memory(devices->devices[i]);

        if (available)
            least = FFMIN(least, FFMAX(available / needed, 1) * devices->count);
    }
    return (int)least;
}

static int useful_jobs(const ScoreGroup *group, const ScoreDevices *devices)
{
    const int by_cores = FFMAX(av_cpu_count() / CORES_PER_JOB, 1);
    int gpu_decodes = devices->count && group->source->gpu_can_decode, skips = 0;

    for (int i = 0; i < group->count; i++) {
        const ScoreEncode *encode = group->encodes[i];

        gpu_decodes &= !encode->filters[QUALITY_REFERENCE];
        skips       |= score_option(encode, "n_subsample") || score_option(encode, "enable");
    }
    if (gpu_decodes)
        return FFMIN(devices->count * score_gpu_jobs(devices, group->count + 1), av_cpu_count());
    /* Parts score even the pairs that are to be skipped. */
    return skips && !devices->count ? 1 : by_cores;
}

/**
 * An input is decoded from its last key frame before a cut, and what lies between is wasted.
 * So each cut moves back to the key frame of the input that would waste most.
 */
static int move_to_keys(ScoreCuts *cuts, const ScoreGroup *group)
{
    const int64_t half = score_period(group->source) / 2;
    struct {
        int64_t time;
        double waste;
    } *best = av_calloc(cuts->nb_parts, sizeof(*best));

    if (!best)
        return AVERROR(ENOMEM);
    for (int i = -1; i < group->count; i++) {
        const ScoreFile *file = i < 0 ? group->source : &group->encodes[i]->file;
        const int64_t lead    = i < 0 ? 0 : score_lead(group->source, group->encodes[i]);
        ScoreDemuxer demuxer  = { 0 };
        const int opened      = score_demuxer_open(&demuxer, file) >= 0;

        for (int part = 1; part < cuts->nb_parts; part++) {
            const int64_t time = cuts->starts[part] + lead + half;
            int64_t key;
            double waste;

            if (!opened || score_demuxer_seek(&demuxer, time, &key) < 0)
                key = score_frame_time(file->first);
            waste = (double)(time - key) * (double)frame_size(file);
            if (i < 0 || waste > best[part].waste) {
                best[part].time  = key - lead;
                best[part].waste = waste;
            }
        }
        score_demuxer_close(&demuxer);
    }
    for (int part = 1; part < cuts->nb_parts; part++)
        cuts->starts[part] = best[part].time;
    av_free(best);
    return 0;
}

static void drop_short_parts(ScoreCuts *cuts, const ScoreGroup *group)
{
    const int64_t shortest = SHORTEST_PART * score_period(group->source) / 2;
    int64_t last           = INT64_MIN;
    int kept               = 1;

    for (int i = 0; i < group->count; i++)
        last = FFMAX(last, origin(group->source, score_offset(group->encodes[i])));
    for (int part = 1; part < cuts->nb_parts; part++)
        if (cuts->starts[part] >= last + shortest)
            last = cuts->starts[kept++] = cuts->starts[part];
    cuts->nb_parts = kept;
    cuts->jobs     = FFMIN(cuts->jobs, kept);
}

int score_cuts_choose(ScoreCuts *cuts, const ScoreGroup *group, ScoreDevices *devices, int jobs)
{
    const ScoreFile *source = group->source;
    const int64_t frames    = FFMIN(source->length / score_period(source), INT_MAX);
    const int most          = (int)(frames / (jobs ? SHORTEST_PART : SHORTEST_WORTHWHILE));
    ScoreMessages *outer;
    int ret;

    *cuts = (ScoreCuts){ 1, 1 };
    if (most < 2 || jobs == 1)
        return 0;
    score_devices_open_all(devices);
    jobs = FFMIN3(jobs ? jobs : useful_jobs(group, devices), jobs_that_fit(group, devices), most);
    if (jobs < 2)
        return 0;

    *cuts = (ScoreCuts){ jobs, jobs * (int)(frames / jobs / LONGEST_PART + 1) };
    if (!(cuts->starts = av_calloc(cuts->nb_parts, sizeof(*cuts->starts))))
        return AVERROR(ENOMEM);
    cuts->starts[0] = SCORE_BEGINNING;
    for (int part = 1; part < cuts->nb_parts; part++)
        cuts->starts[part] =
            score_frame_time(source->first) + av_rescale(source->length, part, cuts->nb_parts);

    outer = score_messages_mute();
    ret   = move_to_keys(cuts, group);
    score_messages_route(outer);
    drop_short_parts(cuts, group);
    return ret;
}
