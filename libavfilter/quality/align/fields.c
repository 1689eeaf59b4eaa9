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

#include "libavutil/common.h"
#include "libavutil/hwcontext.h"

#include "libavfilter/filters.h"

#include "fields.h"

/** The least step, in 8-bit levels, from a combed sample to the rows above and below. */
#define COMB_STEP 8
/** A lost field has more than this many times as much combing replaced as the kept one, */
#define FIELD_RATIO 4
/** and more than one part in this many of its own. Scaling and compression replace less. */
#define LEAST_SHARE 10
/** About this many columns are read, whatever the width. */
#define COLUMNS 256

/*
 * A pair that has lost a field adds to the evidence, and any other takes 1 from it. So the one
 * film frame in four that telecine leaves only in combed frames adds up, while a long encode that
 * kept the fields is not refused for a few stale ones.
 */
#define EVIDENCE_PER_PAIR 10
#define ENOUGH_EVIDENCE   21
#define LEAST_EVIDENCE    (-100)

/** Pairs skipped between looks, at most. One in 61 meets every phase of a cadence. */
#define MAX_SKIP 60
/** None is skipped for this many pairs after one that has lost a field. */
#define FOLLOW_UP 10

typedef struct Luma {
    AVFrame *download;
    const uint8_t *data;
    ptrdiff_t linesize;
    int width, height;
    int sample_size, shift; ///< of a stored value down to 8 bits
} Luma;

static int open_luma(void *log_ctx, Luma *luma, const AVFrame *frame)
{
    QualityPicture picture;
    QualityLayout layout;
    int ret;

    if (frame->hw_frames_ctx) {
        if (!(luma->download = av_frame_alloc()))
            return AVERROR(ENOMEM);
        luma->download->format = ff_quality_software_format(frame);
        if ((ret = av_hwframe_transfer_data(luma->download, frame, 0)) < 0 ||
            (ret = av_frame_copy_props(luma->download, frame)) < 0)
            return ret;
        frame = luma->download;
    }
    if ((ret = ff_quality_describe(log_ctx, frame, &layout, &picture)) < 0)
        return ret;

    luma->data        = ff_quality_plane_data(&layout, &picture, 0);
    luma->linesize    = frame->linesize[layout.planes[0].index];
    luma->width       = layout.planes[0].width;
    luma->height      = layout.planes[0].height;
    luma->sample_size = ff_quality_sample_size(layout.depth);
    luma->shift       = layout.planes[0].shift + layout.depth - 8;
    return 0;
}

static int sample(const Luma *luma, int x, int y)
{
    const uint8_t *row = luma->data + y * luma->linesize;

    return luma->sample_size == 1 ? row[x]
                                  : av_clip_uint8(((const uint16_t *)row)[x] >> luma->shift);
}

/** The centre of sample i of a side, in sixteenths of the samples of a scaled side. */
static int scaled_position(int i, int size, int scaled_size)
{
    return av_clip((int)((INT64_C(16) * i + 8) * scaled_size / size) - 8, 0,
                   16 * (scaled_size - 1));
}

/** Interpolates a picture at the place of a sample of another, which may differ in size. */
static int sample_like(const Luma *luma, const Luma *grid, int grid_x, int grid_y)
{
    const int x = scaled_position(grid_x, grid->width, luma->width);
    const int y = scaled_position(grid_y, grid->height, luma->height);
    int sum     = 128;

    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            sum += sample(luma, (x + 15 * i) / 16, (y + 15 * j) / 16) * (i ? x % 16 : 16 - x % 16) *
                   (j ? y % 16 : 16 - y % 16);
    return sum / 256;
}

/** Whether five rows zigzag, which a still edge or line does not make them do. */
static int is_combed(const Luma *luma, int x, int y)
{
    const int above = sample(luma, x, y - 1), centre = sample(luma, x, y);
    const int below = sample(luma, x, y + 1), sign = centre > above ? 1 : -1;

    return sign * (centre - above) >= COMB_STEP && sign * (centre - below) >= COMB_STEP &&
           sign * (sample(luma, x, y - 2) - above) >= COMB_STEP &&
           sign * (sample(luma, x, y + 2) - below) >= COMB_STEP;
}

