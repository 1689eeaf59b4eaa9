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
 * The part of the pairing that looks at pictures, where the frame rates differ.
 *
 * Each function fails, with advice, once the pictures show that a rate is misstated.
 */

#ifndef AVFILTER_QUALITY_ALIGN_CONTENT_H
#define AVFILTER_QUALITY_ALIGN_CONTENT_H

#include "pairing.h"

/** Finds the next distorted frame's picture among the reference frames around the cursor. */
int ff_quality_content_find(QualityPairing *p, int64_t *found);

/** Finishes the probe if both its frames have come. Must follow each new reference frame. */
int ff_quality_content_finish_probe(QualityPairing *p);

/** Weighs what evidence there is when no more will come. */
int ff_quality_content_conclude(const QualityPairing *p);

#endif /* AVFILTER_QUALITY_ALIGN_CONTENT_H */
