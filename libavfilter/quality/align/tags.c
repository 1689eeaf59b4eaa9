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

#include "libavutil/avutil.h"
#include "libavutil/display.h"
#include "libavutil/log.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/quality/colour.h"
#include "libavfilter/quality/picture.h"

#include "tags.h"

/** Agrees with every value. */
#define UNTAGGED (-1)

typedef struct Tag {
    const char *name;
    /** Equal for two names of one thing. */
    int (*meaning)(const AVFrame *frame);
    QualityText (*describe)(const AVFrame *frame);
    QualityText (*remedy)(const AVFrame *distorted, const AVFrame *reference);
} Tag;

static QualityText describe_range(const AVFrame *frame)
{
    if (ff_quality_is_full_range(frame))
        return ff_quality_text("full (pc)");
    return ff_quality_text("limited (%s)",
                           frame->color_range == AVCOL_RANGE_MPEG ? "tv" : "untagged");
}

static int matrix(const AVFrame *frame)
{
    switch (ff_quality_colour(frame).matrix) {
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_RESERVED:
        return UNTAGGED;
    case AVCOL_SPC_BT470BG:
        return AVCOL_SPC_SMPTE170M;
    default:
        return frame->colorspace;
    }
}

static QualityText describe_matrix(const AVFrame *frame)
{
    return ff_quality_text("%s%s", ff_quality_known(av_color_space_name(frame->colorspace)),
                           matrix(frame) == AVCOL_SPC_SMPTE170M ? " (bt601)" : "");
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

static QualityText describe_transfer(const AVFrame *frame)
{
    const int meaning = transfer(frame);

    return ff_quality_text("%s%s", ff_quality_known(av_color_transfer_name(frame->color_trc)),
                           meaning == AVCOL_TRC_BT709          ? " (SDR)"
                           : meaning == AVCOL_TRC_SMPTE2084    ? " (PQ)"
                           : meaning == AVCOL_TRC_ARIB_STD_B67 ? " (HLG)"
                                                               : "");
}

static int conflict(int (*meaning)(const AVFrame *), const AVFrame *distorted,
                    const AVFrame *reference)
{
    const int a = meaning(distorted), b = meaning(reference);

    return a != b && a != UNTAGGED && b != UNTAGGED;
}

/** One conversion settles all conflicts of colour, so that samples are rounded once. */
static QualityColour agreeing_colour(const AVFrame *distorted, const AVFrame *reference)
{
    const QualityColour wanted = ff_quality_colour(reference);
    QualityColour to           = ff_quality_colour(distorted);

    to.full_range = wanted.full_range;
    if (conflict(matrix, distorted, reference))
        to.matrix = wanted.matrix;
    if (conflict(transfer, distorted, reference)) {
        to.transfer = wanted.transfer;
        if (to.primaries != AVCOL_PRI_UNSPECIFIED && wanted.primaries != AVCOL_PRI_UNSPECIFIED)
            to.primaries = wanted.primaries;
    }
    /* A yuvj format is full range whatever its tag says. */
    if (ff_quality_is_yuvj(to.format) && !to.full_range)
        to.format = ff_quality_planar_format(to.format, 8);
    return to;
}

QualityText ff_quality_tags_conversion(const AVFrame *distorted, const AVFrame *reference)
{
    if (ff_quality_is_rgb(distorted->format) || ff_quality_is_rgb(reference->format) ||
        conflict(transfer, distorted, reference) ||
        !(conflict(ff_quality_is_full_range, distorted, reference) ||
          conflict(matrix, distorted, reference)))
        return (QualityText){ "" };
    return ff_quality_conversion(ff_quality_colour(distorted),
                                 agreeing_colour(distorted, reference));
}

static QualityText convert_colour(const AVFrame *distorted, const AVFrame *reference)
{
    const QualityColour from = ff_quality_colour(distorted);
    const QualityColour to   = agreeing_colour(distorted, reference);
    QualityText retag        = ff_quality_text("range=%s", to.full_range ? "pc" : "tv");

    if (to.matrix != from.matrix)
        retag = ff_quality_text("%s:colorspace=%s", retag.text,
                                ff_quality_known(av_color_space_name(to.matrix)));
    if (to.transfer != from.transfer)
        retag = ff_quality_text("%s:color_trc=%s", retag.text,
                                ff_quality_known(av_color_transfer_name(to.transfer)));
    if (to.format != from.format) {
        return ff_quality_text("Add %s to the distorted input%s",
                               ff_quality_conversion(from, to).text,
                               ff_quality_where_to_filter(distorted));
    }
    return ff_quality_text(
        "Add %s to the distorted input%s, or setparams=%s if only its tags are wrong",
        ff_quality_conversion(from, to).text, ff_quality_where_to_filter(distorted), retag.text);
}

int ff_quality_rotation(const AVFrame *frame)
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
           ((int64_t)m[0] * m[4] < (int64_t)m[1] * m[3] ? QUALITY_MIRRORED : 0);
}

static QualityText describe_rotation(const AVFrame *frame)
{
    const int angle = ff_quality_rotation(frame);

    if (!angle)
        return ff_quality_text("upright (0 degrees)");
    return ff_quality_text("rotated by %d degrees clockwise%s", angle % QUALITY_MIRRORED,
                           angle >= QUALITY_MIRRORED ? " and mirrored" : "");
}

static int is_portrait(const AVFrame *frame)
{
    return ff_quality_visible_width(frame) < ff_quality_visible_height(frame);
}

QualityText ff_quality_turning(int angle)
{
    static const char *const turns[] = {
        "null",  "transpose=clock",       "hflip,vflip", "transpose=cclock",
        "vflip", "transpose=cclock_flip", "hflip",       "transpose=clock_flip",
    };

    return angle % 90 ? ff_quality_text("rotate=%d*PI/180", angle % QUALITY_MIRRORED)
                      : ff_quality_text("%s", turns[angle / 90]);
}

static QualityText turn_upright(const AVFrame *distorted, const AVFrame *reference)
{
    const AVFrame *turned = ff_quality_rotation(reference) ? reference : distorted;
    const int angle       = ff_quality_rotation(turned);

    /* Had the encoder turned the pictures by a right angle, their sides would have changed places. */
    if ((ff_quality_rotation(distorted) - ff_quality_rotation(reference)) % 180 &&
        is_portrait(distorted) == is_portrait(reference) && angle % 90 == 0 &&
        ff_quality_visible_width(turned) != ff_quality_visible_height(turned))
        return ff_quality_text(
            "One seems to have lost its tag: put -display_rotation 0 before each -i");
    return ff_quality_text(
        "Decode the %s input in software, which ffmpeg turns upright, or add "
        "%s,sidedata=delete:DISPLAYMATRIX to it%s. If the other has only lost its tag, "
        "put -display_rotation 0 before each -i",
        turned == reference ? "reference" : "distorted", ff_quality_turning(angle).text,
        turned->hw_frames_ctx ? " before hwupload" : "");
}

static const Tag tags[] = {
    { "range", ff_quality_is_full_range, describe_range, convert_colour },
    { "matrix", matrix, describe_matrix, convert_colour },
    { "transfer", transfer, describe_transfer, convert_colour },
    { "rotation", ff_quality_rotation, describe_rotation, turn_upright },
};

int ff_quality_tags_check(void *log_ctx, const AVFrame *distorted, const AVFrame *reference)
{
    int ret = 0;

    for (const Tag *tag = tags; tag < tags + FF_ARRAY_ELEMS(tags); tag++) {
        if (!conflict(tag->meaning, distorted, reference))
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
