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

#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/align/tags.h"

#include "decoder.h"

ScoreDecoder *score_decoder_alloc(const ScoreFile *file, ScoreSpan span, AVBufferRef *device,
                                  int threads)
{
    ScoreDecoder *d = av_mallocz(sizeof(*d));

    if (!d)
        return NULL;
    d->file     = file;
    d->span     = span;
    d->device   = device;
    d->threads  = threads;
    d->span.end = FFMIN(span.end, file->duration);
    if (file->start)
        d->span.start = FFMAX(span.start, 0);
    if (!(d->packet = av_packet_alloc()) || !(d->unread = av_frame_alloc()) ||
        score_chain_init(&d->upright, file->upright.text, file->rate) < 0)
        score_decoder_free(&d, NULL);
    return d;
}

/** For AV1, FFmpeg prefers a decoder that has no hardware support. */
static const AVCodec *find_gpu_decoder(enum AVCodecID id, const AVBufferRef *device)
{
    const AVCodec *codec = avcodec_find_decoder_by_name(avcodec_get_name(id));
    const AVCodecHWConfig *config;

    for (int i = 0; codec && (config = avcodec_get_hw_config(codec, i)); i++)
        if (config->device_type == ((const AVHWDeviceContext *)device->data)->type)
            return codec;
    return NULL;
}

static int open_codec(ScoreDecoder *d)
{
    const AVCodecParameters *parameters = d->demuxer.stream->codecpar;
    const AVCodec *codec = d->device ? find_gpu_decoder(parameters->codec_id, d->device) : NULL;
    int ret;

    if (!codec) {
        d->device = NULL;
        codec     = avcodec_find_decoder(parameters->codec_id);
    }
    if (!codec) {
        av_log(NULL, AV_LOG_ERROR, "This build cannot decode %s.\n",
               avcodec_get_name(parameters->codec_id));
        return AVERROR_DECODER_NOT_FOUND;
    }
    if (!(d->codec = avcodec_alloc_context3(codec)))
        return AVERROR(ENOMEM);
    if ((ret = avcodec_parameters_to_context(d->codec, parameters)) < 0 ||
        (ret = av_buffer_replace(&d->codec->hw_device_ctx, d->device)) < 0)
        return ret;
    d->codec->pkt_timebase    = d->demuxer.stream->time_base;
    d->codec->thread_count    = d->device ? 1 : d->threads;
    d->codec->apply_cropping  = 0;
    d->codec->opaque          = &d->messages;
    d->codec->flags          |= AV_CODEC_FLAG_COPY_OPAQUE;
    return avcodec_open2(d->codec, codec, NULL);
}

static int open_file(ScoreDecoder *d)
{
    const AVFormatContext *format;
    int64_t key;
    int ret = score_demuxer_open(&d->demuxer, d->file);

    if (ret < 0)
        return ret;
    format = d->demuxer.format;
    if (d->span.start != SCORE_BEGINNING && !d->cannot_seek &&
        !(format->iformat->flags & AVFMT_NOTIMESTAMPS) && (!format->pb || format->pb->seekable)) {
        /* The pictures that an open GOP shows before its key frame lack their references. */
        if (score_demuxer_seek(&d->demuxer, d->span.start + d->span.slack, &key) >= 0) {
            d->sought_start = d->file->start && !d->span.start;
            d->span.start   = FFMAX(d->span.start, key);
        } else {
            score_demuxer_close(&d->demuxer);
            ret = score_demuxer_open(&d->demuxer, d->file);
        }
    }
    if (ret < 0)
        return ret;
    /* What was said while looking at other streams, or at the middle of this one, is no damage. */
    if (!d->demuxer.format->pb || !avio_feof(d->demuxer.format->pb))
        d->messages.errors.count = 0;
    d->messages.warnings.count = 0;
    d->packets                 = 0;
    return open_codec(d);
}

static void close_file(ScoreDecoder *d)
{
    avcodec_free_context(&d->codec);
    score_demuxer_close(&d->demuxer);
}

/** Returns an error if decoding cannot go on. */
static int note_damage(ScoreDecoder *d, int error)
{
    if (error == AVERROR(ENOMEM) || (error < 0 && d->device))
        return error;
    if (error < 0)
        av_log(NULL, AV_LOG_ERROR, "%s.\n", av_err2str(error));
    return 0;
}

static int send_packet(ScoreDecoder *d)
{
    int ret = score_demuxer_read(&d->demuxer, d->packet);

    if (ret < 0) {
        ret = note_damage(d, ret == AVERROR_EOF ? 0 : ret);
        return ret < 0 ? ret : note_damage(d, avcodec_send_packet(d->codec, NULL));
    }
    if (!d->packets++)
        d->starts_with_key = d->packet->flags & AV_PKT_FLAG_KEY;
    d->packet->opaque = (void *)(intptr_t)d->packet->pos;
    return d->packet->size ? note_damage(d, avcodec_send_packet(d->codec, d->packet)) : 0;
}

