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
#include "libavutil/mem.h"

#include "pass.h"
#include "probe.h"
#include "progress.h"
#include "reader.h"

/** A run in one attempt. */
typedef struct Stream {
    ScoreRun *run;
    ScoreRoute route; ///< for its next attempt
    int due, active;
    ScoreReader reader;
    ScoreChain chains[QUALITY_NB_INPUTS];
    ScoreComparison comparison;
} Stream;

static int start_reader(ScoreReader *reader, const ScorePass *pass, ScoreFile *file, ScoreSpan span,
                        const ScoreRoute *route, int filtered)
{
    AVBufferRef *device =
        route->gpu_decoding && file->gpu_can_decode && !filtered ? route->device : NULL;
    ScoreDecoder *decoder;

    if (pass->jobs == 1 && file->spare && !device && span.end == SCORE_END) {
        decoder     = file->spare;
        file->spare = NULL;
    } else {
        decoder = score_decoder_alloc(file, span, device,
                                      score_decoder_threads(pass->jobs * (pass->nb_runs + 1)));
    }
    return score_reader_start(reader, decoder);
}

static int start_stream(Stream *s, const ScorePass *pass)
{
    ScoreEncode *encode = s->run->encode;
    int ret;

    score_result_uninit(&s->run->result);
    score_recording_uninit(&s->run->recording);
    s->active             = 1;
    s->comparison         = s->run->settings;
    s->comparison.encode  = encode;
    s->comparison.route   = s->route;
    s->comparison.threads = FFMAX(av_cpu_count() / pass->jobs, 1);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        const ScoreFile *file = i == QUALITY_REFERENCE ? pass->source : &encode->file;

        if ((ret = score_chain_init(&s->chains[i], encode->filters[i], file->rate)) < 0)
            return ret;
        s->chains[i].made_for = encode->crop_was_found[i] ? file->first : NULL;
    }
    return start_reader(&s->reader, pass, &encode->file, s->run->span, &s->route,
                        !!encode->filters[QUALITY_DISTORTED]);
}

static void end_stream(Stream *s, ScorePass *pass, int status)
{
    ScoreResult *result    = &s->run->result;
    ScoreMessages decoding = { 0 };

    s->active = 0;
    score_comparison_finish(&s->comparison, status, result);
    score_reader_stop(&s->reader, &decoding);
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        score_chain_uninit(&s->chains[i]);

    pass->jumped |= s->reader.jumped;
    score_list_append(&result->messages.warnings, &decoding.warnings);
    score_list_append(&result->messages.warnings, &s->run->notices);
    /* Whatever the filter made of a damaged file, the damage is the news. */
    if (decoding.errors.count) {
        result->messages.errors = decoding.errors;
        result->advice          = (ScoreAdvice){ 0 };
        result->status          = AVERROR_INVALIDDATA;
        result->damaged         = 1;
    }
}

/** Returns 0 when the stream needs the next source frame, else what has ended it. */
static int advance(Stream *s, AVFrame *frame)
{
    int input, ret = 0;

    while (ret >= 0) {
        if (s->run->cancelled && atomic_load(s->run->cancelled))
            return AVERROR_EXIT;
        if ((input = score_comparison_next(&s->comparison)) < 0)
            return input;

        av_frame_unref(frame);
        while ((ret = score_chain_receive(&s->chains[input], frame)) == AVERROR(EAGAIN)) {
            if (input == QUALITY_REFERENCE)
                return 0;
            if ((ret = score_reader_read(&s->reader, frame)) < 0 && ret != AVERROR_EOF)
                return ret;
            score_chain_send(&s->chains[input], ret < 0 ? NULL : frame);
        }
        if (ret >= 0 || ret == AVERROR_EOF) {
            AVFrame *next         = ret < 0 ? NULL : frame;
            const AVRational rate = s->chains[input].rate;

            ret = s->comparison.is_part
                      ? score_track_record(&s->run->recording.tracks[input], next, rate)
                      : 0;
            if (ret >= 0)
                ret = score_comparison_send(&s->comparison, input, next, rate);
        }
    }
    return ret;
}

