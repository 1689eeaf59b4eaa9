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

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avstring.h"

#include "metrics/ssim.h"
#include "metrics/vif.h"
#include "quality.h"

#define UNSET      (-1)
#define NO_MINIMUM (-DBL_MAX)

/* With framesync's numbers, which commands may use in place of the names. */
enum {
    EOF_REPEAT,
    EOF_ENDALL,
    EOF_PASS
};
enum {
    POOL_MEAN,
    POOL_MIN,
    POOL_HARMONIC_MEAN
};

#define ALL_METRICS ((1 << QUALITY_NB_METRICS) - 1)
#define DEFAULT_METRICS                                                                            \
    (1 << QUALITY_METRIC_psnr_hvs | 1 << QUALITY_METRIC_vif | 1 << QUALITY_METRIC_ms_ssim)

// clang-format off
#define OFFSET(x) offsetof(QualityContext, options.x)
#define FLAGS     (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)
#define VALUE(name, help, value, group) \
    { name, help, 0, AV_OPT_TYPE_CONST, { .i64 = (value) }, .flags = FLAGS, .unit = group }
#define METRIC(name, help) VALUE(#name, help, 1 << QUALITY_METRIC_##name, "metrics"),
#define NAMED_MINIMUM(name, key) \
    { "min_" name, "fail if the mean of " name " is lower", OFFSET(minimums.key), \
      AV_OPT_TYPE_DOUBLE, { .dbl = NO_MINIMUM }, NO_MINIMUM, DBL_MAX, FLAGS },
#define MINIMUM(key, log_name, chroma) NAMED_MINIMUM(#key, key)
#define MINIMUMS(name, help) QUALITY_KEYS_##name(MINIMUM)

const AVOption ff_quality_options[] = {
    { "metrics", "metrics to compute", OFFSET(metrics), AV_OPT_TYPE_FLAGS, { .i64 = DEFAULT_METRICS }, 0, ALL_METRICS, FLAGS, .unit = "metrics" },
        QUALITY_METRICS(METRIC)
        VALUE("all", "every metric", ALL_METRICS, "metrics"),
    { "log_path", "file for per-frame and pooled scores, - for standard output", OFFSET(log_path), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS },
    { "log_fmt", "format of the log", OFFSET(log_format), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, QUALITY_NB_LOG_FORMATS - 1, FLAGS, .unit = "log_fmt" },
        VALUE("auto", "by extension, else JSON", UNSET, "log_fmt"),
        VALUE("json", NULL, QUALITY_LOG_JSON, "log_fmt"),
        VALUE("csv",  NULL, QUALITY_LOG_CSV,  "log_fmt"),
        VALUE("xml",  NULL, QUALITY_LOG_XML,  "log_fmt"),
    { "sync", "how frames are paired", OFFSET(sync), AV_OPT_TYPE_INT, { .i64 = QUALITY_SYNC_START }, 0, QUALITY_SYNC_INDEX, FLAGS, .unit = "sync" },
        VALUE("start", "nearest time since each input's start, refined by content where the rates differ", QUALITY_SYNC_START, "sync"),
        VALUE("pts",   "nearest absolute timestamp", QUALITY_SYNC_PTS,   "sync"),
        VALUE("index", "nth frame with nth frame",   QUALITY_SYNC_INDEX, "sync"),
    { "offset", "reference frames to skip first (negative: distorted frames)", OFFSET(offset), AV_OPT_TYPE_INT, { .i64 = 0 }, -INT_MAX, INT_MAX, FLAGS },
    { "strict", "fail if any frame is left unpaired", OFFSET(strict), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS },
    { "n_subsample", "score every nth pair", OFFSET(n_subsample), AV_OPT_TYPE_INT, { .i64 = 1 }, 1, INT_MAX, FLAGS },
    { "scaler", "brings the distorted input to the reference's size", OFFSET(scaler), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, QUALITY_SCALER_BILINEAR, FLAGS, .unit = "scaler" },
        VALUE("auto",     "bicubic, unless the sizes are so close that it may have been cropped", UNSET, "scaler"),
        VALUE("bicubic",  NULL,    QUALITY_SCALER_BICUBIC,  "scaler"),
        VALUE("lanczos",  "a = 5", QUALITY_SCALER_LANCZOS,  "scaler"),
        VALUE("bilinear", NULL,    QUALITY_SCALER_BILINEAR, "scaler"),
    { "ignore_tags", "compare code values although colours, rotation, aspect or interlacing conflict", OFFSET(ignore_tags), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS },
    { "vif_gain_limit", "most credit that VIF gives to enhancement, 1 for none", OFFSET(vif_gain_limit), AV_OPT_TYPE_DOUBLE, { .dbl = 100 }, 1, 100, FLAGS },
    { "ssim_scale", "factor by which SSIM reduces the pictures, 0 for automatic", OFFSET(ssim_scale), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, 10, FLAGS },

    QUALITY_METRICS(MINIMUMS)
    NAMED_MINIMUM("psnr", psnr_y)

    { "shortest", "end the output with the shorter input", OFFSET(shortest), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS },
    { "eof_action", "what to do when an input ends", OFFSET(eof_action), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, EOF_PASS, FLAGS, .unit = "eof_action" },
        VALUE("repeat", "refused: it would score a frozen frame", EOF_REPEAT, "eof_action"),
        VALUE("endall", "end the output",                         EOF_ENDALL, "eof_action"),
        VALUE("pass",   "pass the remaining frames unscored",     EOF_PASS,   "eof_action"),
    { "repeatlast", "for compatibility; frames are never repeated", OFFSET(repeatlast), AV_OPT_TYPE_BOOL, { .i64 = UNSET }, UNSET, 1, FLAGS },
    { "ts_sync_mode", "for compatibility; see sync", OFFSET(ts_sync_mode), AV_OPT_TYPE_INT, { .i64 = 1 }, 0, 1, FLAGS, .unit = "ts_sync_mode" },
        VALUE("default", NULL, 0, "ts_sync_mode"),
        VALUE("nearest", NULL, 1, "ts_sync_mode"),
    { "n_threads", "for compatibility; see threads", OFFSET(n_threads), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, INT_MAX, FLAGS },
    { "pool", "for compatibility; the log has every kind of pooling", OFFSET(pool), AV_OPT_TYPE_INT, { .i64 = POOL_MEAN }, 0, POOL_HARMONIC_MEAN, FLAGS, .unit = "pool" },
        VALUE("mean",          NULL, POOL_MEAN,          "pool"),
        VALUE("min",           NULL, POOL_MIN,           "pool"),
        VALUE("harmonic_mean", NULL, POOL_HARMONIC_MEAN, "pool"),
    { NULL }
};
// clang-format on

