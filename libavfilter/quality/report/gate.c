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

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/common.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"

#include "gate.h"

typedef struct QualityComparison {
    const char *symbol;
    int sign; ///< of the statistic minus the threshold, where that passes
    int or_equal;
    const char *miss; ///< where a statistic that fails lies
} QualityComparison;

static const QualityComparison comparisons[] = {
    { ">=", 1, 1, "below" },
    { "<=", -1, 1, "above" },
    { ">", 1, 0, "not above" },
    { "<", -1, 0, "not below" },
};

static const char *name_of(const QualityKey *key)
{
    return key->name ? key->name : key->log_name;
}

static char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && av_isspace(end[-1]))
        *--end = 0;
    while (av_isspace(*text))
        text++;
    return text;
}

/** Takes the name in metadata or in logs, or that of a metric for its first key; -1 if none. */
static int find_key(const QualityFeatureSet *set, const char *name)
{
    static int (*const comparers[])(const char *, const char *) = { strcmp, av_strcasecmp };

    av_strstart(name, "lavfi.quality.", &name);
    for (int pass = 0; pass < FF_ARRAY_ELEMS(comparers); pass++) {
        for (int i = 0; i < set->nb_keys; i++)
            if (set->keys[i].name && !comparers[pass](name, set->keys[i].name))
                return i;
        for (int i = 0; i < set->nb_keys; i++)
            if (!comparers[pass](name, set->keys[i].log_name))
                return i;
    }
    for (int i = 0; i < set->nb_features; i++) {
        const QualityFeature *feature = set->features[i];

        if (feature->wanted & 1 && set->keys[feature->keys[0]].name &&
            !av_strcasecmp(name, feature->type->name))
            return feature->keys[0];
    }
    return -1;
}

static int refuse_key(void *log_ctx, const QualityFeatureSet *set, const char *text,
                      const char *name)
{
    AVBPrint list;

    av_bprint_init(&list, 0, AV_BPRINT_SIZE_AUTOMATIC);
    for (int i = 0; i < set->nb_keys; i++)
        if (set->keys[i].name)
            av_bprintf(&list, "%s%s", list.len ? ", " : "", set->keys[i].name);
    av_log(log_ctx, AV_LOG_ERROR,
           "%s is set, but '%s' is not computed. Add it to metrics=, or choose from: %s.\n", text,
           name, list.str);
    return AVERROR(EINVAL);
}

/** Reads KEY.STATISTIC, or KEY for its mean. Keys can have dots of their own. */
static int parse_subject(QualityCondition *condition, void *log_ctx, const QualityFeatureSet *set,
                         char *subject)
{
    char *dot = strrchr(subject, '.');
    const char *statistic;
    int known = -1;

    condition->statistic = QUALITY_MEAN;
    if ((condition->key = find_key(set, subject)) >= 0)
        return 0;
    if (!dot)
        return refuse_key(log_ctx, set, condition->text, subject);

    *dot      = 0;
    statistic = trim(dot + 1);
    if ((condition->key = find_key(set, trim(subject))) < 0)
        return refuse_key(log_ctx, set, condition->text, subject);
    for (int i = 0; i < QUALITY_NB_STATISTICS; i++)
        if (!av_strcasecmp(statistic, ff_quality_statistic_names[i]))
            known = i;
    if (known < 0) {
        av_log(log_ctx, AV_LOG_ERROR,
               "%s: '%s' is none of the statistics mean, harmonic_mean, min, max, p1, p5, p50 "
               "and worst_second.\n",
               condition->text, statistic);
        return AVERROR(EINVAL);
    }
    condition->statistic = known;
    return 0;
}

static int parse_threshold(QualityCondition *condition, void *log_ctx, const QualityFeatureSet *set,
                           const char *text)
{
    const char *unit = set->keys[condition->key].scale == QUALITY_DECIBELS ? "dB" : NULL;
    double value;
    const int ret = ff_quality_parse_number(log_ctx, condition->text, text, unit, &value);

    if (ret < 0)
        return ret;
    condition->threshold =
        ff_quality_score_units(av_clipd(value, -QUALITY_NUMBER_LIMIT, QUALITY_NUMBER_LIMIT));
    return 0;
}

