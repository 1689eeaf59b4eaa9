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

#include "libavutil/hwcontext.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"

#include "quality_rig.h"

int rig_device_open(RigDevice *device, const char *backend)
{
    static const struct {
        const char *name;
        enum AVHWDeviceType type;
        RigDevice device;
    } backends[] = {
        { "cpu", AV_HWDEVICE_TYPE_NONE, { "quality", AV_PIX_FMT_NONE, NULL, 1 } },
        { "cuda", AV_HWDEVICE_TYPE_CUDA, { "quality_cuda", AV_PIX_FMT_CUDA } },
        { "cuda-host", AV_HWDEVICE_TYPE_CUDA, { "quality_cuda", AV_PIX_FMT_CUDA, NULL, 1 } },
        { "vulkan", AV_HWDEVICE_TYPE_VULKAN, { "quality_vulkan", AV_PIX_FMT_VULKAN } },
        { "vulkan-host",
          AV_HWDEVICE_TYPE_VULKAN,
          { "quality_vulkan", AV_PIX_FMT_VULKAN, NULL, 1 } },
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(backends); i++) {
        if (strcmp(backend, backends[i].name) != 0)
            continue;
        *device = backends[i].device;
        return backends[i].type == AV_HWDEVICE_TYPE_NONE
                   ? 0
                   : av_hwdevice_ctx_create(&device->ref, backends[i].type, NULL, NULL, 0);
    }
    return AVERROR(EINVAL);
}

void rig_device_close(RigDevice *device)
{
    av_buffer_unref(&device->ref);
}

int rig_device_holds(const RigDevice *device, enum AVPixelFormat format)
{
    AVHWFramesConstraints *constraints;
    int found = 0;

    if (device->on_host)
        return 1;
    constraints = av_hwdevice_get_hwframe_constraints(device->ref, NULL);
    for (int i = 0; constraints && constraints->valid_sw_formats[i] != AV_PIX_FMT_NONE; i++)
        found |= constraints->valid_sw_formats[i] == format;
    av_hwframe_constraints_free(&constraints);
    return found;
}

int rig_open_pool(const RigDevice *device, AVBufferRef **pool, enum AVPixelFormat format, int width,
                  int height)
{
    AVHWFramesContext *frames;

    *pool = av_hwframe_ctx_alloc(device->ref);
    if (!*pool)
        return AVERROR(ENOMEM);
    frames            = (AVHWFramesContext *)(*pool)->data;
    frames->format    = device->hw_format;
    frames->sw_format = format;
    frames->width     = width;
    frames->height    = height;
    return av_hwframe_ctx_init(*pool);
}

int rig_upload(const RigDevice *device, AVBufferRef **pool, const AVFrame *source, AVFrame **copy)
{
    int ret;

    if (device->on_host) {
        *copy = av_frame_clone(source);
        return *copy ? av_frame_make_writable(*copy) : AVERROR(ENOMEM);
    }

    *copy = av_frame_alloc();
    if (!*copy)
        return AVERROR(ENOMEM);
    if (!*pool &&
        (ret = rig_open_pool(device, pool, source->format, source->width, source->height)) < 0)
        return ret;
    if ((ret = av_hwframe_get_buffer(*pool, *copy, 0)) < 0 ||
        (ret = av_hwframe_transfer_data(*copy, source, 0)) < 0)
        return ret;
    (*copy)->width  = source->width;
    (*copy)->height = source->height;
    return av_frame_copy_props(*copy, source);
}

void rig_write_row(AVFrame *frame, int component, int y, const uint16_t *values, int width)
{
    const AVComponentDescriptor c = av_pix_fmt_desc_get(frame->format)->comp[component];
    uint8_t *row = frame->data[c.plane] + (ptrdiff_t)y * frame->linesize[c.plane] + c.offset;

    for (int x = 0; x < width; x++, row += c.step) {
        if (c.depth > 8)
            *(uint16_t *)row = values[x] << c.shift;
        else
            *row = values[x];
    }
}

static int duration(const AVFrame *frame)
{
    return frame->duration ? (int)frame->duration : 1;
}

static int add_source(Rig *rig, int input, const AVFrame *like)
{
    AVBufferSrcParameters *parameters = av_buffersrc_parameters_alloc();
    AVFilterContext *source =
        avfilter_graph_alloc_filter(rig->graph, avfilter_get_by_name("buffer"), NULL);
    int ret = AVERROR(ENOMEM);

    if (parameters && source) {
        parameters->format        = like->format;
        parameters->width         = like->width;
        parameters->height        = like->height;
        parameters->color_range   = like->color_range;
        parameters->color_space   = like->colorspace;
        parameters->hw_frames_ctx = like->hw_frames_ctx;
        parameters->time_base     = (AVRational){ 1, 25 };
        parameters->frame_rate    = (AVRational){ 25, duration(like) };
        ret                       = av_buffersrc_parameters_set(source, parameters);
    }
    av_free(parameters);
    rig->sources[input] = source;
    return ret < 0 ? ret : avfilter_init_dict(source, NULL);
}

