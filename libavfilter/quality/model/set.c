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

#include <stdio.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "libavfilter/quality/metrics/cambi.h"

#include "set.h"

#define FEATURE_EXAMPLE "name=psnr|name=vif\\:vif_enhn_gain_limit=1"

/** What the entries of a list are added to. */
typedef struct Target {
    void *log_ctx;
    QualityFeatureSet *features;
    QualityModelSet *models;
    int all_outputs;
    QualityFeature *adjusted; ///< see ff_quality_feature_adjust()
} Target;

/** Stops at the first entry for which add() does not return 0. */
static av_cold int for_each_entry(const Target *t, const char *option, const char *example,
                                  const char *list, int (*add)(const Target *, AVDictionary *))
{
    char *copy = av_strdup(list), *rest = copy, *text;
    int ret = copy ? 0 : AVERROR(ENOMEM);

    for (int i = 0; !ret && (text = av_strtok(NULL, "|", &rest)); i++) {
        AVDictionary *entry = NULL;

        if (i == QUALITY_MAX_LIST_ENTRIES) {
            av_log(t->log_ctx, AV_LOG_ERROR, "%s= takes at most %d entries.\n", option, i);
            ret = AVERROR(EINVAL);
        } else if ((ret = av_dict_parse_string(&entry, text, "=", ":", 0)) >= 0) {
            ret = add(t, entry);
        } else if (ret == AVERROR(EINVAL)) {
            av_log(t->log_ctx, AV_LOG_ERROR,
                   "'%s' is not a list of key=value. An example is %s='%s'.\n", text, option,
                   example);
        }
        av_dict_free(&entry);
    }
    av_free(copy);
    return ret;
}

static av_cold int same_name(const char *a, const char *b)
{
    return a && b && !strcmp(a, b);
}

static av_cold const char *value_of(const AVDictionary *entry, const char *key)
{
    const AVDictionaryEntry *e = av_dict_get(entry, key, NULL, AV_DICT_MATCH_CASE);

    return e ? e->value : NULL;
}

