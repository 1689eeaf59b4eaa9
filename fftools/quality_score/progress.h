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
 * A line on the terminal with the share that is done and the time left.
 */

#ifndef FFTOOLS_QUALITY_SCORE_PROGRESS_H
#define FFTOOLS_QUALITY_SCORE_PROGRESS_H

#include <stdint.h>

/** @param frames the source's that are to be read, as estimated; 0 if that is not known */
void score_progress_start(const char *backend, int64_t frames);

/** Any thread may count a frame. Does nothing unless a line is started. */
void score_progress_step(void);

void score_progress_end(void);

#endif /* FFTOOLS_QUALITY_SCORE_PROGRESS_H */