static int init_filter(AVFilterContext *filter, const AVDictionary *options)
{
    AVDictionary *left = NULL;
    int ret            = av_dict_copy(&left, options, 0);

    if (ret >= 0)
        ret = avfilter_init_dict(filter, &left);
    if (ret >= 0 && av_dict_count(left))
        ret = AVERROR_OPTION_NOT_FOUND;
    av_dict_free(&left);
    return ret;
}

int rig_open(Rig *rig, const RigDevice *device, const AVDictionary *options, int threads,
             AVFrame *const frames[RIG_INPUTS])
{
    const AVFilter *definition = avfilter_get_by_name(device->filter);
    AVFilterContext *filter;
    int ret;

    *rig = (Rig){ .graph = avfilter_graph_alloc() };
    if (!rig->graph)
        return AVERROR(ENOMEM);
    if (!definition)
        return AVERROR_FILTER_NOT_FOUND;
    rig->graph->nb_threads = threads;
    avfilter_graph_set_auto_convert(rig->graph, AVFILTER_AUTO_CONVERT_NONE);

    filter = avfilter_graph_alloc_filter(rig->graph, definition, NULL);
    if (!filter || (device->ref && !(filter->hw_device_ctx = av_buffer_ref(device->ref))))
        return AVERROR(ENOMEM);
    if ((ret = init_filter(filter, options)) < 0)
        return ret;
    for (int i = 0; i < RIG_INPUTS; i++)
        if ((ret = add_source(rig, i, frames[i])) < 0 ||
            (ret = avfilter_link(rig->sources[i], 0, filter, i)) < 0)
            return ret;
    if ((ret = avfilter_graph_create_filter(&rig->sink, avfilter_get_by_name("buffersink"), NULL,
                                            NULL, NULL, rig->graph)) < 0 ||
        (ret = avfilter_link(filter, 0, rig->sink, 0)) < 0)
        return ret;
    return avfilter_graph_config(rig->graph, NULL);
}

int rig_send(Rig *rig, AVFrame *const frames[RIG_INPUTS])
{
    for (int i = 0; i < RIG_INPUTS; i++) {
        int ret = 0;

        if (!frames) {
            ret = av_buffersrc_close(rig->sources[i], rig->sent, 0);
        } else if (rig->sent % duration(frames[i]) == 0) {
            frames[i]->pts = rig->sent;
            ret            = av_buffersrc_write_frame(rig->sources[i], frames[i]);
        }
        if (ret < 0)
            return ret;
    }
    rig->sent += !!frames;
    return 0;
}

int rig_receive(Rig *rig, AVFrame *frame)
{
    av_frame_unref(frame);
    return av_buffersink_get_frame(rig->sink, frame);
}

int rig_score(Rig *rig, AVFrame *(*pairs)[RIG_INPUTS], int nb_pairs, int count,
              AVDictionary **scores)
{
    AVFrame *frame = av_frame_alloc();
    int received = 0, ended = 0, ret = frame ? 0 : AVERROR(ENOMEM);

    while (ret >= 0) {
        ret = rig_receive(rig, frame);
        if (ret >= 0 && received < count) {
            FFSWAP(AVDictionary *, scores[received], frame->metadata);
            received++;
        } else if (ret == AVERROR(EAGAIN) && !ended) {
            ended = rig->sent == (int64_t)count * duration(pairs[0][0]);
            ret   = rig_send(rig, ended ? NULL : pairs[rig->sent % nb_pairs]);
        } else if (ret >= 0 || ret == AVERROR(EAGAIN) || (ret == AVERROR_EOF && received < count)) {
            ret = AVERROR_BUG;
        }
    }
    av_frame_free(&frame);
    return ret == AVERROR_EOF ? 0 : ret;
}

void rig_close(Rig *rig)
{
    avfilter_graph_free(&rig->graph);
}

int rig_same_scores(const AVDictionary *a, const AVDictionary *b)
{
    const AVDictionaryEntry *x = NULL, *y = NULL;

    if (av_dict_count(a) != av_dict_count(b))
        return 0;
    while ((x = av_dict_iterate(a, x)) && (y = av_dict_iterate(b, y)))
        if (strcmp(x->key, y->key) != 0 || strcmp(x->value, y->value) != 0)
            return 0;
    return 1;
}
