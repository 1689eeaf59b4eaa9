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

#include "libavutil/avstring.h"
#include "libavutil/mem.h"

#include "demuxer.h"

/* In a transport stream, ffmpeg closes steps beyond these. */
#define LONGEST_STEP_ON   (10 * INT64_C(1) * AV_TIME_BASE)
#define LONGEST_STEP_BACK (AV_TIME_BASE / 10)

static int64_t to_stream_time(const ScoreDemuxer *d, int64_t time)
{
    return av_rescale_q(time, AV_TIME_BASE_Q, d->stream->time_base);
}

int score_demuxer_is_package(const ScoreDemuxer *d)
{
    return d->format->iformat && av_match_name(d->format->iformat->name, "hls,dash");
}

/** The demuxer of a playlist would pass over a missing segment with a warning. */
static int open_segment(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                        AVDictionary **options)
{
    ScoreDemuxer *d = format->opaque;
    const int ret   = d->io_open(format, io, url, flags, options);

    d->lost_segment |= ret < 0 && format->iformat && !strcmp(format->iformat->name, "hls");
    return ret;
}

static int open_format(ScoreDemuxer *d, const ScoreFile *file)
{
    const int sized             = !!av_dict_get(file->format_options, "video_size", NULL, 0);
    const char *name            = file->format ? file->format : sized ? "rawvideo" : NULL;
    const AVInputFormat *format = name ? av_find_input_format(name) : NULL;
    AVDictionary *options       = NULL;
    char *url = strcmp(file->path, "-") ? av_asprintf("file:%s", file->path) : av_strdup("pipe:");
    int ret   = av_dict_copy(&options, file->format_options, 0);

    /* Without its end mark a playlist counts as live, and would be read from near its end. */
    if (ret >= 0)
        ret = av_dict_parse_string(
            &options, "live_start_index=0 max_reload=1 protocol_whitelist=file,pipe,crypto,data",
            "=", " ", 0);
    if (ret >= 0 && (!url || !(d->format = avformat_alloc_context())))
        ret = AVERROR(ENOMEM);
    if (ret >= 0 && name && !format) {
        av_log(NULL, AV_LOG_ERROR, "This build cannot read the format %s.\n", name);
        ret = AVERROR_DEMUXER_NOT_FOUND;
    }
    if (ret >= 0) {
        d->io_open         = d->format->io_open;
        d->format->io_open = open_segment;
        d->format->opaque  = d;
        ret                = avformat_open_input(&d->format, url, format, &options);
    }
    for (const AVDictionaryEntry *e = NULL;
         ret >= 0 && (e = av_dict_iterate(file->format_options, e));) {
        if (av_dict_get(options, e->key, NULL, 0)) {
            av_log(NULL, AV_LOG_ERROR,
                   "--size, --pix-fmt and --rate are for raw video and images.\n");
            ret = AVERROR(EINVAL);
        }
    }
    if (ret < 0 && !sized && av_match_ext(file->path, "yuv,rgb") && ret != AVERROR(ENOENT))
        av_log(NULL, AV_LOG_ERROR,
               "Put --size WxH after a raw file, and --pix-fmt and --rate unless they are yuv420p "
               "and 25.\n");
    av_dict_free(&options);
    av_free(url);
    return ret;
}

static int choose_stream(ScoreDemuxer *d, int wanted)
{
    for (unsigned i = 0; i < d->format->nb_streams; i++) {
        AVStream *stream = d->format->streams[i];

        if (!d->stream && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (wanted < 0 ? !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) : i == wanted))
            d->stream = stream;
        else
            stream->discard = AVDISCARD_ALL;
    }
    if (d->stream)
        return 0;
    av_log(NULL, AV_LOG_ERROR, "It has no %svideo stream.\n", wanted < 0 ? "" : "such ");
    return AVERROR_STREAM_NOT_FOUND;
}

static int may_jump(const ScoreDemuxer *d)
{
    return d->format->iformat->flags & AVFMT_TS_DISCONT;
}

int score_demuxer_open(ScoreDemuxer *d, const ScoreFile *file)
{
    int64_t origin;
    int ret;

    if ((ret = open_format(d, file)) < 0 ||
        (ret = avformat_find_stream_info(d->format, NULL)) < 0 ||
        (ret = choose_stream(d, file->stream)) < 0)
        return ret;
    /* So far it may have been another variant's. */
    d->lost_segment &= d->format->nb_programs <= 1;

    origin = d->format->start_time == AV_NOPTS_VALUE ? 0 : d->format->start_time;
    if (may_jump(d) && d->stream->start_time != AV_NOPTS_VALUE)
        origin = av_rescale_q(d->stream->start_time, d->stream->time_base, AV_TIME_BASE_Q);
    d->shift    = to_stream_time(d, av_sat_sub64(-file->start, origin));
    d->next_dts = d->awaited_key = AV_NOPTS_VALUE;
    return 0;
}

