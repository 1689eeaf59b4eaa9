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

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "libavutil/avutil.h"
#include "libavutil/display.h"
#include "libavutil/log.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/quality/picture.h"

#include "tags.h"

/** Agrees with every value. */
#define UNTAGGED (-1)
/** Added to an angle in degrees. */
#define MIRRORED 360
/** Renditions round their sides to even numbers, as in 426x240 and 256x144. */
#define ASPECT_TOLERANCE 0.01

typedef struct Text {
    char text[256];
} Text;

typedef struct Tag {
    const char *name;
    /** Equal for two names of one thing. */
    int (*meaning)(const AVFrame *frame);
    Text (*describe)(const AVFrame *frame);
    Text (*remedy)(const AVFrame *distorted, const AVFrame *reference);
} Tag;

static av_printf_format(1, 2) Text text(const char *format, ...)
{
    Text result;
    va_list args;

    va_start(args, format);
    vsnprintf(result.text, sizeof(result.text), format, args);
    va_end(args);
    return result;
}

static const char *known(const char *name)
{
    return name ? name : "unknown";
}

static Text conversion(const AVFrame *distorted, const char *option, const char *value)
{
    return text("Add scale=%s=%s to the distorted input%s, or correct a wrong tag with setparams",
                option, known(value), distorted->hw_frames_ctx ? " before uploading it" : "");
}

static Text describe_range(const AVFrame *frame)
{
    if (ff_quality_is_full_range(frame))
        return text("full (pc)");
    return text("limited (%s)", frame->color_range == AVCOL_RANGE_MPEG ? "tv" : "untagged");
}

static Text convert_range(const AVFrame *distorted, const AVFrame *reference)
{
    return conversion(distorted, "out_range", ff_quality_is_full_range(reference) ? "pc" : "tv");
}

static int matrix(const AVFrame *frame)
{
    switch (frame->colorspace) {
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_RESERVED:
        return UNTAGGED;
    case AVCOL_SPC_BT470BG:
        return AVCOL_SPC_SMPTE170M;
    default:
        return frame->colorspace;
    }
}

static Text describe_matrix(const AVFrame *frame)
{
    return text("%s%s", known(av_color_space_name(frame->colorspace)),
                matrix(frame) == AVCOL_SPC_SMPTE170M ? " (bt601)" : "");
}

static Text convert_matrix(const AVFrame *distorted, const AVFrame *reference)
{
    return conversion(distorted, "out_color_matrix", av_color_space_name(matrix(reference)));
}

static int transfer(const AVFrame *frame)
{
    switch (frame->color_trc) {
    case AVCOL_TRC_UNSPECIFIED:
    case AVCOL_TRC_RESERVED0:
    case AVCOL_TRC_RESERVED:
        return UNTAGGED;
    /* Tools label the same SDR pictures with any of these. */
    case AVCOL_TRC_GAMMA22:
    case AVCOL_TRC_GAMMA28:
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_SMPTE240M:
    case AVCOL_TRC_IEC61966_2_1:
    case AVCOL_TRC_IEC61966_2_4:
    case AVCOL_TRC_BT1361_ECG:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
        return AVCOL_TRC_BT709;
    default:
        return frame->color_trc;
    }
}

static Text describe_transfer(const AVFrame *frame)
{
    const int meaning = transfer(frame);

    return text("%s%s", known(av_color_transfer_name(frame->color_trc)),
                meaning == AVCOL_TRC_BT709          ? " (SDR)"
                : meaning == AVCOL_TRC_SMPTE2084    ? " (PQ)"
                : meaning == AVCOL_TRC_ARIB_STD_B67 ? " (HLG)"
                                                    : "");
}

static Text convert_transfer(const AVFrame *distorted, const AVFrame *reference)
{
    return conversion(distorted, "out_transfer", av_color_transfer_name(reference->color_trc));
}

/** The clockwise degrees, 0 to 359, by which a player turns the frame; plus MIRRORED. */
static int rotation(const AVFrame *frame)
{
    const AVFrameSideData *side_data = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    const int32_t *m;
    double angle;

    if (!side_data || side_data->size < 9 * sizeof(*m))
        return 0;
    m     = (const int32_t *)side_data->data;
    angle = av_display_rotation_get(m);
    if (isnan(angle))
        return 0;
    return (int)(360 - lrint(angle)) % 360 +
           ((int64_t)m[0] * m[4] < (int64_t)m[1] * m[3] ? MIRRORED : 0);
}

