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
 * Learns about the files from their first frames.
 */

#ifndef FFTOOLS_QUALITY_SCORE_PROBE_H
#define FFTOOLS_QUALITY_SCORE_PROBE_H

#include "request.h"

/** Probes all files side by side. One that cannot be read gets no first frame, and has errors. */
void score_probe(ScoreRequest *request);

/** The threads for each software decoder, when so many run at once. */
int score_decoder_threads(int nb_decoders);

void score_file_uninit(ScoreFile *file);

#endif /* FFTOOLS_QUALITY_SCORE_PROBE_H */
