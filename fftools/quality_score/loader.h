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
 * Decodes single frames again, for pairs that no part has scored.
 *
 * It starts where the frame's part did, since only those starts are known to give the right pictures.
 */

#ifndef FFTOOLS_QUALITY_SCORE_LOADER_H
#define FFTOOLS_QUALITY_SCORE_LOADER_H

#include "cuts.h"

/** The caller sets the first members, and leaves the others zeroed. */
typedef struct ScoreLoader {
    const ScoreFile *file, *source;
    const char *filters;
    const ScoreCuts *cuts;
    int64_t lead;

    ScoreDecoder *decoder;
    ScoreChain chain;
    int64_t position;   ///< the time of the last frame decoded
    AVFrame *recent[8]; ///< that were asked for; motion asks again
    int64_t loaded, decoded;
} ScoreLoader;

/** Fills an empty frame. */
int score_loader_load(ScoreLoader *loader, const AVFrame *stand_in, AVFrame *frame);

/** Frees its decoder and its frames. It can still be used. */
void score_loader_close(ScoreLoader *loader);

#endif /* FFTOOLS_QUALITY_SCORE_LOADER_H */
