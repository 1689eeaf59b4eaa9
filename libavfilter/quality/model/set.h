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
 * The `model` and `feature` options, in the syntax of FFmpeg's libvmaf filter: entries separated
 * by '|', each a list of key=value separated by ':'.
 *
 * A model adds the features that it reads to a feature set, and keys for its own scores.
 */

#ifndef AVFILTER_QUALITY_MODEL_SET_H
#define AVFILTER_QUALITY_MODEL_SET_H

#include "libavfilter/quality/metrics/feature.h"

#include "model.h"

#define QUALITY_DEFAULT_MODEL "vmaf_v0.6.1"

#define QUALITY_MAX_LIST_ENTRIES 32

/** A model and its place in a feature set. */
typedef struct QualityNamedModel {
    QualityModel model;
    char name[64];
    int input_keys[QUALITY_SVR_MAX_INPUTS];
    int first_key; ///< of its scores, which have consecutive keys
} QualityNamedModel;

/** Starts zeroed. */
typedef struct QualityModelSet {
    QualityNamedModel *models[QUALITY_MAX_LIST_ENTRIES];
    int nb_models;
} QualityModelSet;

/**
 * Loads the models of a list. Logs the reason for a failure.
 *
 * @param all_outputs whether their features report all outputs, as libvmaf's logs do, or only
 *                    those that the models read, which can be less work
 */
int ff_quality_models_add(void *log_ctx, QualityModelSet *models, QualityFeatureSet *features,
                          const char *list, int all_outputs);

/** Adds the features of a list, with all their outputs. Logs the reason for a failure. */
int ff_quality_features_add_list(void *log_ctx, QualityFeatureSet *features, const char *list);

/** Gives an instance the options of the list's first entry for its type, if there is one. */
int ff_quality_feature_adjust(void *log_ctx, QualityFeature *feature, const char *list);

/** Refuses a set in which two keys would be reported under one name. */
int ff_quality_features_check_names(void *log_ctx, const QualityFeatureSet *features);

/** Takes a frame's scores by key, and fills in those of the models from those of the features. */
void ff_quality_models_score(const QualityModelSet *models, QualityScore *scores);

void ff_quality_models_uninit(QualityModelSet *models);

#endif /* AVFILTER_QUALITY_MODEL_SET_H */
