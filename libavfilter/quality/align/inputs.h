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
 * Reads the filter's two inputs, and turns their frames into jobs.
 *
 * On its way to the pairing each frame has its thumbnail made, on its own device. A job makes those
 * of two successive frames, since submissions are slow, and the next is started before one is needed.
 */

#ifndef AVFILTER_QUALITY_ALIGN_INPUTS_H
#define AVFILTER_QUALITY_ALIGN_INPUTS_H

#include "libavfilter/quality/convert.h"
#include "libavfilter/quality/options.h"
#include "libavfilter/quality/ring.h"

#include "check.h"
#include "pairing.h"

typedef struct QualityReader {
    /** Of the frames taken from the link, number is the count, and unscored has a bit for each. */
    QualityJob job;
    QualityRing ring;
    QualityFrame done[2]; ///< with thumbnails, until the pairing asks for them
    int status;           ///< of the link, once it has no more frames
} QualityReader;

typedef struct QualityInputs {
    AVFilterContext *ctx;
    const QualityOptions *options;
    QualityConverter converter;
    QualityFeatureSet thumbnail;
    QualityReader readers[QUALITY_NB_INPUTS];
    QualityPairing pairing;
    QualityPairCheck check;

    QualityJob job;           ///< the next one, until the pipeline takes it
    enum QualityInput wanted; ///< after AVERROR(EAGAIN)
    int ended;
    int64_t end_pts; ///< of the output, once it has ended
} QualityInputs;

/** The links must be configured. ff_quality_inputs_uninit() follows even a failure. */
int ff_quality_inputs_init(QualityInputs *inputs, AVFilterContext *ctx,
                           const QualityBackend *backend, const QualityOptions *options);

/**
 * Fills inputs->job, unless it is still full. Never requests a frame.
 *
 * @return AVERROR(EAGAIN) for want of a frame, AVERROR_EOF at the end
 */
int ff_quality_inputs_next(QualityInputs *inputs);

/** Frees all frames. Accepts zeroed inputs, and may be called twice. */
void ff_quality_inputs_uninit(QualityInputs *inputs);

#endif /* AVFILTER_QUALITY_ALIGN_INPUTS_H */
