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
 * @file
 * Format negotiation, arranged so that nothing is converted on the way in.
 */

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/formats.h"

#include "convert.h"
#include "quality.h"

/** Makes a new list serve an input and, unless it is NULL, the output. */
static int offer(AVFilterFormats *list, AVFilterFormats **input, AVFilterFormats **output)
{
    const int ret = ff_formats_ref(list, input);

    return ret < 0 || !output ? ret : ff_formats_ref(list, output);
}

/** Frames in the wrong memory are let in too, to be refused with advice. */
static AVFilterFormats *negotiable_formats(void)
{
    AVFilterFormats *formats = NULL;

    for (const AVPixFmtDescriptor *desc = NULL; (desc = av_pix_fmt_desc_next(desc));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(desc);

        if ((desc->flags & AV_PIX_FMT_FLAG_HWACCEL || ff_quality_format_accepted(format)) &&
            ff_add_format(&formats, format) < 0)
            return NULL;
    }
    return formats;
}

/* Inputs that shared a list would be converted to match each other. */
av_cold int ff_quality_query_formats(av_unused const AVFilterContext *ctx,
                                     AVFilterFormatsConfig **cfg_in,
                                     AVFilterFormatsConfig **cfg_out)
{
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        AVFilterFormatsConfig *in  = cfg_in[i];
        AVFilterFormatsConfig *out = i == QUALITY_DISTORTED ? cfg_out[0] : NULL;
        int ret;

#define OFFER(list, member) offer(list, &in->member, out ? &out->member : NULL)
        if ((ret = OFFER(negotiable_formats(), formats)) < 0 ||
            (ret = OFFER(ff_all_color_spaces(), color_spaces)) < 0 ||
            (ret = OFFER(ff_all_color_ranges(), color_ranges)) < 0 ||
            (ret = OFFER(ff_all_alpha_modes(), alpha_modes)) < 0)
            return ret;
    }
    return 0;
}

static int check_memory(AVFilterLink *inlink)
{
    AVFilterContext *ctx               = inlink->dst;
    const QualityContext *s            = ctx->priv;
    const enum AVPixelFormat hw_format = s->backend->hw_format;
    const AVPixFmtDescriptor *desc     = av_pix_fmt_desc_get(inlink->format);

    if (!(desc->flags & AV_PIX_FMT_FLAG_HWACCEL) || inlink->format == hw_format)
        return 0;
    av_log(ctx, AV_LOG_ERROR,
           "The %s input has %s frames, but this filter scores %s%ssoftware frames. Use "
           "quality_cuda or quality_vulkan on their own frames, or add hwdownload,format=%s.\n",
           inlink->dstpad->name, desc->name,
           hw_format == AV_PIX_FMT_NONE ? "" : av_get_pix_fmt_name(hw_format),
           hw_format == AV_PIX_FMT_NONE ? "" : " and ",
           av_get_pix_fmt_name(ff_quality_link_format(inlink)));
    return AVERROR(EINVAL);
}

AVBufferRef *ff_quality_input_device(const AVFilterContext *ctx)
{
    for (int i = QUALITY_REFERENCE; i >= QUALITY_DISTORTED; i--) {
        const AVBufferRef *frames = ff_filter_link(ctx->inputs[i])->hw_frames_ctx;

        /* A software link after hwmap has a frames context too. */
        if (frames && av_pix_fmt_desc_get(ctx->inputs[i]->format)->flags & AV_PIX_FMT_FLAG_HWACCEL)
            return ((const AVHWFramesContext *)frames->data)->device_ref;
    }
    return NULL;
}

/** Opens the best device. If there is none, FFmpeg's attempt, or the back end, will say why. */
static av_cold int open_device(AVFilterContext *ctx, enum AVHWDeviceType type, AVBufferRef **device)
{
    int ret = ff_quality_gpu_open(device, type, 0, QUALITY_GPU_SOFTWARE);

    if (ret == AVERROR(ENODEV))
        ret = av_hwdevice_ctx_create(device, type, NULL, NULL, 0);
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR,
               "Cannot open a %s device. The quality filter gives the same scores on the CPU.\n",
               av_hwdevice_get_type_name(type));
    return ret;
}

/** Chooses the device for software frames. A hardware decoder may start to give them at any time. */
static av_cold int init_uploader(AVFilterContext *ctx)
{
    QualityContext *s              = ctx->priv;
    const enum AVHWDeviceType type = s->backend->driver->type;
    AVBufferRef *device = ff_quality_input_device(ctx), *opened = NULL;
    int ret;

    if (!device && ctx->hw_device_ctx &&
        ((const AVHWDeviceContext *)ctx->hw_device_ctx->data)->type == type)
        device = ctx->hw_device_ctx;
    if (!device && (ret = open_device(ctx, type, &opened)) < 0)
        return ret;
    ret = ff_quality_uploader_init(&s->uploader, ctx, s->backend->transfer,
                                   device ? device : opened, ff_quality_reads_chroma(&s->features));
    av_buffer_unref(&opened);
    return ret;
}