static av_cold const QualityFeatureType *find_type(void *log_ctx, const char *name)
{
    const QualityFeatureType *type = ff_quality_feature_type(name);
    char list[256]                 = "";

    if (type)
        return type;
#define X(id, help)                                                                                \
    av_strlcatf(list, sizeof(list), "%s%s", *list ? ", " : "", ff_quality_##id.libvmaf_name);
    QUALITY_FEATURE_TYPES(X)
#undef X
    av_log(log_ctx, AV_LOG_ERROR, "There is no feature '%s' here, only %s.\n", name, list);
    return NULL;
}

static av_cold int is_on_frames(const QualityFeatureSet *features, const char *name)
{
    for (int i = 0; i < features->nb_keys; i++)
        if (features->keys[i].name && !strcmp(features->keys[i].name, name))
            return 1;
    return 0;
}

static av_cold int apply_options(void *log_ctx, QualityFeature *feature, const AVDictionary *entry)
{
    int ret = 0;

    for (const AVDictionaryEntry *e = NULL; ret >= 0 && (e = av_dict_iterate(entry, e));) {
        /* All that this does to libvmaf's motion is to log integer_motion, which we always do. */
        const int is_moot = feature->type == &ff_quality_motion && !strcmp(e->key, "debug");

        if (!is_moot && strcmp(e->key, "name"))
            ret = ff_quality_feature_parse(log_ctx, feature, e->key, e->value);
    }
    return ret;
}

static av_cold int add_feature(const Target *t, AVDictionary *entry)
{
    const char *name               = value_of(entry, "name");
    const QualityFeatureType *type = find_type(t->log_ctx, name ? name : "");
    QualityFeature feature;
    int ret;

    if (!type)
        return AVERROR(EINVAL);
    feature = ff_quality_feature(type);
    if ((ret = apply_options(t->log_ctx, &feature, entry)) < 0)
        return ret;
    /* Metadata keys do not tell instances apart, so only the first of a type has them. */
    ret = ff_quality_features_add(t->log_ctx, t->features, &feature, QUALITY_ALL_OUTPUTS,
                                  !is_on_frames(t->features, type->outputs[0].name));
    return FFMIN(ret, 0);
}

av_cold int ff_quality_features_add_list(void *log_ctx, QualityFeatureSet *features,
                                         const char *list)
{
    const Target t = { .log_ctx = log_ctx, .features = features };

    return for_each_entry(&t, "feature", FEATURE_EXAMPLE, list, add_feature);
}

static av_cold int adjust_feature(const Target *t, AVDictionary *entry)
{
    int ret;

    if (!same_name(value_of(entry, "name"), t->adjusted->type->libvmaf_name))
        return 0;
    ret = apply_options(t->log_ctx, t->adjusted, entry);
    return ret < 0 ? ret : 1;
}

av_cold int ff_quality_feature_adjust(void *log_ctx, QualityFeature *feature, const char *list)
{
    const Target t = { .log_ctx = log_ctx, .adjusted = feature };

    return for_each_entry(&t, "feature", FEATURE_EXAMPLE, list, adjust_feature);
}

/** Finds the output that a model's file calls, for example, VMAF_integer_feature_adm2_score. */
static av_cold const QualityFeatureType *find_output(const char *input_name, int *output)
{
    static const struct {
        const char *feature, *prefix_in_files, *prefix_in_logs;
    } families[] = {
        { "adm", "VMAF_integer_feature_", "integer_" },
        { "motion", "VMAF_integer_feature_", "integer_" },
        { "vif", "VMAF_integer_feature_", "integer_" },
        { "cambi", "Cambi_feature_", "" },
        { "speed_chroma", "Speed_chroma_feature_", "" },
    };

    for (int i = 0; i < FF_ARRAY_ELEMS(families); i++) {
        const QualityFeatureType *type = ff_quality_feature_type(families[i].feature);

        for (*output = 0; type && type->outputs[*output].name; ++*output) {
            const char *stem, *rest;

            if (av_strstart(type->outputs[*output].log_name, families[i].prefix_in_logs, &stem) &&
                av_strstart(input_name, families[i].prefix_in_files, &rest) &&
                av_strstart(rest, stem, &rest) && !strcmp(rest, "_score"))
                return type;
        }
    }
    return NULL;
}

/** Applies those keys of a model's entry that read FEATURE.OPTION and are about this feature. */
static av_cold int apply_overrides(void *log_ctx, QualityFeature *feature,
                                   const AVDictionary *entry)
{
    for (const AVDictionaryEntry *e = NULL; (e = av_dict_iterate(entry, e));) {
        const char *rest;
        int ret;

        if (av_strstart(e->key, feature->type->libvmaf_name, &rest) && *rest == '.' &&
            (ret = ff_quality_feature_parse(log_ctx, feature, rest + 1, e->value)) < 0)
            return ret;
    }
    return 0;
}

/** Returns the key that holds the input. */
static av_cold int add_input(const Target *t, const QualityModelInput *input,
                             const AVDictionary *entry, int min_scaled_depth)
{
    int output, ret;
    const QualityFeatureType *type = find_output(input->name, &output);
    QualityFeature feature;

    if (!type) {
        av_log(t->log_ctx, AV_LOG_ERROR,
               "The model needs the unknown feature '%s'. Only VMAF_integer_feature, Cambi_feature "
               "and Speed_chroma_feature are computed; in place of one of Netflix's vmaf_float "
               "models, use the one without _float.\n",
               input->name);
        return AVERROR(EINVAL);
    }
    feature = ff_quality_feature(type);
    /* CAMBI always has the extra bits, motion sees only the reference, and no v1 model has VIF. */
    if (type == &ff_quality_adm || type == &ff_quality_speed_chroma)
        feature.min_scaled_depth = min_scaled_depth;
    if ((ret = apply_options(t->log_ctx, &feature, input->options)) < 0 ||
        (ret = apply_overrides(t->log_ctx, &feature, entry)) < 0 ||
        (ret = ff_quality_features_add(t->log_ctx, t->features, &feature,
                                       t->all_outputs ? QUALITY_ALL_OUTPUTS : 1u << output, 0)) < 0)
        return ret;
    return t->features->features[ret]->keys[output];
}

static av_cold int add_score_keys(QualityFeatureSet *features, QualityNamedModel *m)
{
    static const char *const suffixes[QUALITY_NB_BOOTSTRAP_SCORES] = {
        [QUALITY_BOOTSTRAP_BAGGING] = "bagging",
        [QUALITY_BOOTSTRAP_STDDEV]  = "stddev",
        [QUALITY_BOOTSTRAP_CI_LOW]  = "ci_p95_lo",
        [QUALITY_BOOTSTRAP_CI_HIGH] = "ci_p95_hi",
    };
    const int nb_members = m->model.svr.nb_regressors;
    int ret              = ff_quality_features_add_key(features, m->name, m->name);
    char name[sizeof(m->name) + 16];

    if (ret < 0)
        return ret;
    m->first_key                   = ret;
    features->keys[ret].in_summary = 1;

    for (int i = 1; i < nb_members && ret >= 0; i++) {
        snprintf(name, sizeof(name), "%s_%04d", m->name, i);
        ret = ff_quality_features_add_key(features, NULL, name);
    }
    for (int i = 0; nb_members > 1 && i < QUALITY_NB_BOOTSTRAP_SCORES && ret >= 0; i++) {
        snprintf(name, sizeof(name), "%s_%s", m->name, suffixes[i]);
        ret = ff_quality_features_add_key(features, name, name);
        if (ret >= 0 && i == QUALITY_BOOTSTRAP_STDDEV)
            features->keys[ret].scale = QUALITY_LOWER_IS_BETTER;
    }
    return ret;
}

/** libvmaf takes any word but "true" for false, which would hide a mistake such as 1. */
static av_cold int parse_flag(void *log_ctx, const AVDictionaryEntry *e, int flag, int *flags)
{
    if (!strcmp(e->value, "true")) {
        *flags |= flag;
    } else if (!av_match_name(e->value, "false,0")) {
        av_log(log_ctx, AV_LOG_ERROR, "%s must be true or false, not '%s'.\n", e->key, e->value);
        return AVERROR(EINVAL);
    }
    return 0;
}

/** An override of a feature that the model does not use has no effect, but must be valid. */
static av_cold int check_override(void *log_ctx, const AVDictionaryEntry *e)
{
    const char *dot = strchr(e->key, '.');
    const QualityFeatureType *type;
    QualityFeature feature;
    char name[64];

    if (!dot) {
        av_log(log_ctx, AV_LOG_ERROR,
               "A model has no option '%s', only version, path, name, enable_transform, "
               "disable_clip and FEATURE.OPTION.\n",
               e->key);
        return AVERROR(EINVAL);
    }
    av_strlcpy(name, e->key, FFMIN(dot - e->key + 1, sizeof(name)));
    if (!(type = find_type(log_ctx, name)))
        return AVERROR(EINVAL);
    feature = ff_quality_feature(type);
    return ff_quality_feature_parse(log_ctx, &feature, dot + 1, e->value);
}

static av_cold int load_model(void *log_ctx, QualityModel *model, const AVDictionary *entry)
{
    const char *version = value_of(entry, "version"), *path = value_of(entry, "path");
    int flags = 0, ret = 0;

    for (const AVDictionaryEntry *e = NULL; (e = av_dict_iterate(entry, e));) {
        if (!strcmp(e->key, "enable_transform"))
            ret = parse_flag(log_ctx, e, QUALITY_MODEL_ENABLE_TRANSFORM, &flags);
        else if (!strcmp(e->key, "disable_clip"))
            ret = parse_flag(log_ctx, e, QUALITY_MODEL_DISABLE_CLIP, &flags);
        else if (strcmp(e->key, "version") && strcmp(e->key, "path") && strcmp(e->key, "name"))
            ret = check_override(log_ctx, e);
        if (ret < 0)
            return ret;
    }
    if (version)
        return ff_quality_model_load_builtin(model, log_ctx, version, flags);
    if (path)
        return ff_quality_model_load_file(model, log_ctx, path, flags);
    av_log(log_ctx, AV_LOG_ERROR,
           "Each model needs a version or a path, as in model=version=" QUALITY_DEFAULT_MODEL
           ".\n");
    return AVERROR(EINVAL);
}

/** A name is part of a line in the summary and in printed metadata. */
static av_cold int set_name(void *log_ctx, QualityNamedModel *m, const char *name)
{
    if (av_strlcpy(m->name, name, sizeof(m->name)) < sizeof(m->name) && *name &&
        !strpbrk(name, "\r\n"))
        return 0;
    av_log(log_ctx, AV_LOG_ERROR, "A model's name must be one line of 1 to %zu bytes.\n",
           sizeof(m->name) - 1);
    return AVERROR(EINVAL);
}

/** A model that looks for banding is meant to have all its features measured in more bits. */
static av_cold int scaled_depth(const QualityModel *model)
{
    int output;

    for (int i = 0; i < model->nb_inputs; i++)
        if (find_output(model->inputs[i].name, &output) == &ff_quality_cambi)
            return CAMBI_SCALED_DEPTH;
    return 0;
}

static av_cold int add_model(const Target *t, AVDictionary *entry)
{
    const char *name     = value_of(entry, "name");
    QualityNamedModel *m = av_mallocz(sizeof(*m));
    int depth, ret;

    if (!m)
        return AVERROR(ENOMEM);
    t->models->models[t->models->nb_models++] = m;
    if ((ret = set_name(t->log_ctx, m, name ? name : "vmaf")) < 0 ||
        (ret = load_model(t->log_ctx, &m->model, entry)) < 0)
        return ret;
    depth = scaled_depth(&m->model);
    for (int i = 0; i < m->model.nb_inputs; i++)
        if ((m->input_keys[i] = add_input(t, &m->model.inputs[i], entry, depth)) < 0)
            return m->input_keys[i];
    return 0;
}

av_cold int ff_quality_models_add(void *log_ctx, QualityModelSet *models,
                                  QualityFeatureSet *features, const char *list, int all_outputs)
{
    const Target t = { log_ctx, features, models, all_outputs };
    int ret = for_each_entry(&t, "model", "version=vmaf_v0.6.1neg\\:name=neg", list, add_model);

    /* As in libvmaf's logs, the scores of all models follow the features of all. */
    for (int i = 0; i < models->nb_models && ret >= 0; i++)
        ret = add_score_keys(features, models->models[i]);
    return FFMIN(ret, 0);
}

av_cold int ff_quality_features_check_names(void *log_ctx, const QualityFeatureSet *features)
{
    for (const QualityKey *key = features->keys; key < features->keys + features->nb_keys; key++) {
        /* The first column of a CSV log, and the last word of the summary. */
        const int reserved = same_name(key->name, "Frame") || same_name(key->name, "frames");
        const char *clash  = reserved ? key->name : NULL;

        for (const QualityKey *other = features->keys; other < key && !clash; other++)
            clash = same_name(key->name, other->name)           ? key->name
                    : same_name(key->log_name, other->log_name) ? key->log_name
                                                                : NULL;
        if (clash) {
            av_log(log_ctx, AV_LOG_ERROR,
                   "Two things would be reported as '%s'. Give each model a name of its own, as in "
                   "model='version=vmaf_v0.6.1|version=vmaf_v0.6.1neg\\:name=neg', and list a "
                   "feature again only with options that change its name.\n",
                   clash);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

void ff_quality_models_score(const QualityModelSet *models, QualityScore *scores)
{
    for (int n = 0; n < models->nb_models; n++) {
        const QualityNamedModel *m = models->models[n];
        double inputs[QUALITY_SVR_MAX_INPUTS], outputs[QUALITY_MODEL_MAX_SCORES];

        for (int i = 0; i < m->model.nb_inputs; i++)
            inputs[i] = scores[m->input_keys[i]].value;
        ff_quality_model_predict(&m->model, inputs, outputs);
        for (int i = 0; i < ff_quality_model_nb_scores(&m->model); i++)
            scores[m->first_key + i] = (QualityScore){ .value = outputs[i] };
    }
}

av_cold void ff_quality_models_uninit(QualityModelSet *models)
{
    while (models->nb_models) {
        QualityNamedModel *m = models->models[--models->nb_models];

        ff_quality_model_uninit(&m->model);
        av_free(m);
    }
}
