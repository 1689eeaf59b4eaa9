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
 * Turns the frames of the two inputs into jobs.
 */

#ifndef AVFILTER_QUALITY_ALIGN_FEED_H
#define AVFILTER_QUALITY_ALIGN_FEED_H

#include "libavfilter/quality/convert.h"
#include "libavfilter/quality/options.h"
#include "libavfilter/quality/ring.h"

#include "check.h"
#include "pairing.h"

typedef struct QualityFeed {
    AVFilterContext *ctx;
    const QualityOptions *options;
    QualityConverter converter;
    QualityPairCheck check;
    QualityPairing pairing;
    QualityFeatureSet luma_error;
    QualityRing matcher; ///< measures luma differences for the pairing

    /* The frames that the pairing still needs, by index modulo QUALITY_WINDOW. */
    AVFrame *frames[QUALITY_NB_INPUTS][QUALITY_WINDOW];
    int64_t dropped[QUALITY_NB_INPUTS];
    int disabled[QUALITY_WINDOW]; ///< by the timeline, for distorted frames
    AVFrame *kept;                ///< one that it needs for longer

    QualityJob job;           ///< the next one, until the ring takes it
    enum QualityInput wanted; ///< after AVERROR(EAGAIN)
    int ended;
    int64_t end_pts; ///< of the output, once it has ended
} QualityFeed;

/** The inputs must be configured. */
int ff_quality_feed_init(QualityFeed *feed, AVFilterContext *ctx, const QualityBackend *backend,
                         const QualityOptions *options);

/**
 * Fills feed->job, unless it is still full. Never requests a frame.
 *
 * @return AVERROR(EAGAIN) for want of a frame, AVERROR_EOF at the end
 */
int ff_quality_feed_next(QualityFeed *feed);

/** Frees all frames. Accepts a zeroed feed, and may be called twice. */
void ff_quality_feed_uninit(QualityFeed *feed);

#endif /* AVFILTER_QUALITY_ALIGN_FEED_H */