/** Whether negotiation has added a filter to convert between formats. */
static int is_automatic(const AVFilterContext *filter)
{
    return filter->name && av_strstart(filter->name, "auto_scale", NULL);
}

/** The converter that negotiation has put before a link and that no filter there asked for. */
static const AVFilterContext *find_hidden_converter(const AVFilterLink *link)
{
    const AVFilterContext *source = link->src;

    while (source->nb_inputs && source->filter->flags & AVFILTER_FLAG_METADATA_ONLY &&
           !strstr(source->filter->name, "format"))
        source = source->inputs[0]->src;
    return is_automatic(source) ? source : NULL;
}

static int check_unconverted(const AVFilterLink *inlink)
{
    const AVFilterContext *converter = find_hidden_converter(inlink);
    enum AVPixelFormat original;

    if (!converter)
        return 0;
    original = converter->inputs[0]->format;

    /* Negotiation follows the order in which filters were written, so it can meet the demands of
     * a later filter, or of another branch, by converting what we are to score. */
    av_log(inlink->dst, AV_LOG_ERROR,
           "To suit another filter, the %s input (%s) would be converted to %s, or to other "
           "colours, before it is scored. Put scale just before that filter, so that the "
           "conversion happens there.\n",
           inlink->dstpad->name, av_get_pix_fmt_name(original),
           av_get_pix_fmt_name(inlink->format));
    return AVERROR(EINVAL);
}

/** RGB that is converted to suit format or hwupload becomes BT.601, and no tag says so. */
static int check_default_matrix(AVFilterContext *ctx, enum QualityInput input)
{
    const enum AVColorSpace wanted = ctx->inputs[!input]->colorspace;
    const AVFilterLink *link       = ctx->inputs[input];

    if (wanted == AVCOL_SPC_UNSPECIFIED || wanted == AVCOL_SPC_RGB || wanted == AVCOL_SPC_BT470BG ||
        wanted == AVCOL_SPC_SMPTE170M ||
        av_pix_fmt_desc_get(ff_quality_link_format(ctx->inputs[input]))->nb_components < 3)
        return 0;
    for (; link->colorspace == AVCOL_SPC_UNSPECIFIED && link->src->nb_inputs == 1;
         link = link->src->inputs[0]) {
        const enum AVPixelFormat original = link->src->inputs[0]->format;

        if (is_automatic(link->src) && ff_quality_is_rgb(original) &&
            !ff_quality_is_rgb(link->format)) {
            av_log(ctx, AV_LOG_ERROR,
                   "The %s input (%s) would be converted with BT.601 on its way here, but the "
                   "other is %s. Add %s before its other filters. ignore_tags=1 accepts BT.601.\n",
                   ctx->input_pads[input].name, av_get_pix_fmt_name(original),
                   av_color_space_name(wanted),
                   ff_quality_rgb_conversion(ctx, input, original).text);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

static av_cold int check_inputs(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;
    int ret                 = 0;

    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++)
        if ((ret = check_memory(ctx->inputs[i])) >= 0)
            ret = check_unconverted(ctx->inputs[i]);
    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0 && !s->options.ignore_tags; i++)
        ret = check_default_matrix(ctx, i);
    return ret;
}

/* The output inherits the distorted input's properties, its hardware frames context included. */
static av_cold int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx         = outlink->src;
    QualityContext *s            = ctx->priv;
    const QualityRequest request = { &s->features, s->options.scaler };
    QualityReportConfig report;
    int ret = av_buffer_replace(&ff_filter_link(outlink)->hw_frames_ctx,
                                ff_filter_link(ctx->inputs[QUALITY_DISTORTED])->hw_frames_ctx);

    if (ret < 0 || (s->choose_backend && (ret = s->choose_backend(ctx)) < 0) ||
        (ret = check_inputs(ctx)) < 0)
        return ret;
    ff_quality_options_explain(ctx);
    if ((ret = ff_quality_options_fit_inputs(ctx)) < 0 ||
        (s->backend->transfer && (ret = init_uploader(ctx)) < 0) ||
        (ret = ff_quality_pipeline_init(&s->pipeline, ctx, s->backend, &request)) < 0 ||
        (ret = ff_quality_inputs_init(&s->inputs, ctx, s->backend, &s->options)) < 0)
        return ret;
    /* Only the search by pictures leaves gaps between pairs. */
    s->pipeline.max_gap = s->options.sync == QUALITY_SYNC_START ? QUALITY_REACH : 0;
    report              = ff_quality_options_for_report(ctx);
    return ff_quality_report_init(&s->report, &report);
}

const AVFilterPad ff_quality_inputs[QUALITY_NB_INPUTS] = {
    { .name = "distorted", .type = AVMEDIA_TYPE_VIDEO },
    { .name = "reference", .type = AVMEDIA_TYPE_VIDEO },
};

const AVFilterPad ff_quality_outputs[1] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};
