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
 * Support vector regression with a Gaussian kernel, read from libsvm's text format.
 *
 * The regressors of a bootstrap collection are trained on samples of one data set, so they have
 * most of their support vectors in common. Each distinct vector's kernel is evaluated once.
 */

#ifndef AVFILTER_QUALITY_MODEL_SVR_H
#define AVFILTER_QUALITY_MODEL_SVR_H

#define QUALITY_SVR_MAX_INPUTS     16
#define QUALITY_SVR_MAX_REGRESSORS 128
#define QUALITY_SVR_MAX_VECTORS    32768 ///< of all regressors together

/** No number of a model may exceed this in magnitude, so that predictions cannot overflow. */
#define QUALITY_MODEL_MAX_NUMBER 1e9

typedef struct QualitySvr {
    int nb_inputs;
    int nb_regressors;
    int nb_vectors; ///< distinct ones, padded with some of no weight
    double gamma;
    double rho[QUALITY_SVR_MAX_REGRESSORS];
    double *vectors; ///< [input][vector]
    double *weights; ///< [regressor][vector]
} QualitySvr;

/**
 * Reads one text for each regressor. They must agree on gamma.
 * The result needs ff_quality_svr_uninit() even after a failure.
 *
 * @return 0, AVERROR(ENOMEM), or AVERROR_INVALIDDATA with the reason in *error
 */
int ff_quality_svr_init(QualitySvr *svr, int nb_inputs, const char *const *texts, int nb_texts,
                        const char **error);

/** Gives one output for each regressor, with the same bits wherever doubles are IEEE 754's. */
void ff_quality_svr_predict(const QualitySvr *svr, const double *inputs, double *outputs);

void ff_quality_svr_uninit(QualitySvr *svr);

#endif /* AVFILTER_QUALITY_MODEL_SVR_H */
