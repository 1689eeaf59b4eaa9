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

#include "libavfilter/quality/notes.h"

#include "recording.h"

static size_t length(const ScoreTrack *track)
{
    return track->stand_ins ? av_fifo_can_read(track->stand_ins) : 0;
}

AVFrame *score_track_peek(const ScoreTrack *track, size_t index)
{
    AVFrame *frame = NULL;

    if (index < length(track))
        av_fifo_peek(track->stand_ins, &frame, 1, index);
    return frame;
}

AVFrame *score_track_take(ScoreTrack *track)
{
    AVFrame *frame = NULL;

    if (length(track))
        av_fifo_read(track->stand_ins, &frame, 1);
    return frame;
}

/** Takes the stand-in, even on failure. */
static int append(ScoreTrack *track, AVFrame *stand_in)
{
    const AVFrame *last = score_track_peek(track, length(track) - 1);
    int ret             = AVERROR(ENOMEM);

    if (!track->stand_ins &&
        (track->stand_ins = av_fifo_alloc2(64, sizeof(AVFrame *), AV_FIFO_FLAG_AUTO_GROW)))
        av_fifo_auto_grow_limit(track->stand_ins, SIZE_MAX);
    if (stand_in && track->stand_ins)
        ret = last && last->pts >= stand_in->pts ? AVERROR_INVALIDDATA
                                                 : av_fifo_write(track->stand_ins, &stand_in, 1);
    if (ret < 0)
        av_frame_free(&stand_in);
    return ret;
}

int score_track_record(ScoreTrack *track, AVFrame *frame, AVRational rate)
{
    track->rate  = rate;
    track->ended = !frame;
    return frame ? append(track, ff_quality_make_stand_in(frame)) : 0;
}

static int same_frame(const AVFrame *a, const AVFrame *b)
{
    return a->pts == b->pts && a->opaque == b->opaque && ff_quality_same_picture(a, b);
}

int score_track_splice(ScoreTrack *track, ScoreTrack *next)
{
    const AVFrame *first = score_track_peek(next, 0), *twin;
    AVFrame *stand_in;
    size_t index = 0;
    int ret      = 0;

    if (!first || !ff_quality_was_seen(first))
        return AVERROR_INVALIDDATA;
    while ((twin = score_track_peek(track, index)) && twin->pts < first->pts)
        index++;
    if (track->stand_ins && !twin)
        return AVERROR_INVALIDDATA;

    /* A part that stops leaves frames that it has only decoded. */
    while (ret >= 0 && (first = score_track_peek(next, 0)) && ff_quality_was_seen(first)) {
        stand_in = score_track_take(next);
        if (!(twin = score_track_peek(track, index++))) {
            ret = append(track, stand_in);
            continue;
        }
        if (same_frame(twin, stand_in))
            ff_quality_move_notes(twin, stand_in);
        else
            ret = AVERROR_INVALIDDATA;
        av_frame_free(&stand_in);
    }
    track->rate   = next->rate;
    track->ended |= next->ended && !first;
    return ret;
}

void score_recording_uninit(ScoreRecording *recording)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        AVFrame *stand_in;

        while ((stand_in = score_track_take(&recording->tracks[i])))
            av_frame_free(&stand_in);
        av_fifo_freep2(&recording->tracks[i].stand_ins);
    }
    *recording = (ScoreRecording){ 0 };
}
