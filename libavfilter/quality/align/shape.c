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

#include "libavutil/bprint.h"
#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/quality/metrics/resample.h"
#include "libavfilter/quality/picture.h"

#include "shape.h"

/** A difference this small is as likely to come from cropping or padding as from scaling. */
#define AMBIGUOUS 0.055
/** Renditions round their sides, as in 854x480, 848x480 and 426x240. */
#define ROUNDING 0.01

typedef struct Shape {
    const char *name;
    int width, height;
    AVRational sar; ///< 1:1 if it is unknown
    int has_sar;
    const AVPixFmtDescriptor *format;
} Shape;

enum Verdict {
    SCALABLE,
    NEAR_SIZE,
    ROTATED,
    OTHER_ASPECT,
    LARGER,
};

static Shape shape_of(const AVFrame *frame, const char *name)
{
    const int has_sar = frame->sample_aspect_ratio.num > 0 && frame->sample_aspect_ratio.den > 0;

    return (Shape){
        .name    = name,
        .width   = ff_quality_visible_width(frame),
        .height  = ff_quality_visible_height(frame),
        .sar     = has_sar ? frame->sample_aspect_ratio : (AVRational){ 1, 1 },
        .has_sar = has_sar,
        .format  = av_pix_fmt_desc_get(ff_quality_software_format(frame)),
    };
}

static AVRational display_aspect(Shape shape)
{
    return av_mul_q((AVRational){ shape.width, shape.height }, shape.sar);
}

/** As a fraction of the smaller. */
static double difference(double a, double b)
{
    return FFMAX(a, b) / FFMIN(a, b) - 1;
}

static double aspect_difference(Shape a, Shape b)
{
    return difference(av_q2d(display_aspect(a)), av_q2d(display_aspect(b)));
}

/** Whether a picture looks padded to whole macroblocks, as 1920x1088 does beside 1280x720. */
static int looks_padded(Shape shape, Shape other)
{
    Shape cropped = shape;

    cropped.height -= 8;
    return shape.height % 16 == 0 &&
           3 * aspect_difference(cropped, other) < aspect_difference(shape, other);
}

static int same_aspect(Shape a, Shape b)
{
    const int shortest_side = FFMIN(FFMIN(a.width, a.height), FFMIN(b.width, b.height));
    const double one_pixel  = 1.0 / shortest_side;

    return aspect_difference(a, b) <= one_pixel ||
           (aspect_difference(a, b) <= FFMAX(ROUNDING, 2 * one_pixel) && !looks_padded(a, b) &&
            !looks_padded(b, a));
}

/** Raw video cannot say that it is anamorphic, so it may have the other input's pixels. */
static int may_have_same_aspect(Shape a, Shape b)
{
    if (same_aspect(a, b))
        return 1;
    b.sar = a.sar;
    return !(a.has_sar && b.has_sar) && same_aspect(a, b);
}

static Shape rotate(Shape shape)
{
    FFSWAP(int, shape.width, shape.height);
    shape.sar = av_inv_q(shape.sar);
    return shape;
}

static int reduces_too_much(int from, int log2_from, int to, int log2_to)
{
    return from > QUALITY_MAX_REDUCTION * to ||
           AV_CEIL_RSHIFT(from, log2_from) > QUALITY_MAX_REDUCTION * AV_CEIL_RSHIFT(to, log2_to);
}

/** An anamorphic reference is smaller than its encode in one direction, but not in both. */
static int is_larger(Shape d, Shape r)
{
    return (d.width > r.width * (1 + AMBIGUOUS) && d.height > r.height * (1 + AMBIGUOUS)) ||
           reduces_too_much(d.width, d.format->log2_chroma_w, r.width, r.format->log2_chroma_w) ||
           reduces_too_much(d.height, d.format->log2_chroma_h, r.height, r.format->log2_chroma_h);
}

static enum Verdict judge(const QualityOptions *options, Shape d, Shape r)
{
    /* ff_quality_describe() refuses an empty picture. */
    if ((d.width == r.width && d.height == r.height) || !d.width || !d.height || !r.width ||
        !r.height)
        return SCALABLE;

    if (difference(d.width, r.width) <= AMBIGUOUS && difference(d.height, r.height) <= AMBIGUOUS) {
        if (!options->explicit_scaler)
            return NEAR_SIZE;
    } else if (!may_have_same_aspect(d, r) &&
               !(options->explicit_scaler && aspect_difference(d, r) <= AMBIGUOUS) &&
               !(options->ignore_tags && d.width <= r.width && d.height <= r.height)) {
        return aspect_difference(d, r) > AMBIGUOUS && same_aspect(rotate(d), r) ? ROTATED
                                                                                : OTHER_ASPECT;
    }
    return is_larger(d, r) ? LARGER : SCALABLE;
}

/** The largest part of a picture that has another's display aspect ratio. */
static Shape crop_to_aspect(Shape shape, Shape other)
{
    const double widening = av_q2d(av_div_q(display_aspect(other), display_aspect(shape)));

    if (widening < 1)
        shape.width = (int)FFMAX(2 * lrint(shape.width * widening / 2), 2);
    else
        shape.height = (int)FFMAX(2 * lrint(shape.height / widening / 2), 2);
    return shape;
}

