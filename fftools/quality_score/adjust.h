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
 * Does by itself what the filter's errors would ask of a user, and notes what it did.
 */

#ifndef FFTOOLS_QUALITY_SCORE_ADJUST_H
#define FFTOOLS_QUALITY_SCORE_ADJUST_H

#include "request.h"
#include "routes.h"

/** Settles what the first frames show: shapes and, if asked to, colours. */
int score_adjust_before(ScoreFile *source, ScoreEncode *encode, ScoreRoute route);

/**
 * Follows the advice in an encode's result, unless the user has settled that matter or it has been
 * followed before.
 *
 * @return 1 if the encode is to be scored again, else 0 or an error
 */
int score_adjust_after(ScoreFile *source, ScoreEncode *encode, ScoreRoute route);

#endif /* FFTOOLS_QUALITY_SCORE_ADJUST_H */
