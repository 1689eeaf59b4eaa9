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
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"
#include "libavutil/parseutils.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/quality/options.h"

#include "chain.h"
#include "cli.h"

#define DEFAULT_METRICS "vmaf+psnr_hvs+vif+ms_ssim"
#define MAX_JOBS        256
/** In a log's path. */
#define NAME_MARK "{name}"

typedef struct Parser {
    ScoreRequest *request;
    ScoreEncode defaults; ///< what is given for all encodes
    ScoreFile *file;      ///< the last one named
    ScoreEncode *encode;  ///< the same, or the defaults if that is the source or there is none
    int64_t start, duration;
} Parser;

enum Scope {
    GENERAL,
    OF_FILE,
    OF_ENCODE,
};

typedef struct Option {
    const char *name, *value, *help;
    enum Scope scope;
    int (*apply)(Parser *p, const struct Option *option, const char *value);
    const char *key; ///< of the filter's or the demuxer's option
} Option;

static av_printf_format(1, 2) int refuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    av_vlog(NULL, AV_LOG_ERROR, format, arguments);
    va_end(arguments);
    return AVERROR(EINVAL);
}

static int parse_integer(const Option *option, const char *text, int min, int max, int *value)
{
    double number;
    const int ret = ff_quality_parse_number(NULL, option->name, text, NULL, &number);

    if (ret < 0)
        return ret;
    if (number < min || number > max || number != rint(number))
        return refuse("%s takes a whole number from %d to %d, not %s.\n", option->name, min, max,
                      text);
    *value = (int)number;
    return 0;
}

static int add_file(Parser *p, ScoreFile *file, const char *path)
{
    *file   = (ScoreFile){ path, .stream = -1, .rotation = -1 };
    p->file = file;
    return 0;
}

static int set_source(Parser *p, const Option *option, const char *path)
{
    p->encode = &p->defaults;
    return p->request->source.path ? refuse("There can be only one source.\n")
                                   : add_file(p, &p->request->source, path);
}

/** Two gates are both to be met. */
static int set_option(ScoreEncode *encode, const char *key, const char *value)
{
    const char *old = strcmp(key, "gate") ? NULL : score_option(encode, key);

    if (!strcmp(key, "log_path"))
        return refuse("Give a log with --log.\n");
    if (!old)
        return av_dict_set(&encode->options, key, value, AV_DICT_MATCH_CASE);
    value = av_asprintf("%s|%s", old, value);
    return value ? av_dict_set(&encode->options, key, value, AV_DICT_DONT_STRDUP_VAL)
                 : AVERROR(ENOMEM);
}

static int set_filter_option(Parser *p, const Option *option, const char *value)
{
    ScoreEncode *encode = option->scope == GENERAL ? &p->defaults : p->encode;
    const char *equals  = strchr(value, '=');
    char *key;
    int ret;

    if (option->key)
        return set_option(encode, option->key, value);
    if (!equals)
        return refuse("%s takes NAME=VALUE, not %s.\n", option->name, value);
    key = av_strndup(value, equals - value);
    ret = key ? set_option(encode, key, equals + 1) : AVERROR(ENOMEM);
    av_free(key);
    return ret;
}

static int set_metrics(Parser *p, const Option *option, const char *value)
{
#define NAME(name, help) "," #name
    static const char known[] = "all" QUALITY_SELECTABLE(NAME);
#undef NAME
    char *list;

    for (const char *rest = value; *(rest += strspn(rest, "+,")); rest += strcspn(rest, "+,")) {
        const QualityText name = ff_quality_text("%.*s", (int)strcspn(rest, "+,"), rest);

        if (!av_match_list(name.text, known, ','))
            return refuse("--metrics has no %s, only %s.\n", name.text, known);
    }
    if (!(list = av_asprintf("%s%s", *value == '+' ? DEFAULT_METRICS : "", value)))
        return AVERROR(ENOMEM);
    for (char *comma = list; (comma = strchr(comma, ','));)
        *comma = '+';
    p->defaults.default_metrics = *value == '+';
    return av_dict_set(&p->defaults.options, "metrics", list, AV_DICT_DONT_STRDUP_VAL);
}

