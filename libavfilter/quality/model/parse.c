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
 * libvmaf's model format: an object with a model_dict, or a collection of such objects under the
 * keys "0", "1" and so on. Other keys record how the model was trained, and are ignored.
 */

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"

#include "json.h"
#include "model.h"

/** Keeps scores finite, as the first slope and the distance between knots are divisors. */
#define MIN_DIVISOR (1 / QUALITY_MODEL_MAX_NUMBER)

typedef struct Reader {
    void *log_ctx;
    const char *label;
    int flags;
} Reader;

static av_printf_format(2, 3) int refuse(const Reader *r, const char *format, ...)
{
    char reason[256];
    va_list args;

    va_start(args, format);
    vsnprintf(reason, sizeof(reason), format, args);
    va_end(args);
    av_log(r->log_ctx, AV_LOG_ERROR, "Cannot use the model '%s': %s.\n", r->label, reason);
    return AVERROR_INVALIDDATA;
}

static int has_type(const QualityJsonValue *value, enum QualityJsonType type)
{
    return value && value->type == type;
}

/** The text of a member, which is empty if it is absent. */
static const char *member_text(const QualityJsonValue *object, const char *key)
{
    const QualityJsonValue *member = ff_quality_json_member(object, key);

    return member ? member->text : "";
}

static int get_number(const QualityJsonValue *value, double *number)
{
    return has_type(value, QUALITY_JSON_NUMBER) && ff_quality_json_number(value->text, number) &&
           fabs(*number) <= QUALITY_MODEL_MAX_NUMBER;
}

static int get_numbers(const QualityJsonValue *array, double *numbers, int count)
{
    if (!has_type(array, QUALITY_JSON_ARRAY) || array->count != count)
        return 0;
    for (const QualityJsonValue *value = array->first; value; value = value->next)
        if (!get_number(value, numbers++))
            return 0;
    return 1;
}

static int read_options(const Reader *r, QualityModelInput *input, const QualityJsonValue *options)
{
    const int max_options = 64; // a dictionary takes quadratic time to fill
    int ret;

    if (options->type != QUALITY_JSON_OBJECT || options->count > max_options)
        return refuse(r, "the options of %s are not an object of at most %d members", input->name,
                      max_options);
    for (const QualityJsonValue *option = options->first; option; option = option->next) {
        if (option->type == QUALITY_JSON_NULL || !*option->text)
            return refuse(r, "the option %.80s is not a number, a boolean or a word", option->key);
        if ((ret = av_dict_set(&input->options, option->key, option->text, AV_DICT_MATCH_CASE)) < 0)
            return ret;
    }
    return 0;
}

static int read_inputs(const Reader *r, QualityModel *model, const QualityJsonValue *dict)
{
    const QualityJsonValue *names   = ff_quality_json_member(dict, "feature_names");
    const QualityJsonValue *options = ff_quality_json_member(dict, "feature_opts_dicts");
    int ret;

    if (!has_type(names, QUALITY_JSON_ARRAY) || !names->count ||
        names->count > QUALITY_SVR_MAX_INPUTS)
        return refuse(r, "feature_names must list 1 to %d features", QUALITY_SVR_MAX_INPUTS);
    if (options && (options->type != QUALITY_JSON_ARRAY || options->count != names->count))
        return refuse(r, "feature_opts_dicts must hold one object for each feature");

    options = options ? options->first : NULL;
    for (const QualityJsonValue *name = names->first; name; name = name->next) {
        QualityModelInput *input = &model->inputs[model->nb_inputs++];

        if (name->type != QUALITY_JSON_STRING ||
            av_strlcpy(input->name, name->text, sizeof(input->name)) >= sizeof(input->name))
            return refuse(r, "'%.80s' is not the name of a feature", name->text);
        if (options) {
            if ((ret = read_options(r, input, options)) < 0)
                return ret;
            options = options->next;
        }
    }
    return 0;
}