const char *ff_quality_option_name(const char *unit, int value)
{
    const AVOption *o = ff_quality_options;

    while (o->name &&
           !(o->type == AV_OPT_TYPE_CONST && o->default_val.i64 == value && !strcmp(o->unit, unit)))
        o++;
    av_assert0(o->name);
    return o->name;
}

int ff_quality_minimum(AVFilterContext *ctx, const char *key, double *minimum)
{
    char option[64];

    snprintf(option, sizeof(option), "min_%s", key);
    return av_opt_get_double(ctx->priv, option, 0, minimum) >= 0 && *minimum != NO_MINIMUM;
}

static int log_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');

    for (int format = 0; dot && format < QUALITY_NB_LOG_FORMATS; format++)
        if (!av_strcasecmp(dot + 1, ff_quality_option_name("log_fmt", format)))
            return format;
    return QUALITY_LOG_JSON;
}

static int check_thresholds(AVFilterContext *ctx, const QualityFeatureType *unselected)
{
    for (const QualityOutput *key = unselected->outputs; key->name; key++) {
        double minimum;

        if (ff_quality_minimum(ctx, key->name, &minimum)) {
            av_log(ctx, AV_LOG_ERROR,
                   "min_%s is set, but %s is not computed. Add it to metrics=.\n", key->name,
                   unselected->name);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

static int check_borrowed_options(AVFilterContext *ctx, QualityOptions *o)
{
    const int asks_to_repeat = o->repeatlast == 1 || o->eof_action == EOF_REPEAT;

    o->shortest |= o->eof_action == EOF_ENDALL;
    /* As in framesync, any option that stops the repetition wins. */
    if (asks_to_repeat && !o->shortest && o->repeatlast && o->eof_action != EOF_PASS) {
        av_log(ctx, AV_LOG_ERROR,
               "%s would score frames against the frozen last frame of the shorter input. "
               "Leave it out to score the overlap.\n",
               o->repeatlast == 1 ? "repeatlast=1" : "eof_action=repeat");
        return AVERROR(EINVAL);
    }
    return 0;
}

static av_cold int add_metric(AVFilterContext *ctx, const QualityFeatureType *type)
{
    QualityContext *s      = ctx->priv;
    QualityFeature feature = ff_quality_feature(type);

    if (type == &ff_quality_vif)
        feature.parameters[VIF_GAIN_LIMIT] = s->options.vif_gain_limit;
    if (type == &ff_quality_ssim)
        feature.parameters[SSIM_SCALE] = s->options.ssim_scale;
    return ff_quality_features_add(ctx, &s->features, &feature, QUALITY_ALL_OUTPUTS, 1);
}

av_cold int ff_quality_options_check(AVFilterContext *ctx)
{
    static const QualityFeatureType *const metrics[QUALITY_NB_METRICS] = {
#define X(name, help) &ff_quality_##name,
        QUALITY_METRICS(X)
#undef X
    };
    QualityContext *s = ctx->priv;
    QualityOptions *o = &s->options;
    int ret;

    if (!o->metrics || o->metrics & ~ALL_METRICS) {
        av_log(ctx, AV_LOG_ERROR, "metrics= must name at least one metric, and nothing else.\n");
        return AVERROR(EINVAL);
    }
    if (isnan(o->vif_gain_limit)) {
        av_log(ctx, AV_LOG_ERROR, "vif_gain_limit is not a number.\n");
        return AVERROR(EINVAL);
    }
    for (int i = 0; i < QUALITY_NB_METRICS; i++)
        if ((ret = o->metrics & 1 << i ? add_metric(ctx, metrics[i])
                                       : check_thresholds(ctx, metrics[i])) < 0)
            return ret;

    o->explicit_scaler = o->scaler != UNSET;
    if (!o->explicit_scaler)
        o->scaler = QUALITY_SCALER_BICUBIC;
    if (o->log_path && o->log_format == UNSET)
        o->log_format = log_format_of_path(o->log_path);
    return check_borrowed_options(ctx, o);
}

void ff_quality_options_explain(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;

    if (s->options.pool != POOL_MEAN)
        av_log(ctx, AV_LOG_WARNING,
               "pool=%s changes nothing: the summary and the thresholds use means. "
               "A JSON or XML log has min and harmonic_mean too.\n",
               ff_quality_option_name("pool", s->options.pool));
}
