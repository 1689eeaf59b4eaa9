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

#include "libavutil/cpu.h"

#include "merge.h"

/* Beyond so many frames, and a share of all, loading them one by one is slower than a new start. */
#define LOADS_ALLOWED   100
#define LOADS_SHARE     20
#define DECODES_ALLOWED 5000

static int load(void *opaque, enum QualityInput input, const AVFrame *stand_in, AVFrame *frame)
{
    ScoreMerge *m       = opaque;
    ScoreLoader *loader = &m->loaders[input];

    if (loader->loaded > LOADS_ALLOWED + m->frames / LOADS_SHARE ||
        loader->decoded > DECODES_ALLOWED + m->frames ||
        score_loader_load(loader, stand_in, frame) < 0)
        m->gave_up = 1;
    return m->gave_up ? AVERROR_EXIT : 0;
}

void score_merge_init(ScoreMerge *m, const ScoreFile *source, const ScoreEncode *encode,
                      const ScoreCuts *cuts)
{
    *m = (ScoreMerge){
        .comparison = { encode, .threads = av_cpu_count(), .loader = { load, m } },
        .loaders    = { { &encode->file, source, encode->filters[QUALITY_DISTORTED], cuts,
                          score_lead(source, encode) },
                        { source, source, encode->filters[QUALITY_REFERENCE], cuts } },
    };
}

/** Sends the stand-ins before the given times. Returns 0 if it needs later ones, else what ended it. */
static int replay(ScoreMerge *m, const int64_t before[QUALITY_NB_INPUTS])
{
    int ret = 0;

    while (ret >= 0 && (ret = score_comparison_next(&m->comparison)) >= 0) {
        const enum QualityInput input = ret;
        ScoreTrack *track             = &m->waiting.tracks[input];
        AVFrame *stand_in             = score_track_peek(track, 0);

        if (stand_in ? score_frame_time(stand_in) >= before[input] : !track->ended)
            return 0;
        m->frames += input == QUALITY_REFERENCE;
        stand_in   = score_track_take(track);
        ret        = score_comparison_send(&m->comparison, input, stand_in, track->rate);
        av_frame_free(&stand_in);
    }
    return ret;
}

static void finish(ScoreMerge *m, int status)
{
    score_comparison_finish(&m->comparison, status, &m->result);
    score_recording_uninit(&m->waiting);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        score_loader_close(&m->loaders[i]);
}

void score_merge_give_up(ScoreMerge *m)
{
    m->gave_up = 1;
    finish(m, AVERROR_EXIT);
}

int score_merge_add(ScoreMerge *m, int part, ScoreRun *run)
{
    const int is_last = score_was_scored(&run->result);
    int64_t before[QUALITY_NB_INPUTS];
    ScoreMessages *outer;
    int ret = 0;

    m->gave_up = !is_last && run->result.status != SCORE_PART_DONE;
    for (int i = 0; i < QUALITY_NB_INPUTS && !m->gave_up; i++) {
        const ScoreLoader *l = &m->loaders[i];

        m->gave_up = score_track_splice(&m->waiting.tracks[i], &run->recording.tracks[i]) < 0;
        /* The frames from there on are still to get the next part's notes. */
        before[i] =
            is_last ? SCORE_END : score_part_span(l->cuts, part + 1, l->source, l->lead).start;
    }
    if (!m->gave_up) {
        if (!part)
            m->comparison.backend = run->result.backend;
        score_list_append(&m->result.messages.warnings, &run->notices);
        outer = score_messages_route(&m->result.messages);
        ret   = replay(m, before);
        score_messages_route(outer);
    }
    if (m->gave_up || (is_last && !ret)) {
        score_merge_give_up(m);
        return 0;
    }
    if (ret < 0)
        finish(m, ret);
    m->result.parts = part + 1;
    return !ret;
}
