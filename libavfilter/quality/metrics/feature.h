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
 * Features: the things that are measured on pictures.
 *
 * VIF is a feature type, and VIF with a gain limit of 1 is an instance of it. The options and the
 * models ask for instances, and a QualityFeatureSet holds each distinct one once, with the keys
 * under which its scores are reported.
 */

#ifndef AVFILTER_QUALITY_METRICS_FEATURE_H
#define AVFILTER_QUALITY_METRICS_FEATURE_H

#include <stdint.h>

#include "list.h"

/* Limits of one feature type. A set can hold any number of instances and keys. */
#define QUALITY_MAX_PARAMETERS 16
#define QUALITY_MAX_OUTPUTS    8

#define QUALITY_ALL_OUTPUTS ((1u << QUALITY_MAX_OUTPUTS) - 1)

enum QualityParameterKind {
    QUALITY_REAL,
    QUALITY_INTEGER,
    QUALITY_BOOLEAN,
    QUALITY_CHOICE, ///< the value is an index into the choices
};

typedef struct QualityParameter {
    const char *name; ///< libvmaf's option
    const char *tag;  ///< marks a value other than the default in log names; may be NULL
    enum QualityParameterKind kind;
    double default_value, min, max;
    const char *const *choices; ///< ends with NULL
    /** If not 0, it only turns these outputs on, and does not tell instances apart. */
    unsigned outputs;
} QualityParameter;

enum QualityChromaUse {
    QUALITY_LUMA_ONLY,
    QUALITY_CHROMA_IF_ANY,
    QUALITY_CHROMA_ONLY, ///< not reported for gray pictures
};

enum QualityScale {
    QUALITY_HIGHER_IS_BETTER,
    QUALITY_DECIBELS, ///< higher is better, too
    QUALITY_LOWER_IS_BETTER,
};

typedef struct QualityOutput {
    const char *name;     ///< in metadata, the summary and gates
    const char *log_name; ///< libvmaf's, before any tags
    enum QualityChromaUse chroma;
    enum QualityScale scale;
} QualityOutput;

/** Makes a QualityOutput of a row of list.h. */
#define QUALITY_OUTPUT(name, log_name, chroma, scale) { #name, #log_name, chroma, scale },

typedef struct QualityScore {
    double value; ///< always finite
    int capped;   ///< the formula gave more than the ceiling, or no number
} QualityScore;

typedef struct QualityFeature QualityFeature;
struct QualityPlan;
struct QualitySetup;

typedef struct QualityFeatureType {
    const char *name;
    const char *libvmaf_name;
    /* Each list ends at the first unnamed entry. Tags follow the order of the parameters. */
    QualityParameter parameters[QUALITY_MAX_PARAMETERS + 1];
    QualityOutput outputs[QUALITY_MAX_OUTPUTS + 1];
    unsigned untagged; ///< bit n is set if the log name of output n takes no tags

    /** Logs why the parameters do not go together, and fails. May be NULL. */
    int (*check)(void *log_ctx, const QualityFeature *feature);

    /** The least width and height of the luma plane. May be NULL. */
    void (*min_size)(const struct QualitySetup *setup, const QualityFeature *feature, int *width,
                     int *height);

    /** For any other limit on the size: logs it, and fails. May be NULL. */
    int (*check_size)(void *log_ctx, const struct QualitySetup *setup,
                      const QualityFeature *feature);

    /**
     * Reserves results for each instance, and adds the passes that produce them. It gets all
     * instances of the type at once, so that they can share passes.
     *
     * This and score() are NULL for motion, which no single pair of pictures decides.
     */
    void (*plan)(struct QualityPlan *plan, const QualityFeature *const *features, int count);

    /** Turns an instance's results into a score for each wanted output, at the output's index. */
    void (*score)(const struct QualitySetup *setup, const QualityFeature *feature,
                  const int64_t *results, QualityScore *scores);

    /** In place of score(), if that would keep a GPU waiting. It runs on any thread, and may fail. */
    int (*slow_score)(const struct QualitySetup *setup, const QualityFeature *feature,
                      const int64_t *results, QualityScore *scores);
} QualityFeatureType;

struct QualityFeature {
    const QualityFeatureType *type;
    double parameters[QUALITY_MAX_PARAMETERS];
    /** The least depth into which an input is scaled for it. Equal instances take the largest. */
    int min_scaled_depth;

    /* Filled in by the set. */
    int index;
    int depth_conflict;            ///< it is also asked for with a lower min_scaled_depth
    unsigned wanted;               ///< bit n is set if output n has a key
    int keys[QUALITY_MAX_OUTPUTS]; ///< for wanted outputs, indices into the set's keys
};

/** A score that a run reports. */
typedef struct QualityKey {
    char *name; ///< in metadata, after "lavfi.quality."; NULL for a key that only logs have
    char *log_name;
    int in_summary;
    enum QualityChromaUse chroma;
    enum QualityScale scale;
} QualityKey;

/** Starts zeroed. Adding to it never moves an instance, nor changes the index of a key. */
typedef struct QualityFeatureSet {
    QualityFeature **features;
    int nb_features;
    QualityKey *keys;
    int nb_keys;
} QualityFeatureSet;

#define X(name, help) extern const QualityFeatureType ff_quality_##name;
QUALITY_FEATURE_TYPES(X)
#undef X

/** For the alignment; it has no outputs. */
extern const QualityFeatureType ff_quality_thumbnail;

/** Finds a type by libvmaf's name for it; NULL if there is none. */
const QualityFeatureType *ff_quality_feature_type(const char *libvmaf_name);

/** An instance with the default parameters, to be adjusted and added to a set. */
QualityFeature ff_quality_feature(const QualityFeatureType *type);

/** Sets a parameter from text. Logs the reason for refusing its name or value. */
int ff_quality_feature_parse(void *log_ctx, QualityFeature *feature, const char *name,
                             const char *value);

/**
 * Adds an instance unless the set has an equal one, and makes keys for the given outputs.
 *
 * @param outputs   bit n selects output n
 * @param on_frames whether the keys go into metadata and the summary, besides logs
 * @return the index of the instance in the set, or an error
 */
int ff_quality_features_add(void *log_ctx, QualityFeatureSet *set, const QualityFeature *feature,
                            unsigned outputs, int on_frames);

/** Adds a key with copies of the names, of which the first may be NULL. Returns its index. */
int ff_quality_features_add_key(QualityFeatureSet *set, const char *name, const char *log_name);

void ff_quality_features_uninit(QualityFeatureSet *set);

#endif /* AVFILTER_QUALITY_METRICS_FEATURE_H */
