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
#include "libavutil/qsort.h"

#include "model.h"

/** The end segments extend for ever. */
static double follow_knots(const QualityScoreMap *map, double x)
{
    const double (*knot)[2] = map->knots;

    while (knot < map->knots + map->nb_knots - 2 && x > knot[1][0])
        knot++;
    return knot[0][1] + (x - knot[0][0]) * (knot[1][1] - knot[0][1]) / (knot[1][0] - knot[0][0]);
}

static double map_score(const QualityScoreMap *map, double raw)
{
    double score = raw;

    if (map->transform) {
        score = map->polynomial[0] + map->polynomial[1] * raw + map->polynomial[2] * raw * raw;
        if (map->nb_knots)
            score = follow_knots(map, score);
        if (map->never_higher)
            score = FFMIN(score, raw);
        if (map->never_lower)
            score = FFMAX(score, raw);
    }
    return av_clipd(score, map->clip[0], map->clip[1]);
}

static int compare_doubles(const double *a, const double *b)
{
    return FFDIFFSIGN(*a, *b);
}

static double quantile(const double *sorted, int count, double fraction)
{
    const double position = fraction * (count - 1);
    const int below       = av_clip((int)position, 0, count - 1);
    const int above       = FFMIN(below + 1, count - 1);

    return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

static void describe_spread(const QualityScoreMap *map, double *raw, int count, double *scores)
{
    const double step = 0.01; // over which the map's slope is measured
    double mean = 0, variance = 0, slope;

    for (int i = 0; i < count; i++)
        mean += raw[i];
    mean /= count;
    for (int i = 0; i < count; i++)
        variance += (raw[i] - mean) * (raw[i] - mean);
    variance /= count;
    slope     = (map_score(map, mean + step) - map_score(map, mean - step)) / (2 * step);
    AV_QSORT(raw, count, double, compare_doubles);

    scores[QUALITY_BOOTSTRAP_BAGGING] = map_score(map, mean);
    scores[QUALITY_BOOTSTRAP_STDDEV]  = sqrt(variance) * slope;
    scores[QUALITY_BOOTSTRAP_CI_LOW]  = map_score(map, quantile(raw, count, 0.025));
    scores[QUALITY_BOOTSTRAP_CI_HIGH] = map_score(map, quantile(raw, count, 0.975));
}

int ff_quality_model_nb_scores(const QualityModel *model)
{
    const int nb_regressors = model->svr.nb_regressors;

    return nb_regressors + (nb_regressors > 1 ? QUALITY_NB_BOOTSTRAP_SCORES : 0);
}

void ff_quality_model_predict(const QualityModel *model, const double *inputs, double *scores)
{
    const int nb_regressors = model->svr.nb_regressors;
    const double correction = model->chroma_correction;
    double normalised[QUALITY_SVR_MAX_INPUTS], raw[QUALITY_SVR_MAX_REGRESSORS];

    for (int i = 0; i < model->nb_inputs; i++) {
        const int is_missing = correction && i == model->chroma_input && inputs[i] == 0;
        const double input =
            is_missing ? correction - correction * inputs[model->detail_input] : inputs[i];

        normalised[i] = model->slopes[1 + i] * input + model->intercepts[1 + i];
    }
    ff_quality_svr_predict(&model->svr, normalised, raw);
    for (int i = 0; i < nb_regressors; i++) {
        raw[i]    = (raw[i] - model->intercepts[0]) / model->slopes[0];
        scores[i] = map_score(&model->maps[i], raw[i]);
    }
    /* The first member was trained on all the data, so it is no bootstrap sample. */
    if (nb_regressors > 1)
        describe_spread(&model->maps[1], raw + 1, nb_regressors - 1, scores + nb_regressors);
}