static int set_backend(Parser *p, const Option *option, const char *value)
{
    static const char *const names[] = { "auto", "cuda", "vulkan", "cpu" };

    for (int i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        if (!strcmp(value, names[i])) {
            p->request->backend = value;
            return 0;
        }
    }
    return refuse("--backend is auto, cuda, vulkan or cpu, not %s.\n", value);
}

static int set_jobs(Parser *p, const Option *option, const char *value)
{
    return parse_integer(option, value, 1, MAX_JOBS, &p->request->jobs);
}

static int set_time(Parser *p, const Option *option, const char *value)
{
    int64_t *time = strcmp(option->name, "--start") ? &p->duration : &p->start;

    if (av_parse_time(time, value, 1) < 0 || *time < 0 || !p->duration)
        return refuse("%s takes seconds or H:MM:SS, not %s.\n", option->name, value);
    return 0;
}

static int set_json(Parser *p, const Option *option, const char *value)
{
    return p->request->json = 1;
}

static int set_devices(Parser *p, const Option *option, const char *value)
{
    return p->request->list_devices = 1;
}

static int set_stream(Parser *p, const Option *option, const char *value)
{
    return parse_integer(option, value, 0, INT_MAX, &p->file->stream);
}

static int set_format(Parser *p, const Option *option, const char *value)
{
    p->file->format = value;
    return 0;
}

static int set_format_option(Parser *p, const Option *option, const char *value)
{
    return av_dict_set(&p->file->format_options, option->key, value, 0);
}

static int set_size(Parser *p, const Option *option, const char *value)
{
    int width, height;

    if (av_parse_video_size(&width, &height, value) < 0)
        return refuse("--size takes a size such as 1920x1080, not %s.\n", value);
    return set_format_option(p, option, value);
}

static int set_pixel_format(Parser *p, const Option *option, const char *value)
{
    if (av_get_pix_fmt(value) == AV_PIX_FMT_NONE)
        return refuse("--pix-fmt has no %s; see ffmpeg -pix_fmts.\n", value);
    return set_format_option(p, option, value);
}

static int set_rate(Parser *p, const Option *option, const char *value)
{
    ScoreMessages *outer = score_messages_mute();
    AVRational rate;
    const int ret = av_parse_video_rate(&rate, value);

    score_messages_route(outer);
    if (ret < 0)
        return refuse("--rate takes a frame rate such as 25 or 30000/1001, not %s.\n", value);
    return set_format_option(p, option, value);
}

static int set_rotation(Parser *p, const Option *option, const char *value)
{
    const int ret = parse_integer(option, value, -360, 360, &p->file->rotation);

    p->file->rotation = (p->file->rotation + 360) % 360;
    return ret;
}

static int set_log(Parser *p, const Option *option, const char *value)
{
    ScoreLog *log = strstr(value, NAME_MARK) ? &p->defaults.log : &p->encode->log;

    if (log->path || !*value)
        return refuse("An encode has one log, and that has a name.\n");
    return (log->path = av_strdup(value)) ? 0 : AVERROR(ENOMEM);
}

static int set_filters(Parser *p, const Option *option, const char *value)
{
    const int ret = score_filters_check(value);

    if (ret < 0)
        return ret;
    p->encode->filters_settled = 1;
    return score_add_filters(
        p->encode, strcmp(option->name, "--filter") ? QUALITY_REFERENCE : QUALITY_DISTORTED,
        strcmp(value, "null") ? value : "", 0);
}

static int set_convert(Parser *p, const Option *option, const char *value)
{
    return p->encode->convert = 1;
}

static int print_help(Parser *p, const Option *option, const char *value);