static int read_normalisation(const Reader *r, QualityModel *model, const QualityJsonValue *dict)
{
    const char *type = member_text(dict, "norm_type");
    const int count  = 1 + model->nb_inputs;

    if (!strcmp(type, "none")) {
        for (int i = 0; i < count; i++)
            model->slopes[i] = 1;
        return 0;
    }
    if (strcmp(type, "linear_rescale"))
        return refuse(r, "norm_type must be linear_rescale or none");
    if (!get_numbers(ff_quality_json_member(dict, "slopes"), model->slopes, count) ||
        !get_numbers(ff_quality_json_member(dict, "intercepts"), model->intercepts, count))
        return refuse(r, "slopes and intercepts must each list %d numbers of at most 1e9", count);
    return fabs(model->slopes[0]) < MIN_DIVISOR ? refuse(r, "the first slope is too near 0") : 0;
}

static int find_input(const QualityModel *model, const char *part_of_name)
{
    for (int i = 0; i < model->nb_inputs; i++)
        if (strstr(model->inputs[i].name, part_of_name))
            return i;
    return -1;
}

static int read_chroma_correction(const Reader *r, QualityModel *model,
                                  const QualityJsonValue *dict)
{
    const QualityJsonValue *value = ff_quality_json_member(dict, "chroma_correction_parameter");

    if (value && !get_number(value, &model->chroma_correction))
        return refuse(r, "%s is not a number of at most 1e9", value->key);
    model->chroma_input = find_input(model, "speed_chroma");
    model->detail_input = find_input(model, "adm3");
    if (model->chroma_input < 0 || model->detail_input < 0)
        model->chroma_correction = 0;
    return 0;
}

static int get_knots(const QualityJsonValue *knots, QualityScoreMap *map)
{
    if (knots->type != QUALITY_JSON_ARRAY || knots->count < 2 ||
        knots->count > QUALITY_MODEL_MAX_KNOTS)
        return 0;
    for (const QualityJsonValue *knot = knots->first; knot; knot = knot->next)
        if (!get_numbers(knot, map->knots[map->nb_knots++], 2))
            return 0;
    for (int i = 1; i < map->nb_knots; i++)
        if (map->knots[i][0] - map->knots[i - 1][0] < MIN_DIVISOR ||
            map->knots[i][1] < map->knots[i - 1][1])
            return 0;
    return 1;
}

static int read_transform(const Reader *r, QualityScoreMap *map, const QualityJsonValue *transform)
{
    static const char *const terms[] = { "p0", "p1", "p2" };
    const QualityJsonValue *knots    = ff_quality_json_member(transform, "knots");
    int has_terms                    = 0;

    if (transform->type != QUALITY_JSON_OBJECT)
        return refuse(r, "score_transform is not an object");
    for (int i = 0; i < FF_ARRAY_ELEMS(terms); i++) {
        const QualityJsonValue *term = ff_quality_json_member(transform, terms[i]);

        if (term && !get_number(term, &map->polynomial[i]))
            return refuse(r, "%s is not a number of at most 1e9", terms[i]);
        has_terms |= !!term;
    }
    if (!has_terms)
        map->polynomial[1] = 1;
    if (knots && !get_knots(knots, map))
        return refuse(r, "knots must list 2 to %d points [x, y], with x rising and y not falling",
                      QUALITY_MODEL_MAX_KNOTS);

    map->never_higher = !strcmp(member_text(transform, "out_lte_in"), "true");
    map->never_lower  = !strcmp(member_text(transform, "out_gte_in"), "true");
    map->transform    = !strcmp(member_text(transform, "enabled"), "true") ||
                        r->flags & QUALITY_MODEL_ENABLE_TRANSFORM;
    return 0;
}

static int read_score_map(const Reader *r, QualityScoreMap *map, const QualityJsonValue *dict)
{
    const QualityJsonValue *transform = ff_quality_json_member(dict, "score_transform");
    const QualityJsonValue *clip      = ff_quality_json_member(dict, "score_clip");

    if (clip && !(get_numbers(clip, map->clip, 2) && map->clip[0] <= map->clip[1]))
        return refuse(r, "score_clip must be [lowest, highest]");
    if (!clip || r->flags & QUALITY_MODEL_DISABLE_CLIP) {
        map->clip[0] = -INFINITY;
        map->clip[1] = INFINITY;
    }
    return transform ? read_transform(r, map, transform) : 0;
}

static int equal_values(const QualityJsonValue *a, const QualityJsonValue *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || a->count != b->count || strcmp(a->text, b->text))
        return 0;
    for (a = a->first, b = b->first; a; a = a->next, b = b->next)
        if ((a->key && strcmp(a->key, b->key)) || !equal_values(a, b))
            return 0;
    return 1;
}

