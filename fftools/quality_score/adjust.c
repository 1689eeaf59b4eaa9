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

#include <inttypes.h>
#include <string.h>

#include "libavutil/avstring.h"

#include "libavfilter/quality/align/shape.h"
#include "libavfilter/quality/align/tags.h"

#include "adjust.h"
#include "cuts.h"
#include "geometry_samples.h"
#include "pass.h"

static int convert_colours(const ScoreFile *source, ScoreEncode *encode)
{
    const QualityText filters = ff_quality_tags_conversion(encode->file.first, source->first);

    if (*filters.text)
        score_list_add(&encode->adjustments, "Converted it to the source's range and matrix.");
    return score_add_filters(encode, QUALITY_DISTORTED, filters.text, 0);
}

static int follow_offset(ScoreEncode *encode, int64_t offset)
{
    score_list_add(&encode->adjustments,
                   "Skipped the first %" PRId64
                   " frames of the %s, which the %s lacks (--offset %" PRId64 ").",
                   FFABS(offset), offset > 0 ? "source" : "encode",
                   offset > 0 ? "encode" : "source", offset);
    encode->offset_was_found = 1;
    return av_dict_set_int(&encode->options, "offset", offset, 0);
}

static int pair_in_order(ScoreEncode *encode)
{
    score_list_add(&encode->adjustments,
                   "Paired the frames in order, as the frame rate of one file is wrong.");
    return av_dict_set(&encode->options, "sync", "index", 0);
}

/** Makes a cheap copy of an encode, with more filters in front of one input's. */
static int make_trial(ScoreEncode *trial, const ScoreEncode *encode, enum QualityInput input,
                      const char *filters)
{
    static const char *const kept[] = { "offset", "max_offset", "sync", "scaler" };
    int ret = av_dict_parse_string(&trial->options, "metrics=psnr:shortest=1", "=", ":", 0);

    trial->file       = encode->file;
    trial->file.spare = NULL;
    for (int i = 0; i < FF_ARRAY_ELEMS(kept) && ret >= 0; i++)
        ret = av_dict_set(&trial->options, kept[i], score_option(encode, kept[i]), 0);
    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++)
        if (encode->filters[i])
            ret = score_add_filters(trial, i, encode->filters[i], 0);
    return ret < 0 ? ret : score_add_filters(trial, input, filters, 1);
}

/** Scores two trials in one pass, up to a time on the encode's clock. Each gets its result. */
static void run_trials(ScoreFile *source, ScoreEncode trials[2], int64_t end, ScoreRoute route)
{
    const ScoreSpan span = { SCORE_BEGINNING, end };
    ScoreRun runs[2]     = { { &trials[0], span }, { &trials[1], span } };
    ScorePass pass       = { source, SCORE_WHOLE_FILE, route, 1, runs, 2 };

    score_pass_run(&pass);
    for (int i = 0; i < 2; i++)
        trials[i].result = runs[i].result;
}

/**
 * Any deinterlacer but the encode's own would add its differences to the encode's. So the two usual
 * ones are tried, on the frames in which the filter has seen the combing.
 *
 * @param mode as in "=1"
 */
static QualityText find_deinterlacer(ScoreFile *source, const ScoreEncode *encode, const char *mode,
                                     ScoreRoute route)
{
    const QualityText names[] = { ff_quality_text("yadif%s", mode),
                                  ff_quality_text("bwdif%s", *mode ? mode : "=0") };
    const int64_t end         = score_frame_time(encode->file.first) + AV_TIME_BASE +
                                encode->result.frames_read * score_period(&encode->file);
    ScoreEncode trials[2]     = { 0 };
    int64_t psnr[2]           = { 0 };

    if (make_trial(&trials[0], encode, QUALITY_REFERENCE, names[0].text) >= 0 &&
        make_trial(&trials[1], encode, QUALITY_REFERENCE, names[1].text) >= 0)
        run_trials(source, trials, end, route);
    for (int i = 0; i < 2; i++) {
        if (trials[i].result.nb_columns)
            psnr[i] = trials[i].result.columns[0].statistics.of[QUALITY_MEAN];
        score_encode_uninit(&trials[i]);
    }
    return names[psnr[1] > psnr[0]];
}

static int deinterlace(ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    const ScoreAdvice *advice = &encode->result.advice;
    const int of_source       = advice->combed == QUALITY_REFERENCE;
    QualityText filters       = ff_quality_text("%s", advice->deinterlacer);
    const char *mode;
    const int interlaced = av_strstart(advice->deinterlacer, "yadif", &mode);

    if (interlaced && of_source)
        filters = find_deinterlacer(source, encode, mode, route);
    score_list_add(&encode->adjustments,
                   "%s the %s with %s. If the encode was made otherwise, give --%sfilter.",
                   interlaced ? "Deinterlaced" : "Removed telecine from",
                   of_source ? "source" : "encode", filters.text, of_source ? "source-" : "");
    encode->filters_settled = 1;
    return score_add_filters(encode, advice->combed, filters.text, 1);
}

static const char *explicit_scaler(const ScoreEncode *encode)
{
    const char *scaler = score_option(encode, "scaler");

    return scaler && strcmp(scaler, "auto") ? scaler : NULL;
}

