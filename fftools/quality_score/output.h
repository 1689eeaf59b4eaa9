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
 * The results, for people and for programs.
 */

#ifndef FFTOOLS_QUALITY_SCORE_OUTPUT_H
#define FFTOOLS_QUALITY_SCORE_OUTPUT_H

#include "request.h"
#include "routes.h"

/** Says on standard error what was adjusted, and what went wrong. */
void score_print_remarks(const ScoreRequest *request);

void score_print_table(const ScoreRequest *request);

void score_print_json(const ScoreRequest *request);

void score_print_devices(const ScoreDevices *devices, int json);

#endif /* FFTOOLS_QUALITY_SCORE_OUTPUT_H */
