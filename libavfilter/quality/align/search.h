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
 * What the pictures say about the pairs. Frames are named by their indices.
 */

#ifndef AVFILTER_QUALITY_ALIGN_SEARCH_H
#define AVFILTER_QUALITY_ALIGN_SEARCH_H

#include "libavutil/common.h"

#include "pairing.h"

/** The distorted frames that can have one candidate in common, where they are far apart. */
#define QUALITY_OVERLAP 3
/** What rounding to AV_TIME_BASE can add to a difference of differences. */
#define QUALITY_TIME_ROUNDING 4

/** Below this pace a frame begins to count as frozen. */
#define QUALITY_FROZEN_PACE 0.075

#define DISTORTED(p, index) ff_quality_frame(p, QUALITY_DISTORTED, index)
#define REFERENCE(p, index) ff_quality_frame(p, QUALITY_REFERENCE, index)

typedef struct QualityMatch {
    int64_t reference; ///< outside the reference input if there is none
    int shift;         ///< by which the distorted input's clock must move
    int misstated;     ///< the frames go on in order, whatever the rates say
} QualityMatch;

/** The nearest reference frame whose thumbnail is known and not skipped. There must be one. */
static inline int64_t ff_quality_known(const QualityPairing *p, int64_t reference)
{
    const QualityTrack *track = &p->tracks[QUALITY_REFERENCE];

    return av_clip64(reference, FFMAX(track->skip, track->count - track->size), track->count - 1);
}

static inline const QualityThumbnail *ff_quality_shown(const QualityPairing *p, int64_t reference)
{
    return &REFERENCE(p, ff_quality_known(p, reference))->thumbnail;
}

/** A conversion may keep any frame, so there even brightness must tell them apart. */
static inline double ff_quality_cost(const QualityPairing *p, int64_t distorted, int64_t reference)
{
    return ff_quality_picture_cost(&DISTORTED(p, distorted)->thumbnail,
                                   ff_quality_shown(p, reference), p->ratio > 0);
}

/** What a distorted frame's motion costs, given its partner and those of the two before it. */
double ff_quality_step_cost(const QualityPairing *p, int64_t distorted, const int64_t partners[3]);

/** A frame that stands still says nothing against its timestamp. From 0 for such a one, to 1. */
static inline double ff_quality_liveliness(const QualityFrame *distorted)
{
    return FFMIN(distorted->pace / QUALITY_FROZEN_PACE, 1);
}

static inline void ff_quality_release(QualityTrack *track, int64_t index)
{
    AVFrame **frame = &track->frames[index & (track->size - 1)].frame;

    track->held -= !!*frame;
    av_frame_free(frame);
}

/** Forgets all paths, and starts again at a distorted frame. */
void ff_quality_search_start(QualityPairing *p, int64_t first);

/** Extends the paths by p->searched, whose candidates must all have been pushed. */
void ff_quality_search_add(QualityPairing *p);

/** Follows the cheapest path back to p->next. */
QualityMatch ff_quality_search_match(const QualityPairing *p);

/**
 * Where a conversion keeps one frame in very many, not all candidates can be held. This frees those
 * that neither look like one of the next QUALITY_OVERLAP frames nor are a usual choice for one.
 */
void ff_quality_search_thin(QualityPairing *p);

/** At the end of both inputs, fails if a shift that was too faint to follow has spoilt the pairs. */
int ff_quality_review(const QualityPairing *p);

int ff_quality_refuse_rates(QualityPairing *p);

#endif /* AVFILTER_QUALITY_ALIGN_SEARCH_H */