/** Takes over the text, which is NULL if it could not be allocated. */
static QualityCondition *add_condition(QualityGate *gate, char *text)
{
    QualityCondition *conditions =
        text ? av_realloc_array(gate->conditions, gate->nb_conditions + 1, sizeof(*conditions))
             : NULL;

    if (!conditions) {
        av_free(text);
        return NULL;
    }
    gate->conditions                = conditions;
    conditions[gate->nb_conditions] = (QualityCondition){ text, .comparison = comparisons };
    return &conditions[gate->nb_conditions++];
}

static int parse_condition(QualityGate *gate, void *log_ctx, const QualityFeatureSet *set,
                           char *text)
{
    QualityCondition *condition = add_condition(gate, av_asprintf("gate=%s", text));
    char *symbol                = strpbrk(text, "<>");
    const char *threshold;
    int ret;

    if (!condition)
        return AVERROR(ENOMEM);
    if (!symbol || symbol == text || symbol[-1] == '=' || strpbrk(symbol + 1, "<>")) {
        av_log(log_ctx, AV_LOG_ERROR,
               "'%s' is not a condition of a gate. Write KEY.STATISTIC, one of >=, <=, > and <, "
               "and a number, and join conditions with |, as in vif.mean>=0.9|vif.p1>=0.8.\n",
               text);
        return AVERROR(EINVAL);
    }
    while (!av_strstart(symbol, condition->comparison->symbol, &threshold))
        condition->comparison++;

    *symbol = 0;
    if ((ret = parse_subject(condition, log_ctx, set, trim(text))) < 0)
        return ret;
    return parse_threshold(condition, log_ctx, set, threshold);
}

av_cold int ff_quality_gate_parse(QualityGate *gate, void *log_ctx, const QualityFeatureSet *set,
                                  const char *list)
{
    char *copy = av_strdup(list);
    int ret    = copy ? 0 : AVERROR(ENOMEM);

    /* Not av_strtok(): an empty condition, as from an unset shell variable, must not pass. */
    for (char *text = copy, *next; text && ret >= 0; text = next) {
        if ((next = strchr(text, '|')))
            *next++ = 0;
        ret = parse_condition(gate, log_ctx, set, trim(text));
    }
    av_free(copy);
    return ret;
}

av_cold int ff_quality_gate_parse_minimum(QualityGate *gate, void *log_ctx,
                                          const QualityFeatureSet *set, const char *key,
                                          const char *value)
{
    const int index             = find_key(set, key);
    QualityCondition *condition = add_condition(
        gate, av_asprintf("min_%s=%s", index < 0 ? key : name_of(&set->keys[index]), value));

    if (!condition)
        return AVERROR(ENOMEM);
    if (index < 0)
        return refuse_key(log_ctx, set, condition->text, key);
    condition->key       = index;
    condition->statistic = QUALITY_MEAN;
    return parse_threshold(condition, log_ctx, set, value);
}

int ff_quality_gate_needs_scores(const QualityGate *gate)
{
    for (int i = 0; i < gate->nb_conditions; i++)
        if (gate->conditions[i].statistic > QUALITY_HARMONIC_MEAN)
            return 1;
    return 0;
}

int ff_quality_condition_is_missed(const QualityCondition *condition, void *log_ctx,
                                   const QualityFeatureSet *set,
                                   const QualityStatistics *statistics)
{
    const QualityComparison *comparison = condition->comparison;
    const int64_t value                 = statistics->of[condition->statistic];
    const int sign                      = FFDIFFSIGN(value, condition->threshold);

    if (sign ? sign == comparison->sign : comparison->or_equal)
        return 0;
    av_log(log_ctx, AV_LOG_ERROR, "The %s %s, %s, is %s %s.\n",
           ff_quality_statistic_names[condition->statistic], name_of(&set->keys[condition->key]),
           ff_quality_fixed(value, QUALITY_SCORE_DECIMALS).text, comparison->miss, condition->text);
    return 1;
}

av_cold void ff_quality_gate_uninit(QualityGate *gate)
{
    for (int i = 0; i < gate->nb_conditions; i++)
        av_free(gate->conditions[i].text);
    av_freep(&gate->conditions);
    gate->nb_conditions = 0;
}
