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

#include <inttypes.h>

#include "libavutil/avstring.h"

#include "summary.h"

#define SUMMARY_DECIMALS 6

static void print_pairing(const QualityReport *report, const QualityPairing *pairing)
{
    const QualityCounts *counts    = &report->counts;
    const int64_t lone_distorted   = ff_quality_unpaired(counts, QUALITY_DISTORTED);
    const int64_t lone_reference   = ff_quality_unpaired(counts, QUALITY_REFERENCE);
    const int64_t reference_beyond = counts->frames[QUALITY_REFERENCE] - 1 - pairing->cursor;
    const int equal_counts =
        counts->frames[QUALITY_DISTORTED] == counts->frames[QUALITY_REFERENCE] &&
        !report->options->offset;
    /* A rate conversion drops and repeats frames by design. */
    const int suspect =
        lone_distorted || (pairing->by_content ? reference_beyond > pairing->reach
                                               : lone_reference || counts->repeated);

    if (suspect || pairing->by_content || counts->moved)
        av_log(report->ctx, suspect ? AV_LOG_WARNING : AV_LOG_INFO,
               "The distorted input has %s%" PRId64 " frames and the reference %s%" PRId64
               ". Pairs: %" PRId64 ", moved by content: %" PRId64
               ", with a repeated reference: %" PRId64 ". Unpaired: %" PRId64
               " distorted and %" PRId64 " reference frames.\n",
               pairing->tracks[QUALITY_DISTORTED].ended ? "" : "at least ",
               counts->frames[QUALITY_DISTORTED],
               pairing->tracks[QUALITY_REFERENCE].ended ? "" : "at least ",
               counts->frames[QUALITY_REFERENCE], counts->pairs, counts->moved, counts->repeated,
               lone_distorted, lone_reference);

    if (suspect && (pairing->by_content || equal_counts))
        av_log(
            report->ctx, AV_LOG_WARNING,
            "If both inputs hold the same frames, the timestamps or the rate of one are wrong, as "
            "those of raw video often are. Use sync=index, or -framerate.\n");
    if (counts->in_order && report->options->sync != QUALITY_SYNC_INDEX)
        av_log(report->ctx, AV_LOG_WARNING,
               "For lack of usable timestamps, %" PRId64 " frames were paired in order.\n",
               counts->in_order);
}

void ff_quality_summary_print(const QualityReport *report, const QualityPairing *pairing,
                              int complete)
{
    char means[QUALITY_NB_METRICS * 64] = "";

    print_pairing(report, pairing);
    if (!report->scored)
        return;
    if (report->capped)
        av_log(report->ctx, AV_LOG_INFO,
               "%" PRId64 " of %" PRId64 " frames have a capped score, as identical pictures do; "
               "the caps count towards the means.\n",
               report->capped, report->scored);

    for (const QualityColumn *c = report->columns; c < report->columns + report->nb_columns; c++)
        if (c->key->in_summary)
            av_strlcatf(means, sizeof(means), " %s:%s", c->key->name,
                        ff_quality_number(ff_quality_pool_mean(&c->pool), SUMMARY_DECIMALS).text);
    av_log(report->ctx, AV_LOG_INFO, "Quality%s frames:%" PRId64 "%s\n", means, report->scored,
           complete ? "" : " (incomplete: the run was cut short)");
}

static int has_demands(const QualityReport *report)
{
    double minimum;

    for (int i = 0; i < report->features->nb_keys; i++)
        if (ff_quality_minimum(report->ctx, report->features->keys[i].name, &minimum))
            return 1;
    return report->options->strict;
}

static int misses_threshold(const QualityReport *report, const QualityColumn *column)
{
    const double mean = ff_quality_pool_mean(&column->pool);
    double minimum;

    if (!ff_quality_minimum(report->ctx, column->key->name, &minimum) || mean >= minimum)
        return 0;
    av_log(report->ctx, AV_LOG_ERROR, "The mean %s, %s, is below min_%s=%.10g.\n",
           column->key->name, ff_quality_number(mean, QUALITY_SCORE_DECIMALS).text,
           column->key->name, minimum);
    return 1;
}

int ff_quality_summary_judge(const QualityReport *report, enum QualityEnding ending)
{
    const QualityCounts *counts  = &report->counts;
    const int64_t lone_distorted = ff_quality_unpaired(counts, QUALITY_DISTORTED);
    const int64_t lone_reference = ff_quality_unpaired(counts, QUALITY_REFERENCE);
    int failed                   = 0;

    if (ending == QUALITY_END_INTERRUPTED) {
        if (!has_demands(report))
            return 0;
        av_log(report->ctx, AV_LOG_ERROR, "The run was interrupted, so it cannot pass the gate.\n");
        failed = 1;
    }
    if (!counts->pairs) {
        av_log(
            report->ctx, AV_LOG_ERROR,
            "No frames could be paired: an input is empty, or sync and offset leave no overlap.\n");
        return AVERROR_INVALIDDATA;
    }
    if (!report->scored) {
        failed = has_demands(report);
        av_log(report->ctx, failed ? AV_LOG_ERROR : AV_LOG_WARNING,
               "No frame was scored: enable and n_subsample leave none.\n");
    }
    if (report->options->strict && (lone_distorted || lone_reference)) {
        av_log(report->ctx, AV_LOG_ERROR,
               "strict is set, but %" PRId64 " distorted and %" PRId64
               " reference frames are unpaired.\n",
               lone_distorted, lone_reference);
        failed = 1;
    }
    for (int i = 0; report->scored && i < report->nb_columns; i++)
        failed |= misses_threshold(report, &report->columns[i]);
    return failed ? AVERROR(ERANGE) : 0;
}