static int shapes_are_refused(const ScoreFile *source, const ScoreEncode *encode)
{
    const char *ignore_tags      = score_option(encode, "ignore_tags");
    const QualityOptions options = {
        .explicit_scaler = !!explicit_scaler(encode),
        .ignore_tags     = ignore_tags && !av_match_name(ignore_tags, "0,false,no,off"),
    };
    ScoreMessages *outer = score_messages_mute();
    const int ret = ff_quality_shapes_check(NULL, &options, encode->file.first, source->first);

    score_messages_route(outer);
    return ret < 0;
}

/** Whether the rotation tags differ by a turn that the shapes would not show, if it was lost. */
static int may_have_lost_rotation(const ScoreFile *source, const ScoreFile *encode)
{
    const char *a = source->upright.text, *b = encode->upright.text;

    return source->rotation < 0 && encode->rotation < 0 && strcmp(a, b) &&
           (!strstr(a, "transpose") == !strstr(b, "transpose") ||
            source->first->width == source->first->height);
}

/** Cuts the middle of a picture to the shape of another. */
static QualityText crop_like(const AVFrame *other)
{
    const AVRational sar = other->sample_aspect_ratio;
    const double aspect  = (sar.num ? av_q2d(sar) : 1) * other->width / other->height;

    return ff_quality_text("crop='min(iw,ih*%f/sar)':'min(ih,iw*sar/%f)'", aspect, aspect);
}

/**
 * The geometry cannot be found without the time offset, nor the reverse. But the filter finds an
 * offset from thumbnails, for which a rough crop will do, of one file or of the other.
 */
static int64_t find_rough_offset(ScoreFile *source, const ScoreEncode *encode, ScoreRoute route)
{
    const int64_t end     = score_frame_time(encode->file.first) + 75 * INT64_C(1) * AV_TIME_BASE;
    const AVFrame *part[] = { [QUALITY_DISTORTED] = source->first, encode->file.first };
    ScoreEncode trials[2] = { 0 };
    int64_t offset        = 0;
    int ret               = 0;

    for (int i = 0; i < 2 && ret >= 0; i++)
        if ((ret = make_trial(&trials[i], encode, i, crop_like(part[i]).text)) >= 0)
            ret = av_dict_parse_string(&trials[i].options, "scaler=bilinear:ignore_tags=1", "=",
                                       ":", 0);
    if (ret >= 0)
        run_trials(source, trials, end, route);
    for (int i = 0; i < 2; i++) {
        if (trials[i].result.advice.has_offset)
            offset = trials[i].result.advice.offset;
        score_encode_uninit(&trials[i]);
    }
    return offset;
}

/** Where the pictures settle nothing, the filter's own error follows. */
static int match_geometry(ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    const char *scaler = explicit_scaler(encode) ? explicit_scaler(encode) : "bicubic";
    const int refused  = shapes_are_refused(source, encode);
    int64_t lead       = score_lead(source, encode), offset;
    Geometry g;
    int ret;

    if (!refused && !may_have_lost_rotation(source, &encode->file))
        return 0;
    ret = geometry_sample(&g, source, &encode->file, lead, scaler);
    if (!ret && refused && source->first->flags & AV_FRAME_FLAG_INTERLACED) {
        ScoreFile progressive = *source;

        progressive.upright =
            ff_quality_text("yadif%s%s", *source->upright.text ? "," : "", source->upright.text);
        ret = geometry_sample(&g, &progressive, &encode->file, lead, scaler);
    }
    if (!ret && refused && !score_option(encode, "offset") &&
        (offset = find_rough_offset(source, encode, route))) {
        lead -= offset * score_period(offset > 0 ? source : &encode->file);
        ret   = geometry_sample(&g, source, &encode->file, lead, scaler);
    }
    if (ret <= 0 || (!refused && !*g.encode_filter && !*g.source_filter))
        return FFMIN(ret, 0);

    score_list_add(&encode->adjustments, "%s", g.description);
    encode->crop_was_found[QUALITY_DISTORTED] = !!strstr(g.encode_filter, "crop=");
    encode->crop_was_found[QUALITY_REFERENCE] = !!strstr(g.source_filter, "crop=");
    if ((ret = score_add_filters(encode, QUALITY_DISTORTED, g.encode_filter, 0)) < 0 ||
        (ret = score_add_filters(encode, QUALITY_REFERENCE, g.source_filter, 0)) < 0)
        return ret;
    return g.rescaled && !explicit_scaler(encode)
               ? av_dict_set(&encode->options, "scaler", scaler, 0)
               : 0;
}

int score_adjust_before(ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    int ret = 0;

    if (!encode->filters_settled && source->can_reread && encode->file.can_reread)
        ret = match_geometry(source, encode, route);
    return ret >= 0 && encode->convert ? convert_colours(source, encode) : ret;
}

int score_adjust_after(ScoreFile *source, ScoreEncode *encode, ScoreRoute route)
{
    const ScoreAdvice *advice = &encode->result.advice;
    int ret;

    if (!source->can_reread || !encode->file.can_reread)
        return 0;
    if (advice->has_offset && advice->offset && !score_option(encode, "offset"))
        ret = follow_offset(encode, advice->offset);
    else if (advice->index_sync && !score_option(encode, "sync"))
        ret = pair_in_order(encode);
    else if (advice->deinterlacer && !encode->filters_settled)
        ret = deinterlace(source, encode, route);
    else
        return 0;
    return ret < 0 ? ret : 1;
}
