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
 * The command line.
 */

#ifndef FFTOOLS_QUALITY_SCORE_CLI_H
#define FFTOOLS_QUALITY_SCORE_CLI_H

#include "request.h"

/**
 * Fills a zeroed request, which is to be freed even after a failure. Logs what is wrong.
 *
 * @return AVERROR_EXIT after printing the help
 */
int score_parse_arguments(ScoreRequest *request, int argc, char **argv);

#endif /* FFTOOLS_QUALITY_SCORE_CLI_H */
