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
 * Scores the parts of a job side by side, and merges them in order.
 */

#ifndef FFTOOLS_QUALITY_SCORE_SPLIT_H
#define FFTOOLS_QUALITY_SCORE_SPLIT_H

#include "cuts.h"

/**
 * Gives each encode the result of a sequential run. An encode whose parts fail or do not fit
 * together is left with the status SCORE_NOT_SPLIT.
 */
void score_split_run(const ScoreGroup *group, const ScoreCuts *cuts, const ScoreDevices *devices);

#define SCORE_NOT_SPLIT FFERRTAG('S', 'P', 'L', 'T')

#endif /* FFTOOLS_QUALITY_SCORE_SPLIT_H */
