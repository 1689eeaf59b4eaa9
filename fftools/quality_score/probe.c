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
#include "libavutil/intreadwrite.h"
#include "libavutil/pixdesc.h"
#include "libavutil/slicethread.h"

#include "libavfilter/quality/align/tags.h"

#include "decoder.h"
#include "probe.h"

/** libavcodec advises against more. */
#define MAX_DECODER_THREADS 16

int score_decoder_threads(int nb_decoders)
{
    /* Inputs differ in cost, so each may take more than its share. */
    return av_clip(2 * av_cpu_count() / nb_decoders, 1, MAX_DECODER_THREADS);
}

static QualityText upright_filters(const AVCodecParameters *parameters, int rotation)
{
    const AVPacketSideData *crop = av_packet_side_data_get(
        parameters->coded_side_data, parameters->nb_coded_side_data, AV_PKT_DATA_FRAME_CROPPING);
    QualityText text = { "" };

    if (crop && crop->size >= 16 && (AV_RL64(crop->data) || AV_RL64(crop->data + 8))) {
        const unsigned top = AV_RL32(crop->data), bottom = AV_RL32(crop->data + 4);
        const unsigned left = AV_RL32(crop->data + 8), right = AV_RL32(crop->data + 12);

        text = ff_quality_text("crop=iw-%u-%u:ih-%u-%u:%u:%u%s", left, right, top, bottom, left,
                               top, rotation ? "," : "");
    }
    return rotation ? ff_quality_text("%s%s", text.text, ff_quality_turning(rotation).text) : text;
}

/**
 * These standards define the pictures exactly, whereas a GPU rounds MPEG-2 or ProRes otherwise than
 * FFmpeg. It would also give gray pictures flat chroma planes, and take RGB for YUV.
 */
static int gpu_gives_same_pictures(enum AVCodecID codec, enum AVPixelFormat format)
{
    return (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP8 ||
            codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1) &&
           av_pix_fmt_desc_get(format)->nb_components == 3 && !ff_quality_is_rgb(format);
}

static void describe(ScoreFile *file, const ScoreDecoder *decoder, const AVFrame *frame)
{
    AVFormatContext *format = decoder->demuxer.format;
    AVStream *stream        = decoder->demuxer.stream;
    const int64_t length = stream->duration > 0
                               ? av_rescale_q(stream->duration, stream->time_base, AV_TIME_BASE_Q)
                               : format->duration;

    file->upright =
        upright_filters(stream->codecpar, file->rotation < 0 ? decoder->rotation : file->rotation);
    file->rate           = av_guess_frame_rate(format, stream, NULL);
    file->length         = length > file->start ? FFMIN(length - file->start, file->duration) : 0;
    file->can_reread     = !format->pb || format->pb->seekable;
    file->can_split      = file->can_reread && !(format->iformat->flags & AVFMT_NOTIMESTAMPS) &&
                           !score_demuxer_is_package(&decoder->demuxer);
    file->gpu_can_decode = file->can_reread && !*file->upright.text &&
                           gpu_gives_same_pictures(stream->codecpar->codec_id, frame->format);
}

static int probe(ScoreFile *file, int threads, AVFrame *frame)
{
    ScoreDecoder *decoder = file->spare =
        score_decoder_alloc(file, SCORE_WHOLE_FILE, NULL, threads);
    int ret = decoder && frame ? score_decoder_read(decoder, frame) : AVERROR(ENOMEM);

    if (ret < 0)
        return ret;
    describe(file, decoder, frame);

    /* The decoder's filters have only now become known. */
    score_chain_send(&decoder->upright, frame);
    if ((ret = score_decoder_read(decoder, frame)) < 0 ||
        (ret = av_frame_ref(decoder->unread, frame)) < 0)
        return ret;
    file->first = frame;
    return 0;
}

static void probe_one(void *opaque, int job, int thread, int nb_jobs, int nb_threads)
{
    ScoreRequest *request = opaque;
    ScoreFile *file       = job ? &request->encodes[job - 1].file : &request->source;
    AVFrame *frame        = av_frame_alloc();
    const int ret         = probe(file, score_decoder_threads(nb_jobs), frame);

    if (ret >= 0)
        return;
    av_frame_free(&frame);
    score_decoder_free(&file->spare, &file->messages);
    if (ret == AVERROR_EOF)
        score_list_add(&file->messages.errors, "It has no frame%s.",
                       file->start ? " after --start" : " that can be decoded");
    else if (!file->messages.errors.count)
        score_list_add(&file->messages.errors, "%s.", av_err2str(ret));
}

void score_probe(ScoreRequest *request)
{
    const int nb_files     = request->nb_encodes + 1;
    AVSliceThread *threads = NULL;

    /* All at once, since one program may be writing to several pipes. */
    if (avpriv_slicethread_create(&threads, request, probe_one, NULL, FFMIN(nb_files, 64)) >= 0)
        avpriv_slicethread_execute(threads, nb_files, 0);
    else
        for (int i = 0; i < nb_files; i++)
            probe_one(request, i, 0, nb_files, 1);
    avpriv_slicethread_free(&threads);
}

void score_file_uninit(ScoreFile *file)
{
    score_decoder_free(&file->spare, NULL);
    av_frame_free(&file->first);
    av_dict_free(&file->format_options);
}