static void shift_packet(AVPacket *packet, int64_t shift)
{
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, shift);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, shift);
}

static int read_packet(ScoreDemuxer *d, AVPacket *packet)
{
    int ret;

    do {
        av_packet_unref(packet);
        ret = av_read_frame(d->format, packet);
    } while (ret >= 0 && packet->stream_index != d->stream->index);
    shift_packet(packet, d->shift);
    return ret;
}

static void close_jump(ScoreDemuxer *d, AVPacket *packet)
{
    const AVRational rate = d->stream->codecpar->framerate;
    const int64_t step    = av_sat_sub64(d->next_dts, packet->dts);

    if (packet->dts != AV_NOPTS_VALUE && d->next_dts != AV_NOPTS_VALUE &&
        (FFABS(step) > to_stream_time(d, LONGEST_STEP_ON) ||
         packet->dts < d->last_dts - to_stream_time(d, LONGEST_STEP_BACK))) {
        shift_packet(packet, step);
        d->shift  += step;
        d->jumped  = 1;
    }
    d->last_dts = d->next_dts = packet->dts != AV_NOPTS_VALUE ? packet->dts : d->next_dts;
    if (d->next_dts != AV_NOPTS_VALUE)
        d->next_dts += packet->duration || !rate.num
                           ? packet->duration
                           : av_rescale_q(1, av_inv_q(rate), d->stream->time_base);
}

/** When a key frame is shown; AV_NOPTS_VALUE for other packets. */
static int64_t time_if_key(const AVPacket *packet)
{
    if (!(packet->flags & AV_PKT_FLAG_KEY))
        return AV_NOPTS_VALUE;
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
}

/** At the end of the packets: the Y4M demuxer drops half a frame without a word. */
static int has_half_frame(const ScoreDemuxer *d)
{
    return d->packets_end > 0 && !strcmp(d->format->iformat->name, "yuv4mpegpipe") &&
           avio_tell(d->format->pb) > d->packets_end + (int64_t)strlen("FRAME");
}

int score_demuxer_read(ScoreDemuxer *d, AVPacket *packet)
{
    int ret;

    do
        ret = read_packet(d, packet);
    while (ret >= 0 && d->awaited_key != AV_NOPTS_VALUE && time_if_key(packet) != d->awaited_key);
    d->awaited_key = AV_NOPTS_VALUE;
    if (d->lost_segment) {
        av_log(NULL, AV_LOG_ERROR, "A segment is missing, or is not on this machine.\n");
        return AVERROR_INVALIDDATA;
    }
    if (ret == AVERROR_EOF && has_half_frame(d))
        av_log(NULL, AV_LOG_ERROR, "The last frame is incomplete.\n");
    if (ret >= 0)
        d->packets_end = packet->pos + packet->size;
    if (ret >= 0 && may_jump(d))
        close_jump(d, packet);
    return ret;
}

static int jump_to(ScoreDemuxer *d, int64_t time)
{
    return av_seek_frame(d->format, d->stream->index, time - d->shift, AVSEEK_FLAG_BACKWARD);
}

/** Reads on to the limit, and returns the time of the last key frame on the way. */
static int64_t find_key(ScoreDemuxer *d, AVPacket *packet, int64_t limit)
{
    int64_t key = AV_NOPTS_VALUE;

    while (read_packet(d, packet) >= 0 &&
           (packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts) <= limit)
        if (time_if_key(packet) <= limit)
            key = FFMAX(key, time_if_key(packet));
    return key;
}

int score_demuxer_seek(ScoreDemuxer *d, int64_t time, int64_t *key_time)
{
    const int64_t limit =
        av_rescale_q_rnd(time, AV_TIME_BASE_Q, d->stream->time_base, AV_ROUND_DOWN);
    const int64_t second = FFMAX(to_stream_time(d, AV_TIME_BASE), 1);
    const int64_t first =
        d->shift + (d->stream->start_time == AV_NOPTS_VALUE ? 0 : d->stream->start_time);
    AVPacket *packet = av_packet_alloc();
    int64_t from = limit, key = AV_NOPTS_VALUE;
    int ret = packet ? 0 : AVERROR(ENOMEM);

    /* Without an index, a seek lands between key frames, so it is tried further and further back. */
    while (ret >= 0 && (ret = jump_to(d, from)) >= 0 &&
           (key = find_key(d, packet, limit)) == AV_NOPTS_VALUE) {
        if (from <= first)
            ret = AVERROR_EOF;
        from -= FFMAX(limit - from, second);
    }
    av_packet_free(&packet);
    if (ret < 0)
        return ret;
    d->awaited_key = key;
    d->next_dts    = AV_NOPTS_VALUE;
    *key_time      = av_rescale_q(key, d->stream->time_base, AV_TIME_BASE_Q);
    return jump_to(d, from);
}

void score_demuxer_close(ScoreDemuxer *d)
{
    avformat_close_input(&d->format);
    *d = (ScoreDemuxer){ 0 };
}
