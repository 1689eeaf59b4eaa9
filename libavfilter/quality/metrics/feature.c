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

#include "libavutil/attributes.h"
#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

#include "feature.h"

static const char *const booleans[] = { "false", "true", NULL };

av_cold const QualityFeatureType *ff_quality_feature_type(const char *libvmaf_name)
{
    static const QualityFeatureType *const types[] = {
#define X(name, help) &ff_quality_##name,
        QUALITY_FEATURE_TYPES(X)
#undef X
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(types); i++)
        if (!strcmp(types[i]->libvmaf_name, libvmaf_name))
            return types[i];
    return NULL;
}

av_cold QualityFeature ff_quality_feature(const QualityFeatureType *type)
{
    QualityFeature feature = { .type = type };

    for (int i = 0; type->parameters[i].name; i++)
        feature.parameters[i] = type->parameters[i].default_value;
    return feature;
}

static av_cold int parse_choice(void *log_ctx, const QualityParameter *parameter, const char *text,
                                double *value)
{
    const char *const *choices = parameter->kind == QUALITY_BOOLEAN ? booleans : parameter->choices;
    char list[128]             = "";

    for (int i = 0; choices[i]; i++) {
        if (!av_strcasecmp(text, choices[i])) {
            *value = i;
            return 0;
        }
        av_strlcatf(list, sizeof(list), "%s%s", i ? " or " : "", choices[i]);
    }
    av_log(log_ctx, AV_LOG_ERROR, "%s must be %s, not '%s'.\n", parameter->name, list, text);
    return AVERROR(EINVAL);
}

static av_cold int parse_number(void *log_ctx, const QualityParameter *parameter, const char *text,
                                double *value)
{
    const int whole = parameter->kind == QUALITY_INTEGER;
    double number;
    int length;

    /* Unlike strtod(), this ignores the locale. */
    if (av_sscanf(text, "%lf%n", &number, &length) != 1 || text[length] ||
        !(number >= parameter->min && number <= parameter->max) ||
        (whole && number != rint(number))) {
        av_log(log_ctx, AV_LOG_ERROR, "%s must be a %snumber from %g to %g, not '%s'.\n",
               parameter->name, whole ? "whole " : "", parameter->min, parameter->max, text);
        return AVERROR(EINVAL);
    }
    *value = number;
    return 0;
}

av_cold int ff_quality_feature_parse(void *log_ctx, QualityFeature *feature, const char *name,
                                     const char *value)
{
    for (int i = 0; feature->type->parameters[i].name; i++) {
        const QualityParameter *parameter = &feature->type->parameters[i];

        if (strcmp(parameter->name, name))
            continue;
        if (parameter->kind == QUALITY_BOOLEAN || parameter->kind == QUALITY_CHOICE)
            return parse_choice(log_ctx, parameter, value, &feature->parameters[i]);
        return parse_number(log_ctx, parameter, value, &feature->parameters[i]);
    }
    av_log(log_ctx, AV_LOG_ERROR, "The feature %s has no option '%s'.\n",
           feature->type->libvmaf_name, name);
    return AVERROR(EINVAL);
}

/** As in libvmaf: integer_vif_scale0 with a gain limit of 1 is integer_vif_scale0_egl_1. */
static av_cold void print_log_name(AVBPrint *text, const QualityFeature *feature, int output)
{
    av_bprintf(text, "%s", feature->type->outputs[output].log_name);
    if (feature->type->untagged & 1u << output)
        return;
    for (int i = 0; feature->type->parameters[i].name; i++) {
        const QualityParameter *parameter = &feature->type->parameters[i];
        const double value                = feature->parameters[i];

        if (!parameter->tag || value == parameter->default_value)
            continue;
        av_bprintf(text, "_%s", parameter->tag);
        if (parameter->kind == QUALITY_CHOICE)
            av_bprintf(text, "_%s", parameter->choices[(int)value]);
        else if (parameter->kind != QUALITY_BOOLEAN)
            av_bprintf(text, "_%g", value);
    }
    /* printf() follows the locale of the program. */
    for (char *comma = text->str; (comma = strchr(comma, ','));)
        *comma = '.';
}