/** Whether, where one picture is combed, the other matches only one of its fields. */
static int has_lost_a_field(void *log_ctx, const Luma *combed, const Luma *other)
{
    const int stride = FFMAX(combed->width / COLUMNS, 1);
    /* A mean squared error of 1/8 would not show in a score. */
    const int negligible = FFMAX(combed->width / stride * combed->height / 8, 4096);
    /* By field, the squared steps from the combed samples to the rows above and below. */
    int64_t all[2] = { 0 }, replaced[2] = { 0 };
    int lost;

    for (int y = 2; y < combed->height - 2; y++) {
        for (int x = 0; x < combed->width; x += stride) {
            int neighbours, step;

            if (!is_combed(combed, x, y))
                continue;
            neighbours  = (sample(combed, x, y - 1) + sample(combed, x, y + 1)) / 2;
            step        = FFABS(sample(combed, x, y) - neighbours);
            all[y & 1] += (int64_t)step * step;
            /* A deinterlacer takes a sample to its neighbours' value; blur takes it halfway. */
            if (4 * FFABS(sample_like(other, combed, x, y) - neighbours) < step)
                replaced[y & 1] += (int64_t)step * step;
        }
    }
    av_log(log_ctx, AV_LOG_DEBUG,
           "Combing replaced: %" PRId64 " in the top field, %" PRId64 " in the bottom one, of "
           "%" PRId64 " in all.\n",
           replaced[0], replaced[1], all[0] + all[1]);
    lost = replaced[1] > replaced[0];
    return replaced[lost] > FIELD_RATIO * replaced[!lost] + negligible &&
           replaced[lost] > all[lost] / LEAST_SHARE;
}

/** Whether the other input's frame rate is a given multiple of this one's. */
static int other_rate_is(const AVFilterContext *ctx, enum QualityInput input, double multiple)
{
    const AVRational own   = ff_filter_link(ctx->inputs[input])->frame_rate;
    const AVRational other = ff_filter_link(ctx->inputs[!input])->frame_rate;

    return own.num && other.den && fabs(av_q2d(other) / av_q2d(own) / multiple - 1) < 0.01;
}

/**
 * The frame rates of a deinterlacer or of inverse telecine count as a flag of the reference, whose
 * own may be lost. The distorted input needs both, since a starved encode combs by itself.
 */
static int may_be_combed(const AVFilterContext *ctx, enum QualityInput input, const AVFrame *frame)
{
    const int flagged = !!(frame->flags & AV_FRAME_FLAG_INTERLACED);
    const int by_rate = other_rate_is(ctx, input, 2) || other_rate_is(ctx, input, 0.8);

    return input == QUALITY_REFERENCE ? flagged || by_rate : flagged && by_rate;
}

static int refuse(AVFilterContext *ctx, QualityFieldCheck *check, enum QualityInput input,
                  const AVFrame *frame)
{
    static const char *const names[] = { "distorted input", "reference" };
    const int telecined              = other_rate_is(ctx, input, 0.8);

    check->combed = input;
    check->remedy = telecined                      ? "fieldmatch,decimate"
                    : other_rate_is(ctx, input, 2) ? "yadif=1"
                                                   : "yadif";
    av_log(ctx, AV_LOG_ERROR,
           "The %s is %s and the %s is not: it matches only one field of each combed frame. "
           "Add %s to the %s%s, or the very filter that the encode was made with. "
           "ignore_tags=1 compares the frames as they are.\n",
           names[input], telecined ? "telecined" : "interlaced", names[!input], check->remedy,
           names[input], ff_quality_where_to_filter(frame));
    return AVERROR(EINVAL);
}

int ff_quality_fields_check(AVFilterContext *ctx, QualityFieldCheck *check,
                            const AVFrame *distorted, const AVFrame *reference)
{
    const AVFrame *frames[QUALITY_NB_INPUTS] = { distorted, reference };
    const enum QualityInput input =
        may_be_combed(ctx, QUALITY_DISTORTED, distorted) ? QUALITY_DISTORTED : QUALITY_REFERENCE;
    Luma combed = { 0 }, other = { 0 };
    int ret;

    if (!may_be_combed(ctx, input, frames[input]) || check->pairs++ < check->next_look)
        return 0;

    if ((ret = open_luma(ctx, &combed, frames[input])) >= 0 &&
        (ret = open_luma(ctx, &other, frames[!input])) >= 0) {
        if (has_lost_a_field(ctx, &combed, &other)) {
            check->evidence      += EVIDENCE_PER_PAIR;
            check->follow_up_end  = check->pairs + FOLLOW_UP;
        } else {
            check->evidence = FFMAX(check->evidence - 1, LEAST_EVIDENCE);
        }
        if (check->pairs >= check->follow_up_end)
            check->next_look = check->pairs + FFMIN(check->pairs / 32 * 2, MAX_SKIP);
        if (check->evidence >= ENOUGH_EVIDENCE)
            ret = refuse(ctx, check, input, frames[input]);
    }
    av_frame_free(&combed.download);
    av_frame_free(&other.download);
    return ret;
}