/** Gives a stream what the source's reader has returned. */
static int serve(Stream *s, int status, const AVFrame *source, AVFrame *scratch)
{
    ScoreMessages *outer = score_messages_route(&s->run->result.messages);
    int ret              = status == AVERROR_EOF ? 0 : status;

    /* The chain must be empty before it takes a frame. */
    if (ret >= 0 && (ret = advance(s, scratch)) >= 0 &&
        (status < 0 || (ret = av_frame_ref(scratch, source)) >= 0)) {
        score_chain_send(&s->chains[QUALITY_REFERENCE], status < 0 ? NULL : scratch);
        ret = advance(s, scratch);
    }
    score_messages_route(outer);
    return ret;
}

static void attempt(ScorePass *pass, Stream *streams, ScoreRoute route)
{
    AVFrame *source = av_frame_alloc(), *scratch = av_frame_alloc();
    ScoreReader reader;
    int active = 0, filtered = 0, ret, status;

    for (Stream *s = streams; s < streams + pass->nb_runs; s++) {
        if (!s->due || s->route.device != route.device ||
            s->route.gpu_decoding != route.gpu_decoding)
            continue;
        s->due    = 0;
        filtered |= !!s->run->encode->filters[QUALITY_REFERENCE];
        if ((ret = start_stream(s, pass)) < 0)
            end_stream(s, pass, ret);
        active += s->active;
    }
    status = start_reader(&reader, pass, pass->source, pass->span, &route, filtered);
    if (!source || !scratch)
        status = AVERROR(ENOMEM);

    while (active) {
        if (status >= 0 && (status = score_reader_read(&reader, source)) >= 0)
            score_progress_step();
        for (Stream *s = streams; s < streams + pass->nb_runs; s++) {
            if (s->active && (ret = serve(s, status, source, scratch)) < 0) {
                end_stream(s, pass, ret);
                active--;
            }
        }
    }
    /* A device that fails to decode the source has said nothing about the file. */
    score_reader_stop(&reader, route.gpu_decoding && status < 0 && status != AVERROR_EOF
                                   ? NULL
                                   : &pass->source_messages);
    pass->jumped |= reader.jumped;
    av_frame_free(&source);
    av_frame_free(&scratch);
}

/** Moves a stream to a route on which it may fare better, if there is one. */
static int fall_back(Stream *s, const ScorePass *pass)
{
    const ScoreResult *result = &s->run->result;
    const ScoreFile *encode   = &s->run->encode->file;
    const ScoreAdvice *advice = &result->advice;

    if (score_was_scored(result) || result->status == SCORE_PART_DONE ||
        result->status == AVERROR_EXIT || advice->has_offset || advice->index_sync ||
        advice->deinterlacer || !encode->can_reread || !pass->source->can_reread)
        return 0;
    if (s->route.gpu_decoding && (encode->gpu_can_decode || pass->source->gpu_can_decode)) {
        s->route.gpu_decoding = 0;
        return 1;
    }
    if (!s->route.device || !s->route.may_use_cpu || result->status == AVERROR_INVALIDDATA)
        return 0;
    score_list_add(&s->run->notices, "It was scored on the CPU, since the GPU failed: %s",
                   result->messages.errors.count ? result->messages.errors.texts[0]
                                                 : av_err2str(result->status));
    s->route = (ScoreRoute){ .may_use_cpu = 1 };
    return 1;
}

void score_pass_run(ScorePass *pass)
{
    Stream *streams = av_calloc(pass->nb_runs, sizeof(*streams));

    for (int i = 0; i < pass->nb_runs; i++) {
        pass->runs[i].result.status = AVERROR(ENOMEM);
        if (streams)
            streams[i] = (Stream){ &pass->runs[i], pass->route, .due = 1 };
    }
    for (int i = 0; streams && i < pass->nb_runs; i++) {
        while (streams[i].due) {
            attempt(pass, streams, streams[i].route);
            for (int k = i; k < pass->nb_runs; k++)
                streams[k].due = streams[k].due || fall_back(&streams[k], pass);
        }
    }
    av_free(streams);
}
