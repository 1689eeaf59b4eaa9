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

#include "decoder.h"
#include "geometry_samples.h"
#include "probe.h"

#define NB_SAMPLES 12
/** The source frames either side of a sample's time: as far as the filter follows a shift. */
#define REACH 16
/** Samples are no further apart, as a file without timestamps is decoded up to each. */
#define MAX_SPACING (10 * INT64_C(1) * AV_TIME_BASE)

/** Returns the number of frames. Damage is left for the scoring to report. */
static int read_frames(const ScoreFile *file, ScoreSpan span, AVFrame **frames, int most)
{
    ScoreDecoder *decoder = score_decoder_alloc(file, span, NULL, score_decoder_threads(2));
    int count             = 0;

    while (decoder && count < most && (frames[count] = av_frame_alloc()) &&
           score_decoder_read(decoder, frames[count]) >= 0)
        count++;
    score_decoder_free(&decoder, NULL);
    return count;
}

static int find_near(Geometry *geometry, const AVFrame *picture, const ScoreFile *source,
                     int64_t time, const char *scaler)
{
    AVFrame *frames[2 * REACH + 1] = { 0 };
    const int64_t period           = score_period(source);
    const int64_t start            = time - REACH * period - period / 2;
    const int from_start           = start <= score_frame_time(source->first);
    const ScoreSpan span           = { from_start ? SCORE_BEGINNING : start, SCORE_END };
    const int count                = read_frames(source, span, frames, FF_ARRAY_ELEMS(frames));
    const int ret =
        geometry_find(geometry, picture, (const AVFrame *const *)frames, count, from_start, scaler);

    for (int i = 0; i < FF_ARRAY_ELEMS(frames); i++)
        av_frame_free(&frames[i]);
    return ret;
}

int geometry_sample(Geometry *geometry, const ScoreFile *source, const ScoreFile *encode,
                    int64_t lead, const char *scaler)
{
    const int64_t origin  = score_frame_time(encode->first);
    const int64_t first   = FFMAX(origin, score_frame_time(source->first) + lead);
    const int64_t length  = FFMIN(encode->length, source->length);
    const int64_t spacing = length ? FFMIN(length / NB_SAMPLES, MAX_SPACING) : AV_TIME_BASE / 2;
    int64_t latest        = INT64_MIN;
    int settled           = 0;

    for (int i = 0; i < NB_SAMPLES; i++) {
        /* A key frame if there is one: in others, a starved encoder lets the picture lag. */
        const int64_t time   = first + i * spacing;
        const ScoreSpan span = { time > origin ? time : SCORE_BEGINNING, SCORE_END, spacing - 1 };
        AVFrame *picture     = NULL;
        Geometry found;
        int ret = 0;

        if (read_frames(encode, span, &picture, 1) && score_frame_time(picture) > latest &&
            picture->width == encode->first->width && picture->height == encode->first->height) {
            latest = score_frame_time(picture);
            ret    = find_near(&found, picture, source, latest - lead, scaler);
        }
        av_frame_free(&picture);
        if (ret < 0)
            return ret;
        if (ret && settled)
            return !strcmp(found.description, geometry->description);
        if (ret) {
            *geometry = found;
            settled   = 1;
        }
    }
    return settled;
}
