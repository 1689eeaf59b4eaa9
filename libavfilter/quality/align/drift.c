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
/** Probes that must agree, so that one frozen picture proves nothing. */
#define PROBE_EVIDENCE 2

static int clearly_closer_than(const QualitySearch *search, int position)
{
    return search->distances[search->best] < CLEARLY_CLOSER * search->distances[position];
}

/**
 * After a still opening the right picture may already be out of reach, and the closest one is then
 * mostly the last one on the way to it. But in slow scenes a starved encoder goes on showing old
 * pictures too, so only probes can tell of a drift backwards.
 */
static int vote(const QualitySearch *search)
{
    if (search->in_order < 0)
        return 0;
    return search->best == search->reach ? clearly_closer_than(search, 0)
                                         : -clearly_closer_than(search, search->last);
}

int ff_quality_drift_update(QualityDrift *drift, const QualitySearch *search)
{
    /* Old pictures make a cadence that lags seem to fit, so there it is no evidence. */
    const int found = search->in_order > 0 ? search->chosen : search->best;

    drift->searches++;
    /* Once the reference has ended, the nearest frame stands still. */
    if (search->last > 0)
        drift->in_order_distance = FFABS(search->in_order);
    drift->in_order_run = found == search->in_order ? drift->in_order_run + 1 : 0;

    /* Frame follows frame, with none dropped or repeated, until the timestamps are left behind. */
    if (FFABS(found) == search->reach &&
        drift->in_order_run >= av_clip64(drift->searches, UNANIMOUS_EVIDENCE, EVIDENCE))
        return 1;
    if (FFABS(search->in_order) <= search->reach)
        return 0;

    drift->far_searches++;
    drift->clear_finds +=
        clearly_closer_than(search, search->first) && clearly_closer_than(search, search->last);
    drift->suspicion += vote(search);
    return drift->suspicion >= EVIDENCE;
}

int ff_quality_drift_probe(QualityDrift *drift, double distance, double closest)
{
    drift->probe_votes +=
        (distance < CLEARLY_CLOSER * closest) - (closest < CLEARLY_CLOSER * distance);
    return drift->probe_votes >= PROBE_EVIDENCE;
}

int ff_quality_drift_conclude(const QualityDrift *drift, int64_t count_difference)
{
    if (drift->probe_votes > 0)
        return 1;
    /* A true conversion makes the counts differ by about in_order_distance. */
    return 4 * count_difference < drift->in_order_distance &&
           2 * drift->clear_finds < drift->far_searches;
}
