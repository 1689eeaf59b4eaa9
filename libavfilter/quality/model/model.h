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
 * A VMAF model: the features that it needs, and the function from their values to its scores.
 */

#ifndef AVFILTER_QUALITY_MODEL_MODEL_H
#define AVFILTER_QUALITY_MODEL_MODEL_H

#include <stddef.h>

#include "libavutil/dict.h"

#include "svr.h"

#define QUALITY_MODEL_MAX_KNOTS 10

/** What a bootstrap collection gives after the score of each of its members. */
enum QualityBootstrapScore {
    QUALITY_BOOTSTRAP_BAGGING,
    QUALITY_BOOTSTRAP_STDDEV,
    QUALITY_BOOTSTRAP_CI_LOW,
    QUALITY_BOOTSTRAP_CI_HIGH,
    QUALITY_NB_BOOTSTRAP_SCORES,
};

#define QUALITY_MODEL_MAX_SCORES (QUALITY_SVR_MAX_REGRESSORS + QUALITY_NB_BOOTSTRAP_SCORES)

typedef struct QualityModelInput {
    char name[80];         ///< as in the file, such as VMAF_integer_feature_adm2_score
    AVDictionary *options; ///< of the feature that computes it
} QualityModelInput;

/** From a regressor's result to a score: a polynomial, a polyline, and limits. */
typedef struct QualityScoreMap {
    int transform; ///< whether all but the clipping applies
    double polynomial[3];
    int nb_knots;
    double knots[QUALITY_MODEL_MAX_KNOTS][2];
    int never_higher, never_lower; ///< than the result before the transform
    double clip[2];                ///< may be infinite
} QualityScoreMap;

typedef struct QualityModel {
    int nb_inputs;
    QualityModelInput inputs[QUALITY_SVR_MAX_INPUTS];
    /* Bring the score, and then each input, to the regressors' range. */
    double slopes[1 + QUALITY_SVR_MAX_INPUTS];
    double intercepts[1 + QUALITY_SVR_MAX_INPUTS];

    /** Unless this is 0, a chroma input of exactly 0 is estimated from the detail input. */
    double chroma_correction;
    int chroma_input, detail_input;

    QualitySvr svr; ///< a model with several regressors is a bootstrap collection
    QualityScoreMap maps[QUALITY_SVR_MAX_REGRESSORS];
} QualityModel;

/** What a user may change about a model's scale. */
enum QualityModelFlags {
    QUALITY_MODEL_ENABLE_TRANSFORM = 1 << 0,
    QUALITY_MODEL_DISABLE_CLIP     = 1 << 1,
};

/* The next three take a zeroed model, which needs ff_quality_model_uninit() even after a failure.
 * They log the reason for one. */

/** Reads libvmaf's JSON format from size bytes that a null byte follows. */
int ff_quality_model_parse(QualityModel *model, void *log_ctx, const char *label, const char *text,
                           size_t size, int flags);

int ff_quality_model_load_file(QualityModel *model, void *log_ctx, const char *path, int flags);

int ff_quality_model_load_builtin(QualityModel *model, void *log_ctx, const char *version,
                                  int flags);

/** Whether this build has the model of that version. */
int ff_quality_model_is_builtin(const char *version);

int ff_quality_model_nb_scores(const QualityModel *model);

/** From finite inputs, gives the score of each regressor, then those of QualityBootstrapScore. */
void ff_quality_model_predict(const QualityModel *model, const double *inputs, double *scores);

void ff_quality_model_uninit(QualityModel *model);

#endif /* AVFILTER_QUALITY_MODEL_MODEL_H */