// clang-format off
static const Option options[] = {
    { "-r", "SOURCE", "the reference; - is standard input", GENERAL, set_source },
    { "--metrics", "M,...", "default vmaf,psnr_hvs,vif,ms_ssim; also ssim, psnr, cambi, all; +M adds", GENERAL, set_metrics },
    { "--model", "LIST", "VMAF models, such as version=vmaf_4k_v0.6.1 or path=FILE, joined by |", GENERAL, set_filter_option, "model" },
    { "--gate", "LIST", "conditions to meet, such as 'vmaf.mean>=93|vmaf.worst_second>=80'", GENERAL, set_filter_option, "gate" },
    { "--scaler", "NAME", "bicubic (default), lanczos or bilinear; says that encodes were scaled", GENERAL, set_filter_option, "scaler" },
    { "--filter-option", "NAME=VALUE", "any other option of the quality filter", GENERAL, set_filter_option },
    { "--start", "TIME", "where to start, in every file", GENERAL, set_time },
    { "--duration", "TIME", "how much to score", GENERAL, set_time },
    { "--backend", "NAME", "auto (default), cuda, vulkan or cpu", GENERAL, set_backend },
    { "--jobs", "N", "the number of parts that are decoded at once", GENERAL, set_jobs },
    { "--json", NULL, "print JSON instead of the table", GENERAL, set_json },
    { "--devices", NULL, "list the GPUs that would be used", GENERAL, set_devices },
    { "--help", NULL, "print this", GENERAL, print_help },

    { "--stream", "N", "FFmpeg's index of the stream; by default the first video", OF_FILE, set_stream },
    { "--format", "NAME", "the demuxer", OF_FILE, set_format },
    { "--size", "WxH", "of raw video", OF_FILE, set_size, "video_size" },
    { "--pix-fmt", "FORMAT", "of raw video; default yuv420p", OF_FILE, set_pixel_format, "pixel_format" },
    { "--rate", "FPS", "of raw video, or of images such as img%04d.png; default 25", OF_FILE, set_rate, "framerate" },
    { "--rotate", "DEGREES", "clockwise, in place of the file's own rotation", OF_FILE, set_rotation },

    { "--log", "FILE", "per-frame scores: .json, .csv, .xml or .sub; " NAME_MARK " names each encode", OF_ENCODE, set_log },
    { "--offset", "N", "source frames to skip (negative: the encode's), in place of a search", OF_ENCODE, set_filter_option, "offset" },
    { "--filter", "CHAIN", "FFmpeg filters for the encode, in place of a search; null for none", OF_ENCODE, set_filters },
    { "--source-filter", "CHAIN", "the same for its source, such as crop=1920:800 or bwdif", OF_ENCODE, set_filters },
    { "--convert", NULL, "trust range and matrix tags that differ, and convert the encode", OF_ENCODE, set_convert },
    { "--encode-option", "NAME=VALUE", "an option of the quality filter, such as ignore_tags=1", OF_ENCODE, set_filter_option },
};
// clang-format on

static int print_help(Parser *p, const Option *option, const char *value)
{
    static const char *const headings[] = {
        [GENERAL]   = "Options",
        [OF_FILE]   = "For the file that they follow",
        [OF_ENCODE] = "For the encode that they follow; before the first, for all",
    };

    printf("Usage: quality-score -r SOURCE ENCODE... [OPTION...]\n"
           "Scores encodes against their source, on the GPU if there is one.\n");
    for (const Option *o = options; o < options + FF_ARRAY_ELEMS(options); o++) {
        if (o == options || o->scope != o[-1].scope)
            printf("\n%s:\n", headings[o->scope]);
        printf("  %s %-*s %s\n", o->name, 25 - (int)strlen(o->name), o->value ? o->value : "",
               o->help);
    }
    printf("\nExit status: 0; 1 for a failure; 2 for a mistake on the command line; 3 for a missed "
           "gate;\n130 if interrupted.\n");
    return AVERROR_EXIT;
}

/** Returns the number of further arguments that it has used. */
static int parse_option(Parser *p, const char *word, const char *next)
{
    for (const Option *o = options; o < options + FF_ARRAY_ELEMS(options); o++) {
        const char *rest;
        int ret;

        if (!av_strstart(strcmp(word, "-h") ? word : "--help", o->name, &rest) ||
            (*rest && (*rest != '=' || !o->value)))
            continue;
        if (o->value && !*rest && !next)
            return refuse("%s needs %s.\n", o->name, o->value);
        if (o->scope == OF_FILE && !p->file)
            return refuse("%s goes after the file that it is for.\n", o->name);
        ret = o->apply(p, o, *rest ? rest + 1 : next);
        return ret < 0 ? ret : o->value && !*rest;
    }
    return refuse("There is no option %s; see --help.\n", word);
}

