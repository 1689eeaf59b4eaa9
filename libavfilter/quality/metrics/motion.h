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
 * Motion, VMAF's measure of how much the reference changes from frame to frame.
 *
 * It takes two steps. A back end measures the difference of two reference frames, which it is
 * given as a pair. The host then makes a frame's scores of the differences around that frame.
 */

#ifndef AVFILTER_QUALITY_METRICS_MOTION_H
#define AVFILTER_QUALITY_METRICS_MOTION_H

#include "plan.h"

/** The furthest that a frame is from the earlier one that it is compared with. */
#define MOTION_MAX_LAG 2
/** The differences that a frame's scores need, before and after its own. */
#define MOTION_BEFORE 2
#define MOTION_AFTER  MOTION_MAX_LAG

/** For a plan of its own, whose pairs are an earlier reference frame and a later one. */
extern const QualityFeatureType ff_quality_frame_difference;

/** The mean filtered difference, in 8-bit levels, from the results of such a plan. */
double ff_quality_motion_difference(const QualityPlan *plan, const int64_t *results);

/** How many frames apart the frames are that an instance of ff_quality_motion compares. */
int ff_quality_motion_lag(const QualityFeature *feature);

/**
 * Fills in the scores of an instance for one frame, each at the index of its key.
 *
 * @param differences differences[k] belongs to frame + k, for -MOTION_BEFORE <= k <= MOTION_AFTER
 * @param nb_frames   in the clip; any number above frame + lag if the clip goes on that far
 */
void ff_quality_motion_score(const QualityFeature *feature, const double *differences,
                             int64_t frame, int64_t nb_frames, QualityScore *scores);

#endif /* AVFILTER_QUALITY_METRICS_MOTION_H */
