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

#include "drift.h"

/** A picture is clearly closer than another below this share of its distance. */
#define CLEARLY_CLOSER 0.9
/** Searches that must agree, so that chance finds in still or noisy scenes prove nothing. */
#define EVIDENCE 8
/** The same where no search has ever disagreed. */
#define UNANIMOUS_EVIDENCE 4

static int clearly_closer_than(const QualitySearch *search, int position)
{
    return search->distances[search->best] < CLEARLY_CLOSER * search->distances[position];
}

int ff_quality_drift_update(QualityDrift *drift, const QualitySearch *search)
{
    const int at_limit = FFABS(search->best) == search->reach;

    drift->searches++;
    drift->in_order_run = search->best == search->in_order ? drift->in_order_run + 1 : 0;

    /* Frame follows frame, with none dropped or repeated, until the timestamps are left behind. */
    if (at_limit && drift->in_order_run >= av_clip64(drift->searches, UNANIMOUS_EVIDENCE, EVIDENCE))
        return 1;
    if (FFABS(search->in_order) <= search->reach)
        return 0;

    /* After a still opening the right picture may already be out of reach; the closest one is
     * then mostly the last one on the way to it. */
    drift->far_searches++;
    if (at_limit && clearly_closer_than(search, 0))
        drift->confidence--;
    else if (clearly_closer_than(search, search->first) && clearly_closer_than(search, search->last))
        drift->confidence++;
    return drift->confidence <= -EVIDENCE;
}

int ff_quality_drift_with_equal_counts(const QualityDrift *drift)
{
    return 2 * drift->confidence < drift->far_searches;
}
