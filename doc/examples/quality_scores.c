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

/**
 * @file libavfilter quality filter API usage example
 * @example quality_scores.c
 *
 * Feed pairs of frames to the quality filter and read each pair's scores.
 *
 *     cc quality_scores.c $(pkg-config --cflags --libs libavfilter libavutil)
 *
 * quality_cuda and quality_vulkan are used in the same way, once each source has been given its
 * hw_frames_ctx with av_buffersrc_parameters_set().
 */

#include <inttypes.h>
#include <stdio.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

#define WIDTH  320
#define HEIGHT 240
#define FRAMES 5
#define SOURCE                                                                                     \
    "=video_size=" AV_STRINGIFY(WIDTH) "x" AV_STRINGIFY(HEIGHT) ":pix_fmt=gray:time_base=1/25"

/* The distorted input comes first. */
static const char graph_text[] = "buffer@distorted" SOURCE "[distorted];"
                                 "buffer@reference" SOURCE "[reference];"
                                 "[distorted][reference]quality,buffersink@scored";

/** Sends a moving pattern whose samples have lost some of their low bits. */
static int send_picture(AVFilterContext *source, int index, int lost_bits)
{
    AVFrame *frame = av_frame_alloc();
    int ret;

    if (!frame)
        return AVERROR(ENOMEM);
    frame->format = AV_PIX_FMT_GRAY8;
    frame->width  = WIDTH;
    frame->height = HEIGHT;
    frame->pts    = index;

    ret = av_frame_get_buffer(frame, 0);
    for (int y = 0; ret >= 0 && y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            frame->data[0][y * frame->linesize[0] + x] =
                (x * y / 64 + 3 * index) % 256 >> lost_bits << lost_bits;
    if (ret >= 0)
        ret = av_buffersrc_add_frame(source, frame);
    av_frame_free(&frame);
    return ret;
}

static const char *score(const AVFrame *frame, const char *key)
{
    const AVDictionaryEntry *entry = av_dict_get(frame->metadata, key, NULL, 0);

    return entry ? entry->value : "none";
}

/** Prints the frames that are ready. The filter may hold a few back until the inputs end. */
static int print_scores(AVFilterContext *sink)
{
    AVFrame *frame = av_frame_alloc();
    int ret        = AVERROR(ENOMEM);

    while (frame && (ret = av_buffersink_get_frame(sink, frame)) >= 0) {
        printf("frame %" PRId64 ": psnr_hvs=%s vif=%s ms_ssim=%s\n", frame->pts,
               score(frame, "lavfi.quality.psnr_hvs"), score(frame, "lavfi.quality.vif"),
               score(frame, "lavfi.quality.ms_ssim"));
        av_frame_unref(frame);
    }
    av_frame_free(&frame);
    return ret == AVERROR(EAGAIN) || ret == AVERROR_EOF ? 0 : ret;
}

static int run(AVFilterGraph *graph)
{
    AVFilterContext *distorted, *reference, *sink;
    int ret;

    if ((ret = avfilter_graph_parse_ptr(graph, graph_text, NULL, NULL, NULL)) < 0 ||
        (ret = avfilter_graph_config(graph, NULL)) < 0)
        return ret;
    distorted = avfilter_graph_get_filter(graph, "buffer@distorted");
    reference = avfilter_graph_get_filter(graph, "buffer@reference");
    sink      = avfilter_graph_get_filter(graph, "buffersink@scored");

    for (int i = 0; i < FRAMES; i++)
        if ((ret = send_picture(distorted, i, i + 1)) < 0 ||
            (ret = send_picture(reference, i, 0)) < 0 || (ret = print_scores(sink)) < 0)
            return ret;

    if ((ret = av_buffersrc_close(distorted, FRAMES, 0)) < 0 ||
        (ret = av_buffersrc_close(reference, FRAMES, 0)) < 0)
        return ret;
    return print_scores(sink);
}

int main(void)
{
    AVFilterGraph *graph = avfilter_graph_alloc();
    const int ret        = graph ? run(graph) : AVERROR(ENOMEM);

    avfilter_graph_free(&graph);
    if (ret < 0)
        fprintf(stderr, "Error: %s\n", av_err2str(ret));
    return ret < 0;
}