av_cold int ff_quality_features_add_key(QualityFeatureSet *set, const char *name,
                                        const char *log_name)
{
    QualityKey *keys = av_realloc_array(set->keys, set->nb_keys + 1, sizeof(*keys));
    QualityKey *key;

    if (!keys)
        return AVERROR(ENOMEM);
    set->keys = keys;
    key       = &keys[set->nb_keys++];
    *key      = (QualityKey){ .name = av_strdup(name), .log_name = av_strdup(log_name) };
    return key->log_name && (key->name || !name) ? set->nb_keys - 1 : AVERROR(ENOMEM);
}

static av_cold int add_output(QualityFeatureSet *set, QualityFeature *feature, int index,
                              int on_frames)
{
    const QualityOutput *output = &feature->type->outputs[index];
    QualityKey *key;

    if (!(feature->wanted & 1u << index)) {
        AVBPrint log_name;
        int ret;

        av_bprint_init(&log_name, 0, AV_BPRINT_SIZE_AUTOMATIC);
        print_log_name(&log_name, feature, index);
        if ((ret = ff_quality_features_add_key(set, NULL, log_name.str)) < 0)
            return ret;
        feature->keys[index]   = ret;
        feature->wanted       |= 1u << index;
        set->keys[ret].chroma  = output->chroma;
        set->keys[ret].scale   = output->scale;
    }

    key = &set->keys[feature->keys[index]];
    if (!on_frames || key->name)
        return 0;
    key->in_summary = !index;
    key->name       = av_strdup(output->name);
    return key->name ? 0 : AVERROR(ENOMEM);
}

static av_cold int same_instance(const QualityFeature *a, const QualityFeature *b)
{
    for (int i = 0; i < QUALITY_MAX_PARAMETERS; i++)
        if (a->parameters[i] != b->parameters[i] && !a->type->parameters[i].outputs)
            return 0;
    return a->type == b->type;
}

static av_cold int find_or_add(QualityFeatureSet *set, const QualityFeature *feature)
{
    QualityFeature *added;

    for (int i = 0; i < set->nb_features; i++)
        if (same_instance(set->features[i], feature))
            return i;

    if (!(added = av_memdup(feature, sizeof(*feature))))
        return AVERROR(ENOMEM);
    added->index  = set->nb_features;
    added->wanted = 0;
    if (av_dynarray_add_nofree(&set->features, &set->nb_features, added) < 0) {
        av_free(added);
        return AVERROR(ENOMEM);
    }
    return added->index;
}

av_cold int ff_quality_features_add(void *log_ctx, QualityFeatureSet *set,
                                    const QualityFeature *feature, unsigned outputs, int on_frames)
{
    const QualityFeatureType *type = feature->type;
    int index, ret;

    if (type->check && (ret = type->check(log_ctx, feature)) < 0)
        return ret;
    for (int i = 0; type->parameters[i].name; i++)
        if (!feature->parameters[i])
            outputs &= ~type->parameters[i].outputs;
    if ((index = find_or_add(set, feature)) < 0)
        return index;
    set->features[index]->depth_conflict |=
        set->features[index]->min_scaled_depth != feature->min_scaled_depth;
    set->features[index]->min_scaled_depth =
        FFMAX(set->features[index]->min_scaled_depth, feature->min_scaled_depth);
    for (int i = 0; type->outputs[i].name; i++)
        if (outputs & 1u << i && (ret = add_output(set, set->features[index], i, on_frames)) < 0)
            return ret;
    return index;
}

av_cold void ff_quality_features_uninit(QualityFeatureSet *set)
{
    for (int i = 0; i < set->nb_features; i++)
        av_free(set->features[i]);
    for (int i = 0; i < set->nb_keys; i++) {
        av_free(set->keys[i].name);
        av_free(set->keys[i].log_name);
    }
    av_free(set->features);
    av_free(set->keys);
    *set = (QualityFeatureSet){ 0 };
}