/** Cropping the reference is of no use if it leaves less than the distorted picture. */
static int may_be_part(Shape d, Shape r_part)
{
    return d.width <= r_part.width + 2 || d.height <= r_part.height + 2;
}

/** Padding goes below and to the right of a picture, while cropping usually keeps its centre. */
static void advise_small_crop(AVBPrint *text, Shape whole, Shape part)
{
    const int padded = part.width == whole.width;

    av_bprintf(text, "If %s, add crop=%d:%d%s to the %s",
               padded ? "the extra rows are padding" : "the picture was cropped evenly", part.width,
               part.height, padded ? ":0:0" : "", part.name);
    av_bprintf(text, " (%s, crop=%d:%d%s). ",
               padded ? "if it was cropped evenly" : "if it was padded", part.width, part.height,
               padded ? "" : ":0:0");
}

static void explain_near_size(AVBPrint *text, Shape d, Shape r)
{
    const Shape inputs[] = { d, r };

    av_bprintf(text, "Sizes this close can come from cropping, padding or scaling. ");
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        Shape common = inputs[i];

        common.width  = FFMIN(d.width, r.width);
        common.height = FFMIN(d.height, r.height);
        if (common.width < inputs[i].width || common.height < inputs[i].height)
            advise_small_crop(text, inputs[i], common);
    }
    av_bprintf(text, "If it was scaled, set scaler=bicubic.");
}

static void explain_other_aspect(AVBPrint *text, Shape d, Shape r)
{
    const Shape d_part = crop_to_aspect(d, r), r_part = crop_to_aspect(r, d);
    const AVRational a = display_aspect(d), b = display_aspect(r);
    const int may_be_cropped = may_be_part(d, r_part);

    av_bprintf(text, "Their display aspect ratios differ: %d:%d and %d:%d. ", a.num, a.den, b.num,
               b.den);
    if (aspect_difference(d, r) <= AMBIGUOUS) {
        if (may_be_cropped)
            advise_small_crop(text, r, r_part);
        else
            advise_small_crop(text, d, d_part);
        av_bprintf(text, "If it was only scaled, set scaler=bicubic.");
        return;
    }
    if (may_be_cropped)
        av_bprintf(text,
                   "If the encode lacks the reference's bars or edges, add the same crop to the "
                   "reference, such as crop=%d:%d. ",
                   r_part.width, r_part.height);
    av_bprintf(text,
               "If bars were added to the encode, add crop=%d:%d to the distorted input. "
               "If it shows the whole picture, stretched, add setdar=%d/%d to it.",
               d_part.width, d_part.height, b.num, b.den);
}

static void explain_rotation(AVBPrint *text, Shape d, Shape r)
{
    const Shape part = crop_to_aspect(r, d);

    av_bprintf(text,
               "One seems to be rotated by 90 degrees. If the encoder dropped the rotation tag, "
               "put -display_rotation 0 before each -i. If it turned the pictures, add "
               "transpose=clock or transpose=cclock to the reference.");
    if (may_be_part(d, part))
        av_bprintf(text, " If it cut out their middle, add crop=%d:%d to the reference.",
                   part.width, part.height);
}

static void explain_larger(AVBPrint *text, av_unused Shape d, Shape r)
{
    av_bprintf(text,
               "Check the order of the inputs: the distorted one comes first, the reference "
               "second. If the encode really is larger, add scale=%d:%d to it, in software.",
               r.width, r.height);
}

int ff_quality_shapes_check(void *log_ctx, const QualityOptions *options, const AVFrame *distorted,
                            const AVFrame *reference)
{
    static void (*const explain[])(AVBPrint *, Shape, Shape) = {
        [NEAR_SIZE]    = explain_near_size,
        [ROTATED]      = explain_rotation,
        [OTHER_ASPECT] = explain_other_aspect,
        [LARGER]       = explain_larger,
    };
    const Shape d = shape_of(distorted, "distorted input"), r = shape_of(reference, "reference");
    const enum Verdict verdict = judge(options, d, r);
    AVBPrint text;

    if (verdict == SCALABLE)
        return 0;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_AUTOMATIC);
    explain[verdict](&text, d, r);
    av_log(log_ctx, AV_LOG_ERROR, "The distorted input is %dx%d and the reference %dx%d. %s\n",
           d.width, d.height, r.width, r.height, text.str);
    return AVERROR(EINVAL);
}

int ff_quality_shapes_warn(void *log_ctx, const AVFrame *distorted, const AVFrame *reference)
{
    const Shape d = shape_of(distorted, NULL), r = shape_of(reference, NULL);
    const AVRational a = display_aspect(d), b = display_aspect(r);

    if (d.width != r.width || d.height != r.height || !d.has_sar || !r.has_sar ||
        difference(av_q2d(d.sar), av_q2d(r.sar)) <= ROUNDING)
        return 0;
    av_log(log_ctx, AV_LOG_WARNING,
           "The pictures have one size and are compared as they are, but their display aspect "
           "ratios differ: %d:%d for the distorted input, %d:%d for the reference.\n",
           a.num, a.den, b.num, b.den);
    return 1;
}
