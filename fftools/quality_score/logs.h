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
 * A log is written as a draft beside its file, and takes that file's place when it is finished.
 * These functions log the reason for a failure.
 */

#ifndef FFTOOLS_QUALITY_SCORE_LOGS_H
#define FFTOOLS_QUALITY_SCORE_LOGS_H

#include "request.h"

/**
 * Refuses a path that holds anything but a log, and makes an empty draft.
 *
 * @param token the same for all logs of this run, and for no other run
 */
int score_log_prepare(ScoreLog *log, unsigned token);

int score_log_publish(const ScoreLog *log);

/** Deletes the draft, if there still is one. A signal handler may call this. */
void score_log_discard(const ScoreLog *log);

void score_log_uninit(ScoreLog *log);

#endif /* FFTOOLS_QUALITY_SCORE_LOGS_H */
