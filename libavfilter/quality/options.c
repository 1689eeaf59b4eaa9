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
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/avstring.h"

#include "metrics/vif.h"
#include "quality.h"
#include "selection.h"

#define UNSET (-1)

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
#define TEXT(name, help, member) \
    { name, help, OFFSET(text.member), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS }
/* quality-ladder learns the keys from this help. */
#define NOTE_QUALITY_HIGHER_IS_BETTER ""
#define NOTE_QUALITY_DECIBELS         " (dB)"
#define NOTE_QUALITY_LOWER_IS_BETTER  " (but lower is better; see gate)"
#define MINIMUM(key, log_name, chroma, scale) \
    TEXT("min_" #key, "fail if the mean of " #key " is lower" NOTE_##scale, minimums.key),
#define MINIMUMS(name, help) QUALITY_KEYS_##name(MINIMUM)

/* What the two tables share. */
#define LOG_PATH_OPTION \
    { "log_path", "file for per-frame and pooled scores, - for standard output", OFFSET(log_path), AV_OPT_TYPE_STRING, { .str = NULL }, 0, 0, FLAGS }
#define SUBSAMPLE_OPTION TEXT("n_subsample", "score every nth pair (default 1)", n_subsample)
#define MODEL_OPTIONS \
    TEXT("model", "VMAF models, as version=NAME or path=FILE, joined by | (default version=" QUALITY_DEFAULT_MODEL ")", model), \
    TEXT("feature", "further features by libvmaf's names, such as name=adm, joined by |", feature),

#define LOG_FORMATS \
    VALUE("json", NULL, QUALITY_LOG_JSON, "log_fmt"), \
    VALUE("csv",  NULL, QUALITY_LOG_CSV,  "log_fmt"), \
    VALUE("xml",  NULL, QUALITY_LOG_XML,  "log_fmt"), \
    VALUE("sub",  NULL, QUALITY_LOG_SUB,  "log_fmt"),

#define PAIRING_OPTIONS \
    { "sync", "how frames are paired", OFFSET(sync), AV_OPT_TYPE_INT, { .i64 = QUALITY_SYNC_START }, 0, QUALITY_SYNC_INDEX, FLAGS, .unit = "sync" }, \
        VALUE("start", "nearest time since each input's start, checked against the pictures", QUALITY_SYNC_START, "sync"), \
        VALUE("pts",   "nearest absolute timestamp", QUALITY_SYNC_PTS,   "sync"), \
        VALUE("index", "nth frame with nth frame",   QUALITY_SYNC_INDEX, "sync"), \
    TEXT("offset", "reference frames to skip first (negative: distorted frames)", offset), \
    { "strict", "fail if frames are missing or shifted", OFFSET(strict), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS },

#define MAX_OFFSET_OPTION \
    { "max_offset", "how far to either side a missing offset is looked for", OFFSET(max_offset), AV_OPT_TYPE_DURATION, { .i64 = INT64_C(10) * AV_TIME_BASE }, 0, 600.0 * AV_TIME_BASE, FLAGS }

#define PICTURE_OPTIONS \
    { "scaler", "brings the distorted input to the reference's size", OFFSET(scaler), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, QUALITY_SCALER_BILINEAR, FLAGS, .unit = "scaler" }, \
        VALUE("auto",     "bicubic, unless the sizes are so close that it may have been cropped", UNSET, "scaler"), \
        VALUE("bicubic",  NULL,    QUALITY_SCALER_BICUBIC,  "scaler"), \
        VALUE("lanczos",  "a = 5", QUALITY_SCALER_LANCZOS,  "scaler"), \
        VALUE("bilinear", NULL,    QUALITY_SCALER_BILINEAR, "scaler"), \
    { "ignore_tags", "compare code values although colours, rotation, aspect or interlacing conflict", OFFSET(ignore_tags), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS },

#define GATE_OPTIONS \
    TEXT("gate", "conditions that the run must meet, such as vif.mean>=0.9|vif.p1>=0.8", gate), \
    QUALITY_SELECTABLE(MINIMUMS) \
    TEXT("min_psnr", "the same as min_psnr_y", minimums.psnr_y),

#define FRAMESYNC_OPTIONS \
    { "shortest", "end the output with the shorter input", OFFSET(shortest), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, FLAGS }, \
    { "eof_action", "what to do when an input ends", OFFSET(eof_action), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, EOF_PASS, FLAGS, .unit = "eof_action" }, \
        VALUE("repeat", "refused: it would score a frozen frame", EOF_REPEAT, "eof_action"), \
        VALUE("endall", "end the output",                         EOF_ENDALL, "eof_action"), \
        VALUE("pass",   "pass the remaining frames unscored",     EOF_PASS,   "eof_action"), \
    { "repeatlast", "for compatibility; frames are never repeated", OFFSET(repeatlast), AV_OPT_TYPE_BOOL, { .i64 = UNSET }, UNSET, 1, FLAGS }, \
    { "ts_sync_mode", "for compatibility; see sync", OFFSET(ts_sync_mode), AV_OPT_TYPE_INT, { .i64 = 1 }, 0, 1, FLAGS, .unit = "ts_sync_mode" }, \
        VALUE("default", NULL, 0, "ts_sync_mode"), \
        VALUE("nearest", NULL, 1, "ts_sync_mode"),

const AVOption ff_quality_options[] = {
    { "metrics", "metrics to compute, or all", OFFSET(metrics), AV_OPT_TYPE_FLAGS, { .i64 = DEFAULT_METRICS }, 0, ALL_METRICS, FLAGS, .unit = "metrics" },
        QUALITY_SELECTABLE(METRIC)
    LOG_PATH_OPTION,
    { "log_fmt", "format of the log", OFFSET(log_format), AV_OPT_TYPE_INT, { .i64 = UNSET }, UNSET, QUALITY_NB_LOG_FORMATS - 1, FLAGS, .unit = "log_fmt" },
        VALUE("auto", "by extension, else JSON", UNSET, "log_fmt"),
        LOG_FORMATS
    PAIRING_OPTIONS
    SUBSAMPLE_OPTION,
    PICTURE_OPTIONS
    TEXT("vif_gain_limit", "most credit that VIF gives to enhancement, from 1 (none) to 100 (default)", vif_gain_limit),
    TEXT("ssim_scale", "factor by which SSIM reduces the pictures, up to 10; 0 (default) for automatic", ssim_scale),
    MODEL_OPTIONS
    GATE_OPTIONS
    FRAMESYNC_OPTIONS
    { "n_threads", "for compatibility; see threads", OFFSET(n_threads), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, INT_MAX, FLAGS },
    { "pool", "for compatibility; the log has every kind of pooling", OFFSET(pool), AV_OPT_TYPE_INT, { .i64 = POOL_MEAN }, 0, POOL_HARMONIC_MEAN, FLAGS, .unit = "pool" },
        VALUE("mean",          NULL, POOL_MEAN,          "pool"),
        VALUE("min",           NULL, POOL_MIN,           "pool"),
        VALUE("harmonic_mean", NULL, POOL_HARMONIC_MEAN, "pool"),
    MAX_OFFSET_OPTION,
    { NULL }
};

/* The first seven are those of vf_libvmaf.c, in its order, as commands may leave out the names. */
const AVOption ff_quality_libvmaf_options[] = {
    LOG_PATH_OPTION,
    { "log_fmt", "format of the log", OFFSET(log_format), AV_OPT_TYPE_INT, { .i64 = QUALITY_LOG_XML }, 0, QUALITY_NB_LOG_FORMATS - 1, FLAGS, .unit = "log_fmt" },
        LOG_FORMATS
    TEXT("pool", "statistic that is printed as the VMAF score: mean (default), min or harmonic_mean", pool),
    { "n_threads", "most threads to use, 0 for no limit", OFFSET(n_threads), AV_OPT_TYPE_INT, { .i64 = 0 }, 0, INT_MAX, FLAGS },
    SUBSAMPLE_OPTION,
    MODEL_OPTIONS
    PAIRING_OPTIONS
    PICTURE_OPTIONS
    GATE_OPTIONS
    FRAMESYNC_OPTIONS
    MAX_OFFSET_OPTION,
    { "backend", "where to score; the scores are the same", OFFSET(backend), AV_OPT_TYPE_INT, { .i64 = QUALITY_ANY_BACKEND }, QUALITY_ANY_BACKEND, INT_MAX, FLAGS, .unit = "backend" },
        VALUE("auto",   "on a GPU if there is one and that is faster", QUALITY_ANY_BACKEND, "backend"),
        VALUE("cpu",    NULL, AV_HWDEVICE_TYPE_NONE,   "backend"),
        VALUE("cuda",   NULL, AV_HWDEVICE_TYPE_CUDA,   "backend"),
        VALUE("vulkan", NULL, AV_HWDEVICE_TYPE_VULKAN, "backend"),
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

int ff_quality_log_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');

    for (int format = 0; dot && format < QUALITY_NB_LOG_FORMATS; format++)
        if (!av_strcasecmp(dot + 1, ff_quality_option_name("log_fmt", format)))
            return format;
    return QUALITY_LOG_JSON;
}

/** Leaves the value alone if the option is not set. */
static av_cold int parse_number(AVFilterContext *ctx, const char *name, const char *text, int min,
                                int max, int whole, double *value)
{
    const int ret = text ? ff_quality_parse_number(ctx, name, text, NULL, value) : 0;

    if (!text || ret < 0 || (*value >= min && *value <= max && (!whole || *value == rint(*value))))
        return ret;
    av_log(ctx, AV_LOG_ERROR, "%s must be a %snumber from %d to %d, not %s.\n", name,
           whole ? "whole " : "", min, max, text);
    return AVERROR(ERANGE);
}

static av_cold int parse_numbers(AVFilterContext *ctx, QualityOptions *o)
{
    double offset = 0, n_subsample = FFMAX(o->n_subsample, 1), ssim_scale = 0;
    int ret;

    o->vif_gain_limit = ff_quality_feature(&ff_quality_vif).parameters[VIF_GAIN_LIMIT];
    if ((ret = parse_number(ctx, "offset", o->text.offset, -INT_MAX, INT_MAX, 1, &offset)) < 0 ||
        (ret = parse_number(ctx, "n_subsample", o->text.n_subsample, 1, INT_MAX, 1, &n_subsample)) <
            0 ||
        (ret = parse_number(ctx, "ssim_scale", o->text.ssim_scale, 0, 10, 1, &ssim_scale)) < 0)
        return ret;
    o->offset      = (int)offset;
    o->n_subsample = (int)n_subsample;
    o->ssim_scale  = (int)ssim_scale;
    return parse_number(ctx, "vif_gain_limit", o->text.vif_gain_limit, 1, 100, 0,
                        &o->vif_gain_limit);
}

/** Needs all the keys of the run. */
static av_cold int parse_gate(AVFilterContext *ctx, QualityOptions *o, const QualityFeatureSet *set)
{
    const struct {
        const char *key, *value;
    } minimums[] = {
#define KEY(key, log_name, chroma, scale) { #key, o->text.minimums.key },
#define X(name, help)                     QUALITY_KEYS_##name(KEY)
        QUALITY_SELECTABLE(X)
#undef X
    };
    int ret = o->text.gate ? ff_quality_gate_parse(&o->gate, ctx, set, o->text.gate) : 0;

    for (int i = 0; i < FF_ARRAY_ELEMS(minimums) && ret >= 0; i++)
        if (minimums[i].value)
            ret = ff_quality_gate_parse_minimum(&o->gate, ctx, set, minimums[i].key,
                                                minimums[i].value);
    return ret;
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

/** Replaces the filter's features, models and gate by those that the options now ask for. */
static av_cold int select_keys(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;
    int ret;

    ff_quality_options_uninit(ctx);
    ret = ff_quality_select(ctx, &s->options, &s->features, &s->models);
    return ret < 0 ? ret : parse_gate(ctx, &s->options, &s->features);
}

av_cold int ff_quality_options_check(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;
    QualityOptions *o = &s->options;
    int ret;

    if (o->metrics > ALL_METRICS) {
        av_log(ctx, AV_LOG_ERROR, "metrics= must name at least one metric, and nothing else.\n");
        return AVERROR(EINVAL);
    }
    /* FFmpeg knows "all" for every option of flags, and sets every bit. */
    o->all_possible |= o->metrics < 0;
    o->metrics      &= ALL_METRICS;
    if (o->all_possible && (o->text.model || !ff_quality_model_is_builtin(QUALITY_DEFAULT_MODEL))) {
        if (!o->text.model && o->metrics & 1 << QUALITY_METRIC_vmaf)
            av_log(ctx, AV_LOG_WARNING, "The run leaves out vmaf, as no model is built in.\n");
        o->metrics &= ~(1 << QUALITY_METRIC_vmaf);
    }
    if ((ret = parse_numbers(ctx, o)) < 0 || (ret = select_keys(ctx)) < 0)
        return ret;

    o->explicit_scaler = o->scaler != UNSET;
    if (!o->explicit_scaler)
        o->scaler = QUALITY_SCALER_BICUBIC;
    /* Already now, before ffmpeg opens its outputs. */
    if (o->log_path && (ret = ff_quality_log_file_check(ctx, o->log_path)) < 0)
        return ret;
    if (o->log_path && o->log_format == UNSET)
        o->log_format = ff_quality_log_format_of_path(o->log_path);
    return check_borrowed_options(ctx, o);
}

av_cold int ff_quality_options_fit_inputs(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;
    const int changed = s->options.all_possible ? ff_quality_select_possible(ctx, &s->options) : 0;

    return changed > 0 ? select_keys(ctx) : changed;
}

av_cold void ff_quality_options_uninit(AVFilterContext *ctx)
{
    QualityContext *s = ctx->priv;

    ff_quality_gate_uninit(&s->options.gate);
    ff_quality_models_uninit(&s->models);
    ff_quality_features_uninit(&s->features);
}

void ff_quality_options_explain(AVFilterContext *ctx)
{
    const QualityContext *s = ctx->priv;

    if (s->options.pool != POOL_MEAN)
        av_log(ctx, AV_LOG_WARNING,
               "pool=%s changes nothing: the summary gives means. "
               "The gate option and JSON and XML logs have min and harmonic_mean too.\n",
               ff_quality_option_name("pool", s->options.pool));
}

av_cold QualityReportConfig ff_quality_options_for_report(AVFilterContext *ctx)
{
    const QualityContext *s    = ctx->priv;
    const QualityOptions *o    = &s->options;
    QualityReportConfig config = {
        .log_ctx          = ctx,
        .features         = &s->features,
        .gate             = o->gate,
        .all_statistics   = o->all_statistics,
        .offset_was_found = o->offset_was_found,
        .strict           = o->strict,
        .shortest         = o->shortest,
        .offset           = o->offset,
        .sync             = o->sync,
        .sync_name        = ff_quality_option_name("sync", o->sync),
        .scaler_name      = ff_quality_option_name("scaler", o->scaler),
        .rates            = { ff_filter_link(ctx->inputs[QUALITY_DISTORTED])->frame_rate,
                              ff_filter_link(ctx->inputs[QUALITY_REFERENCE])->frame_rate },
        .log_path         = o->log_path,
        .log_format       = o->log_format,

        .libvmaf_fields = o->libvmaf_fields,
        .width          = ctx->inputs[QUALITY_REFERENCE]->w,
        .height         = ctx->inputs[QUALITY_REFERENCE]->h,
    };
    QualityFields *settings = &config.settings;

    ff_quality_fields_add_word(settings, "backend",
                               o->backend_name ? o->backend_name : s->backend->name);
    ff_quality_fields_add_word(settings, "scaler", config.scaler_name);
    ff_quality_fields_add(settings, "vif_gain_limit",
                          ff_quality_number(o->vif_gain_limit, QUALITY_SCORE_DECIMALS));
    ff_quality_fields_add(settings, "ssim_scale", ff_quality_fixed(o->ssim_scale, 0));
    return config;
}
