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
 * Scores the encodes in as few passes as it can, and again where an adjustment calls for it.
 */

#ifndef FFTOOLS_QUALITY_SCORE_SCHEDULE_H
#define FFTOOLS_QUALITY_SCORE_SCHEDULE_H

#include "request.h"
#include "routes.h"

/** Gives every encode its result, and the source its messages. The source must be readable. */
int score_all(ScoreRequest *request, ScoreDevices *devices);

#endif /* FFTOOLS_QUALITY_SCORE_SCHEDULE_H */
