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

#include <stdlib.h>

#include "libavutil/avstring.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "request.h"

const char *score_option(const ScoreEncode *encode, const char *name)
{
    const AVDictionaryEntry *entry = av_dict_get(encode->options, name, NULL, AV_DICT_MATCH_CASE);

    return entry ? entry->value : NULL;
}

int64_t score_offset(const ScoreEncode *encode)
{
    const char *text = score_option(encode, "offset");

    return text ? strtoll(text, NULL, 10) : 0;
}

int score_add_filters(ScoreEncode *encode, enum QualityInput input, const char *filters, int first)
{
    char *old = encode->filters[input], *joined;

    if (!*filters)
        return 0;
    joined = old ? av_asprintf("%s,%s", first ? filters : old, first ? old : filters)
                 : av_strdup(filters);
    if (!joined)
        return AVERROR(ENOMEM);
    av_free(old);
    encode->filters[input] = joined;
    return 0;
}

int64_t score_period(const ScoreFile *file)
{
    const AVRational rate =
        file->rate.num > 0 && file->rate.den > 0 ? file->rate : av_make_q(25, 1);

    return FFMAX(av_rescale(AV_TIME_BASE, rate.den, rate.num), 1);
}

int64_t score_frame_time(const AVFrame *frame)
{
    return av_rescale_q(frame->pts, frame->time_base, AV_TIME_BASE_Q);
}

void score_result_uninit(ScoreResult *result)
{
    for (int i = 0; i < result->nb_columns; i++)
        av_free(result->columns[i].name);
    av_free(result->columns);
    *result = (ScoreResult){ 0 };
}

void score_encode_uninit(ScoreEncode *encode)
{
    av_dict_free(&encode->options);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        av_freep(&encode->filters[i]);
    score_result_uninit(&encode->result);
}
