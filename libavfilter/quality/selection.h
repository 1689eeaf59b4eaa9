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
 * From the options metrics, feature and model to the features, models and keys of a run.
 */

#ifndef AVFILTER_QUALITY_SELECTION_H
#define AVFILTER_QUALITY_SELECTION_H

#include "libavfilter/avfilter.h"

#include "metrics/feature.h"
#include "model/set.h"
#include "options.h"

/** Fills empty sets, which need their uninit() even after a failure. Logs the reason for one. */
int ff_quality_select(void *log_ctx, const QualityOptions *options, QualityFeatureSet *features,
                      QualityModelSet *models);

/**
 * Takes those metrics out of options->metrics that the build or the size of the filter's
 * configured inputs rules out, and says so. If that would leave none, all stay, to be refused.
 *
 * @return whether any was taken out, or an error
 */
int ff_quality_select_possible(AVFilterContext *ctx, QualityOptions *options);

#endif /* AVFILTER_QUALITY_SELECTION_H */