static Text describe_rotation(const AVFrame *frame)
{
    const int angle = rotation(frame);

    if (!angle)
        return text("upright (0 degrees)");
    return text("rotated by %d degrees clockwise%s", angle % MIRRORED,
                angle >= MIRRORED ? " and mirrored" : "");
}

static Text turn_upright(const AVFrame *distorted, const AVFrame *reference)
{
    static const char *const turns[] = {
        "null",  "transpose=clock",       "hflip,vflip", "transpose=cclock",
        "vflip", "transpose=cclock_flip", "hflip",       "transpose=clock_flip",
    };
    const AVFrame *turned = rotation(reference) ? reference : distorted;
    const int angle       = rotation(turned);

    return text("Decode the %s input in software, which ffmpeg turns upright, or add "
                "%s,sidedata=delete:DISPLAYMATRIX to it%s",
                turned == reference ? "reference" : "distorted",
                angle % 90 ? "rotate" : turns[angle / 90],
                turned->hw_frames_ctx ? " (on the device: transpose_cuda, transpose_vulkan)" : "");
}

static const Tag tags[] = {
    { "range", ff_quality_is_full_range, describe_range, convert_range },
    { "matrix", matrix, describe_matrix, convert_matrix },
    { "transfer", transfer, describe_transfer, convert_transfer },
    { "rotation", rotation, describe_rotation, turn_upright },
};

static int conflicts(const Tag *tag, const AVFrame *distorted, const AVFrame *reference)
{
    const int a = tag->meaning(distorted), b = tag->meaning(reference);

    return a != b && a != UNTAGGED && b != UNTAGGED;
}

int ff_quality_tags_agree(const AVFrame *distorted, const AVFrame *reference)
{
    for (const Tag *tag = tags; tag < tags + FF_ARRAY_ELEMS(tags); tag++)
        if (conflicts(tag, distorted, reference))
            return 0;
    return 1;
}

int ff_quality_tags_check(void *log_ctx, const AVFrame *distorted, const AVFrame *reference)
{
    int ret = 0;

    for (const Tag *tag = tags; tag < tags + FF_ARRAY_ELEMS(tags); tag++) {
        if (!conflicts(tag, distorted, reference))
            continue;
        av_log(log_ctx, AV_LOG_ERROR,
               "The %s tags conflict: the distorted input is %s, the reference %s. %s. "
               "ignore_tags=1 compares the code values as they are.\n",
               tag->name, tag->describe(distorted).text, tag->describe(reference).text,
               tag->remedy(distorted, reference).text);
        ret = AVERROR(EINVAL);
    }
    return ret;
}

static AVRational display_aspect(const AVFrame *frame)
{
    const AVRational shape = { ff_quality_visible_width(frame), ff_quality_visible_height(frame) };
    const AVRational pixel = frame->sample_aspect_ratio;

    return av_mul_q(shape, pixel.num > 0 && pixel.den > 0 ? pixel : (AVRational){ 1, 1 });
}

void ff_quality_tags_check_aspect(void *log_ctx, const AVFrame *distorted, const AVFrame *reference)
{
    const AVRational a = display_aspect(distorted), b = display_aspect(reference);
    const int same_size =
        ff_quality_visible_width(distorted) == ff_quality_visible_width(reference) &&
        ff_quality_visible_height(distorted) == ff_quality_visible_height(reference);

    /* Raw video cannot say that it is anamorphic. */
    if (same_size && (!distorted->sample_aspect_ratio.num || !reference->sample_aspect_ratio.num))
        return;
    if (fabs(av_q2d(a) / av_q2d(b) - 1) > ASPECT_TOLERANCE)
        av_log(log_ctx, AV_LOG_WARNING,
               "The display aspect ratios differ: %d:%d for the distorted input, %d:%d for the "
               "reference. If one was cropped or padded, the scores are meaningless.\n",
               a.num, a.den, b.num, b.den);
}