/** As ffmpeg estimates it: libavformat makes durations up where a container has no timestamps. */
static int64_t estimate_duration(const ScoreDecoder *d, const AVFrame *frame)
{
    const int untimed     = d->demuxer.format->iformat->flags & AVFMT_NOTIMESTAMPS;
    const int64_t step    = d->frames ? av_sat_sub64(frame->pts, d->last_pts) : 0;
    const AVRational rate = d->codec->framerate;
    const int64_t coded   = rate.num && rate.den
                                ? av_rescale_q(frame->repeat_pict + 2,
                                               av_div_q(av_make_q(1, 2), rate), frame->time_base)
                                : 0;

    if (untimed ? coded > 0 : frame->duration > 1 || (frame->duration == 1 && step <= 2))
        return untimed ? coded : frame->duration;
    return step > 0 ? step : frame->duration > 0 ? frame->duration : FFMAX(coded, 1);
}

static int finish_frame(ScoreDecoder *d, AVFrame *frame)
{
    frame->time_base = d->codec->pkt_timebase;
    frame->pts       = frame->best_effort_timestamp;
    if (frame->pts == AV_NOPTS_VALUE)
        frame->pts = d->frames ? av_sat_add64(d->last_pts, d->last_duration) : d->demuxer.shift;
    d->last_duration = estimate_duration(d, frame);
    d->last_pts      = frame->pts;
    if (d->demuxer.stream->sample_aspect_ratio.num)
        frame->sample_aspect_ratio = d->demuxer.stream->sample_aspect_ratio;

    if (!d->frames++) {
        d->rotation = ff_quality_rotation(frame);
        /* A stream that was cut between key frames begins with packets that cannot be decoded. */
        if (!d->starts_with_key)
            score_list_clear(&d->messages.errors);
    }
    av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    return av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
}

static int decode(ScoreDecoder *d, AVFrame *frame)
{
    int ret = d->codec ? 0 : open_file(d);

    while (ret >= 0 && (ret = avcodec_receive_frame(d->codec, frame)) < 0 && ret != AVERROR_EOF)
        ret = ret == AVERROR(EAGAIN) ? send_packet(d) : note_damage(d, ret);
    return ret < 0 ? ret : finish_frame(d, frame);
}

static int start_again(ScoreDecoder *d, AVFrame *frame)
{
    close_file(d);
    d->frames = d->messages.errors.count = 0;
    return decode(d, frame);
}

static int decode_in_span(ScoreDecoder *d, AVFrame *frame)
{
    int ret = decode(d, frame);

    /* The device lacks this codec, or this profile or size. */
    if (d->device && d->frames <= 1 && (ret < 0 ? !d->frames : !frame->hw_frames_ctx)) {
        d->device = NULL;
        ret       = start_again(d, frame);
    }
    /* With intra refresh, whole pictures come only some time after a "key frame". */
    if (d->sought_start && (ret < 0 || d->messages.errors.count ||
                            score_frame_time(frame) > d->span.start + 3 * score_period(d->file))) {
        d->cannot_seek = 1;
        ret            = start_again(d, frame);
    }
    d->sought_start = 0;
    while (ret >= 0 && d->span.start != SCORE_BEGINNING && score_frame_time(frame) < d->span.start)
        ret = decode(d, frame);
    if (ret < 0)
        return ret;
    d->span.start = SCORE_BEGINNING;
    if (score_frame_time(frame) >= d->span.end) {
        av_frame_unref(frame);
        return AVERROR_EOF;
    }
    if (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT)
        av_log(NULL, AV_LOG_ERROR, "The frame at %.3f s is corrupt.\n",
               (double)score_frame_time(frame) / AV_TIME_BASE);
    return 0;
}

int score_decoder_read(ScoreDecoder *d, AVFrame *frame)
{
    ScoreMessages *outer;
    int ret;

    av_frame_unref(frame);
    if (d->unread->buf[0]) {
        av_frame_move_ref(frame, d->unread);
        return 0;
    }
    outer = score_messages_route(&d->messages);
    while ((ret = score_chain_receive(&d->upright, frame)) == AVERROR(EAGAIN)) {
        if ((ret = decode_in_span(d, frame)) < 0 && ret != AVERROR_EOF)
            break;
        score_chain_send(&d->upright, ret < 0 ? NULL : frame);
    }
    score_messages_route(outer);
    return ret;
}

void score_decoder_free(ScoreDecoder **decoder, ScoreMessages *messages)
{
    ScoreDecoder *d = *decoder;

    if (!d)
        return;
    close_file(d);
    if (messages) {
        score_list_append(&messages->errors, &d->messages.errors);
        score_list_append(&messages->warnings, &d->messages.warnings);
    }
    score_chain_uninit(&d->upright);
    av_packet_free(&d->packet);
    av_frame_free(&d->unread);
    av_freep(decoder);
}