/** Puts the encode's file name, without its extension, in place of the mark. */
static char *name_log(const char *pattern, const char *path)
{
    const char *name = av_basename(path), *dot = strrchr(name, '.');
    char *stem = av_strndup(name, dot && dot > name ? dot - name : strlen(name));
    char *log  = stem ? av_strireplace(pattern, NAME_MARK, stem) : NULL;

    av_free(stem);
    return log;
}

static int apply_defaults(ScoreEncode *encode, const ScoreEncode *defaults)
{
    int ret = 0;

    encode->default_metrics  = defaults->default_metrics || !(score_option(defaults, "metrics") ||
                                                              score_option(encode, "metrics"));
    encode->convert         |= defaults->convert;
    encode->filters_settled |= defaults->filters_settled;
    if (score_option(encode, "gate") && score_option(defaults, "gate"))
        ret = set_option(encode, "gate", score_option(defaults, "gate"));
    for (int i = 0; i < QUALITY_NB_INPUTS && ret >= 0; i++)
        if (!encode->filters[i] && defaults->filters[i])
            ret = score_add_filters(encode, i, defaults->filters[i], 0);
    if (ret < 0 ||
        (ret = av_dict_copy(&encode->options, defaults->options, AV_DICT_DONT_OVERWRITE)) < 0 ||
        (ret = av_dict_set(&encode->options, "metrics", DEFAULT_METRICS, AV_DICT_DONT_OVERWRITE)) <
            0 ||
        (ret = av_dict_set(&encode->options, "max_offset", "60", AV_DICT_DONT_OVERWRITE)) < 0)
        return ret;
    if (!encode->log.path && defaults->log.path &&
        !(encode->log.path = name_log(defaults->log.path, encode->file.path)))
        return AVERROR(ENOMEM);
    return 0;
}

static int complete(Parser *p)
{
    ScoreRequest *request = p->request;
    int nb_logs = 0, nb_piped = 0, ret;

    if (!request->source.path || !request->nb_encodes)
        return refuse("Usage: quality-score -r SOURCE ENCODE... [OPTION...]; see --help.\n");
    for (int i = -1; i < request->nb_encodes; i++) {
        ScoreEncode *encode = &request->encodes[FFMAX(i, 0)];
        ScoreFile *file     = i < 0 ? &request->source : &encode->file;

        file->start     = p->start;
        file->duration  = p->duration;
        nb_piped       += !strcmp(file->path, "-");
        if (i < 0)
            continue;
        if ((ret = apply_defaults(encode, &p->defaults)) < 0)
            return ret;
        nb_logs += !!encode->log.path;
        if (encode->log.path && !strcmp(encode->log.path, "-") &&
            (request->json || request->nb_encodes > 1))
            return refuse(
                "--log - takes standard output, so it is for one encode, without --json.\n");
    }
    if (nb_piped > 1)
        return refuse("Only one file can be standard input.\n");
    if (nb_logs == 1 && request->nb_encodes > 1 &&
        request->encodes[request->nb_encodes - 1].log.path)
        return refuse("A log is for one encode. Put --log after each, or " NAME_MARK
                      " in its name.\n");
    return 0;
}

int score_parse_arguments(ScoreRequest *request, int argc, char **argv)
{
    Parser p       = { request, .encode = &p.defaults, .duration = SCORE_END };
    int only_files = 0, ret = 0;

    request->backend = "auto";
    if (!(request->encodes = av_calloc(argc, sizeof(*request->encodes))))
        return AVERROR(ENOMEM);
    for (int i = 1; i < argc && ret >= 0; i++) {
        if (only_files || argv[i][0] != '-' || !argv[i][1]) {
            p.encode = &request->encodes[request->nb_encodes++];
            add_file(&p, &p.encode->file, argv[i]);
        } else if (!strcmp(argv[i], "--")) {
            only_files = 1;
        } else if ((ret = parse_option(&p, argv[i], argv[i + 1])) > 0) {
            i++;
        }
    }
    if (ret >= 0 && !request->list_devices)
        ret = complete(&p);
    score_encode_uninit(&p.defaults);
    av_free(p.defaults.log.path);
    return ret;
}
