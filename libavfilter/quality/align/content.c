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

#include <math.h>

#include "libavutil/avutil.h"
#include "libavutil/common.h"
#include "libavutil/log.h"

#include "content.h"

static int refuse_drift(const QualityPairing *p)
{
    av_log(p->config.log_ctx, AV_LOG_ERROR,
           "The pictures drift away from their timestamps: the distorted input claims %.5g fps "
           "and the reference %.5g fps, but one is not a rate conversion of the other. If they "
           "hold the same frames, set sync=index, or put -framerate with the true rate before a "
           "raw input. sync=pts trusts the timestamps.\n",
           av_q2d(p->config.rates[QUALITY_DISTORTED]), av_q2d(p->config.rates[QUALITY_REFERENCE]));
    return AVERROR_INVALIDDATA;
}

int ff_quality_content_finish_probe(QualityPairing *p)
{
    const int64_t distorted = p->probe.distorted, reference = distorted + p->config.offset;
    double distance;
    int ret;

    if (distorted < 0 || p->probe.closest < 0 || reference >= p->tracks[QUALITY_REFERENCE].count)
        return 0;
    p->probe.distorted = -1;
    if ((ret = p->config.measure(p->config.opaque, distorted, reference, 1, &distance)) < 0)
        return ret;
    return ff_quality_drift_probe(&p->drift, distance, p->probe.closest) ? refuse_drift(p) : 0;
}

/** Starts or advances a probe, once the nth reference frame is out of the search's reach. */
static int probe(QualityPairing *p, const QualitySearch *search)
{
    if (p->probe.distorted < 0 && FFABS(search->in_order) > p->reach) {
        const int ahead     = search->in_order > 0;
        const int64_t index = ahead ? p->next : p->cursor + search->first;
        const int ret =
            p->config.keep(p->config.opaque, ahead ? QUALITY_DISTORTED : QUALITY_REFERENCE, index);

        if (ret < 0)
            return ret;
        p->probe.distorted = ahead ? index : index - p->config.offset;
        p->probe.closest   = -1;
    }
    if (p->probe.distorted != p->next)
        return 0;
    p->probe.closest = search->distances[search->best];
    return ff_quality_content_finish_probe(p);
}

/** The closest picture or, if the reference has a steady rate, the one that fits the cadence. */
static int choose_position(QualityPairing *p, const QualitySearch *search)
{
    const int64_t stored_time = ff_quality_stamp(p, QUALITY_DISTORTED, p->next)->time;
    double storage[2 * QUALITY_MAX_REACH + 1], *times = storage + QUALITY_MAX_REACH;
    double distorted_period, reference_period, time;

    if (!p->tracks[QUALITY_DISTORTED].period || !p->tracks[QUALITY_REFERENCE].period || p->uneven ||
        stored_time == AV_NOPTS_VALUE)
        return search->best;

    distorted_period = AV_TIME_BASE / av_q2d(p->config.rates[QUALITY_DISTORTED]);
    reference_period = AV_TIME_BASE / av_q2d(p->config.rates[QUALITY_REFERENCE]);
    /* The conversion saw the time before a container rounded it. */
    time = rint((double)stored_time / distorted_period) * distorted_period;
    if (fabs(time - (double)stored_time) > QUALITY_TIME_TOLERANCE)
        time = (double)stored_time;

    for (int i = search->first; i <= search->last; i++) {
        const int64_t reference_time = ff_quality_stamp(p, QUALITY_REFERENCE, p->cursor + i)->time;

        if (reference_time == AV_NOPTS_VALUE)
            return search->best;
        times[i] = ((double)reference_time - time) / reference_period;
    }
    return ff_quality_cadences_choose(&p->cadences, search, times,
                                      distorted_period / reference_period);
}

int ff_quality_content_find(QualityPairing *p, int64_t *found)
{
    const QualityTrack *track = &p->tracks[QUALITY_REFERENCE];
    double distances[2 * QUALITY_MAX_REACH + 1];
    QualitySearch search = {
        .distances = distances + QUALITY_MAX_REACH,
        .first     = (int)FFMAX(-p->reach, track->oldest - p->cursor),
        .last      = (int)FFMIN(p->reach, track->count - 1 - p->cursor),
        .reach     = p->reach,
        .in_order  = p->next + p->config.offset - p->cursor,
    };
    const int ret = p->config.measure(p->config.opaque, p->next, p->cursor + search.first,
                                      search.last - search.first + 1,
                                      distances + QUALITY_MAX_REACH + search.first);

    if (ret < 0)
        return ret;
    /* Ties go by time. */
    for (int i = search.first; i <= search.last; i++) {
        const double distance = search.distances[i], least = search.distances[search.best];

        if (distance < least || (distance == least && FFABS(i) < FFABS(search.best)))
            search.best = i;
    }
    search.chosen = choose_position(p, &search);
    *found        = p->cursor + search.chosen;
    return ff_quality_drift_update(&p->drift, &search) ? refuse_drift(p) : probe(p, &search);
}

int ff_quality_content_conclude(const QualityPairing *p)
{
    const QualityTrack *distorted = &p->tracks[QUALITY_DISTORTED];
    const QualityTrack *reference = &p->tracks[QUALITY_REFERENCE];
    const int64_t difference = distorted->ended && reference->ended
                                   ? FFABS(distorted->count + p->config.offset - reference->count)
                                   : INT_MAX;

    return ff_quality_drift_conclude(&p->drift, difference) ? refuse_drift(p) : 0;
}
