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
 * Notices when pairing by content cannot be right because a frame rate is misstated.
 */

#ifndef AVFILTER_QUALITY_ALIGN_DRIFT_H
#define AVFILTER_QUALITY_ALIGN_DRIFT_H

#include <stdint.h>

#include "search.h"

/** Starts zeroed. */
typedef struct QualityDrift {
    int64_t searches;
    int64_t in_order_run; ///< the latest searches in a row that found the nth frame for the nth
    int64_t in_order_distance; ///< how far from the nearest in time that frame last was
    int64_t far_searches;      ///< those for which that frame was out of reach
    int64_t clear_finds;       ///< those of them that found one picture closer than both ends
    int64_t suspicion;         ///< votes of those for drift, less votes against
    int64_t probe_votes;       ///< the same, of the probes
} QualityDrift;

/** Returns whether the pictures have been seen to drift away from their timestamps. */
int ff_quality_drift_update(QualityDrift *drift, const QualitySearch *search);

/**
 * The same after a probe: a comparison of the nth frames of the inputs, however far apart in time.
 *
 * @param closest what the search for that distorted frame has found
 */
int ff_quality_drift_probe(QualityDrift *drift, double distance, double closest);

/** The same, at the end, given by how many frames the lengths differ; INT_MAX if unknown. */
int ff_quality_drift_conclude(const QualityDrift *drift, int64_t count_difference);

#endif /* AVFILTER_QUALITY_ALIGN_DRIFT_H */
