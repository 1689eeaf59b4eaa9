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

#include "libavutil/dict.h"

#include "libavfilter/quality/colour.h"
#include "libavfilter/quality/notes.h"

#include "check.h"
#include "shape.h"
#include "tags.h"

/** The decoder marks H.264 and HEVC frames to which it would have added grain in software. */
static int check_grain(void *log_ctx, const AVFrame *frame, const char *name)
{
    if (!av_dict_get(frame->metadata, "film_grain", NULL, 0))
        return 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "The %s has film grain, which its hardware decoder leaves out. To score it with the "
           "grain, decode it in software. To score it without, put -export_side_data film_grain "
           "before its -i.\n",
           name);
    return AVERROR(EINVAL);
}

/** A hardware decoder calls G, B and R planes YUV, so they would be scored without conversion. */
static int check_planes(void *log_ctx, const AVFrame *frame, const char *name)
{
    if (!frame->hw_frames_ctx || ff_quality_colour(frame).matrix != AVCOL_SPC_RGB)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR,
           "The %s is tagged as RGB, which cannot be converted on the device. Decode it in "
           "software and use the quality filter. ignore_tags=1 scores its planes as they are.\n",
           name);
    return AVERROR(EINVAL);
}

int ff_quality_pair_check(AVFilterContext *ctx, QualityPairCheck *check,
                          const QualityOptions *options, const AVFrame *distorted,
                          const AVFrame *reference)
{
    int ret;

    if ((ret = check_grain(ctx, distorted, "distorted input")) < 0 ||
        (ret = check_grain(ctx, reference, "reference")) < 0)
        return ret;
    if (!options->ignore_tags && ((ret = check_planes(ctx, distorted, "distorted input")) < 0 ||
                                  (ret = check_planes(ctx, reference, "reference")) < 0 ||
                                  (ret = ff_quality_tags_check(ctx, distorted, reference)) < 0))
        return ret;
    if ((ret = ff_quality_shapes_check(ctx, options, distorted, reference)) < 0)
        return ret;
    if (!check->warned_of_aspect)
        check->warned_of_aspect = ff_quality_shapes_warn(ctx, distorted, reference);
    /* The filter that saw a stand-in's picture has looked at its fields. */
    return options->ignore_tags || ff_quality_is_stand_in(distorted)
               ? 0
               : ff_quality_fields_check(ctx, &check->fields, distorted, reference);
}
