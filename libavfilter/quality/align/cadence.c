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

#include "libavutil/common.h"

#include "cadence.h"

/** A picture that is closer by this share of the distance is taken whatever the cadence. */
#define MUCH_CLOSER 0.3
/** What is left of a misfit one frame later, so that the cadence can change at a splice. */
#define MEMORY 0.95
/** Of a misfit, for a cadence that FFmpeg's tools lead to. */
#define USUAL_WEIGHT 0.25
/** Of a misfit where an older picture is closer, since encoders save bits by keeping those. */
#define STALE_WEIGHT 0.25
/** More than rounding moves a time, in frames; a frame right at the lead is not before it. */
#define ROUNDING 1e-3

static double lead_of(int cadence, const QualitySearch *search, double ratio)
{
    /* Far enough for kept_position() to stop at the nth frame, while that is within reach. */
    const double in_order =
        0.5 + (FFABS(search->in_order) <= search->reach ? 2 * (double)search->in_order : 0);
    const double usual[QUALITY_NB_USUAL_CADENCES] = {
        0.5,                              /* the nearest: framestep, select */
        0.5 * ratio,                      /* fps */
        -QUALITY_MOST_OUTPUT_LAG * ratio, /* -r */
        -0.6 * ratio,                     /* -r with -fps_mode vfr */
        in_order,                         /* none: a rate is misstated */
    };

    if (cadence < QUALITY_NB_USUAL_CADENCES)
        return usual[cadence];
    return (cadence - QUALITY_NB_USUAL_CADENCES + 0.5) / QUALITY_CADENCE_STEPS - QUALITY_MAX_REACH;
}

static int kept_position(const QualitySearch *search, const double *times, double lead)
{
    const int in_order = (int)av_clip64(search->in_order, search->first, search->last);
    int position       = search->first;

    while (position < search->last && times[position + 1] + ROUNDING < lead)
        position++;
    /* Until it has reached its lead, a conversion neither drops nor repeats. */
    return in_order > 0 ? FFMIN(position, in_order) : FFMAX(position, in_order);
}

/** The share of a picture's distance by which the closest one is closer. */
static double excess(const QualitySearch *search, int position)
{
    const double least = search->distances[search->best], distance = search->distances[position];

    return distance > least ? 1 - least / distance : 0;
}

int ff_quality_cadences_choose(QualityCadences *cadences, const QualitySearch *search,
                               const double *times, double ratio)
{
    double *misfits = cadences->misfits;
    int fittest = 0, chosen = search->best;

    for (int i = 0; i < QUALITY_NB_CADENCES; i++) {
        const int position  = kept_position(search, times, lead_of(i, search, ratio));
        const double weight = (i < QUALITY_NB_USUAL_CADENCES ? USUAL_WEIGHT : 1) *
                              (position > search->best ? STALE_WEIGHT : 1);

        misfits[i] = MEMORY * misfits[i] + weight * excess(search, position);
        if (!i || misfits[i] < misfits[fittest]) {
            fittest = i;
            chosen  = position;
        }
    }
    return excess(search, chosen) < MUCH_CLOSER ? chosen : search->best;
}