static int check_member(const Reader *r, const QualityJsonValue *dict,
                        const QualityJsonValue *first_dict)
{
    static const char *const shared[] = {
        "feature_names", "feature_opts_dicts", "norm_type",
        "slopes",        "intercepts",         "chroma_correction_parameter",
    };
    const char *type = member_text(dict, "model_type");

    if (strcmp(type, "LIBSVMNUSVR") && strcmp(type, "BOOTSTRAP_LIBSVMNUSVR") &&
        strcmp(type, "RESIDUEBOOTSTRAP_LIBSVMNUSVR"))
        return refuse(r, "model_type '%.80s' is not LIBSVMNUSVR or one of its bootstrap forms",
                      type);
    for (int i = 0; i < FF_ARRAY_ELEMS(shared); i++)
        if (!equal_values(ff_quality_json_member(dict, shared[i]),
                          ff_quality_json_member(first_dict, shared[i])))
            return refuse(r, "the members of a collection must have the same %s", shared[i]);
    return 0;
}

/** Finds the model_dict of each member, and returns their number. */
static int list_members(const Reader *r, const QualityJsonValue *root,
                        const QualityJsonValue *dicts[QUALITY_SVR_MAX_REGRESSORS])
{
    int count = 0;

    if ((dicts[0] = ff_quality_json_member(root, "model_dict")))
        return 1;
    if (root->type == QUALITY_JSON_OBJECT)
        for (const QualityJsonValue *member = root->first; member; member = member->next)
            count += av_isdigit(*member->key);
    if (!count)
        return refuse(r, "it has no model_dict, so it is not a VMAF model");
    if (count > QUALITY_SVR_MAX_REGRESSORS)
        return refuse(r, "a collection may have at most %d members", QUALITY_SVR_MAX_REGRESSORS);

    for (int i = 0; i < count; i++) {
        char key[12];

        snprintf(key, sizeof(key), "%d", i);
        if (!(dicts[i] = ff_quality_json_member(ff_quality_json_member(root, key), "model_dict")))
            return refuse(r, "member \"%d\" of the collection is missing or has no model_dict", i);
    }
    return count;
}

static int read_model(const Reader *r, QualityModel *model, const QualityJsonValue *root)
{
    const QualityJsonValue *dicts[QUALITY_SVR_MAX_REGRESSORS] = { 0 };
    const char *texts[QUALITY_SVR_MAX_REGRESSORS], *error;
    const int count = list_members(r, root, dicts);
    int ret;

    if (count < 0)
        return count;
    for (int i = 0; i < count; i++) {
        if ((ret = check_member(r, dicts[i], dicts[0])) < 0 ||
            (ret = read_score_map(r, &model->maps[i], dicts[i])) < 0)
            return ret;
        texts[i] = member_text(dicts[i], "model");
    }
    if ((ret = read_inputs(r, model, dicts[0])) < 0 ||
        (ret = read_normalisation(r, model, dicts[0])) < 0 ||
        (ret = read_chroma_correction(r, model, dicts[0])) < 0)
        return ret;

    ret = ff_quality_svr_init(&model->svr, model->nb_inputs, texts, count, &error);
    return ret == AVERROR_INVALIDDATA ? refuse(r, "in its libsvm text, %s", error) : ret;
}

av_cold int ff_quality_model_parse(QualityModel *model, void *log_ctx, const char *label,
                                   const char *text, size_t size, int flags)
{
    const Reader r = { .log_ctx = log_ctx, .label = label, .flags = flags };
    QualityJson json;
    int ret = ff_quality_json_parse(&json, text, size);

    if (ret >= 0)
        ret = read_model(&r, model, json.values);
    else if (json.error)
        refuse(&r, "it is not JSON in UTF-8. In line %d, %s", json.error_line, json.error);
    ff_quality_json_free(&json);
    return ret;
}

av_cold void ff_quality_model_uninit(QualityModel *model)
{
    for (int i = 0; i < model->nb_inputs; i++)
        av_dict_free(&model->inputs[i].options);
    ff_quality_svr_uninit(&model->svr);
}
