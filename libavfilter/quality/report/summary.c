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
#include <math.h>

#include "libavutil/bprint.h"
#include "libavutil/log.h"

#include "summary.h"

#define SUMMARY_DECIMALS 6

/* A gate fails where more of the reference than both of these has no distorted picture. */
#define MOST_MISSING_PERCENT 2
#define MOST_MISSING_FRAMES  2

/** Of a run with many shifts, the warning names only the first ones. */
#define SHIFTS_NAMED 8

static void describe_shifts(AVBPrint *text, const QualityReport *report)
{
    for (int i = 0; i < FFMIN(report->nb_shifts, SHIFTS_NAMED); i++)
        av_bprintf(text, "%s %+d at frame %" PRId64, i ? "," : "The pictures shift by",
                   report->shifts[i].size, report->shifts[i].frame);
    if (report->nb_shifts > SHIFTS_NAMED)
        av_bprintf(text, " and %d more times", report->nb_shifts - SHIFTS_NAMED);
    if (report->nb_shifts)
        av_bprintf(text, ", and the pairs follow them; sync=pts or sync=index would not. ");
}

static void print_pairing(const QualityReport *report, const QualityPairing *pairing)
{
    const QualityCounts *counts    = &report->counts;
    const int64_t lone_distorted   = ff_quality_unpaired(counts, QUALITY_DISTORTED);
    const int64_t lone_reference   = ff_quality_unpaired(counts, QUALITY_REFERENCE);
    const int64_t reference_beyond = counts->frames[QUALITY_REFERENCE] - 1 - pairing->cursor;
    const int equal_counts =
        counts->frames[QUALITY_DISTORTED] == counts->frames[QUALITY_REFERENCE] &&
        !report->config.offset;
    const int has_holes =
        ff_quality_coverage_missing(&report->coverage, NULL).frames > MOST_MISSING_FRAMES;
    /* A rate conversion drops and repeats frames by design. */
    const int suspect =
        lone_distorted || (pairing->ratio ? (double)reference_beyond > 2 * pairing->ratio + 4
                                          : lone_reference || counts->repeated);
    AVBPrint shifts;

    av_bprint_init(&shifts, 0, AV_BPRINT_SIZE_AUTOMATIC);
    describe_shifts(&shifts, report);
    if (suspect || pairing->ratio || counts->moved)
        av_log(report->config.log_ctx, suspect || report->nb_shifts ? AV_LOG_WARNING : AV_LOG_INFO,
               "%sThe distorted input has %s%" PRId64 " frames and the reference %s%" PRId64
               ". Pairs: %" PRId64 ", moved by content: %" PRId64
               ", with a repeated reference: %" PRId64 ". Unpaired: %" PRId64
               " distorted and %" PRId64 " reference frames.\n",
               shifts.str, pairing->tracks[QUALITY_DISTORTED].ended ? "" : "at least ",
               counts->frames[QUALITY_DISTORTED],
               pairing->tracks[QUALITY_REFERENCE].ended ? "" : "at least ",
               counts->frames[QUALITY_REFERENCE], counts->pairs, counts->moved, counts->repeated,
               lone_distorted, lone_reference);

    if (suspect && !report->nb_shifts && (pairing->ratio || equal_counts))
        av_log(
            report->config.log_ctx, AV_LOG_WARNING,
            "If both inputs hold the same frames, the timestamps or the rate of one are wrong, as "
            "those of raw video often are. Use sync=index, or -framerate.\n");
    if (has_holes && !suspect)
        av_log(report->config.log_ctx, AV_LOG_WARNING,
               "The distorted input lacks more frames than its rate explains. The scores do not "
               "cover those gaps.\n");
    if (counts->in_order && report->config.sync != QUALITY_SYNC_INDEX)
        av_log(report->config.log_ctx, AV_LOG_WARNING,
               "For lack of usable timestamps, %" PRId64 " frames were paired in order.\n",
               counts->in_order);
}

static void print_left_out(const QualityReport *report)
{
    int64_t left_out = 0;

    for (int i = 0; i < report->nb_columns; i++)
        left_out = FFMAX(left_out, report->scored - report->columns[i].summary.count);
    if (report->capped)
        av_log(report->config.log_ctx, AV_LOG_INFO,
               "%" PRId64 " of %" PRId64 " frames have a capped score, as identical pictures do.\n",
               report->capped, report->scored);
    if (left_out)
        av_log(report->config.log_ctx, AV_LOG_INFO,
               "The means leave out up to %" PRId64 " blank or capped frames that would flatter "
               "them. A log's pooled_metrics cover all frames.\n",
               left_out);
}

void ff_quality_summary_print(const QualityReport *report, const QualityPairing *pairing,
                              int complete)
{
    AVBPrint means;

    print_pairing(report, pairing);
    if (!report->scored || !report->columns[report->nb_columns - 1].all.count)
        return;
    print_left_out(report);

    av_bprint_init(&means, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (const QualityColumn *c = report->columns; c < report->columns + report->nb_columns; c++) {
        const double mean = (double)c->summary.of[QUALITY_MEAN] / QUALITY_SCORE_ONE;

        if (c->key->in_summary)
            av_bprintf(&means, " %s:%s", c->key->name,
                       ff_quality_number(mean, SUMMARY_DECIMALS).text);
    }
    av_log(report->config.log_ctx, AV_LOG_INFO, "Quality%s frames:%" PRId64 "%s\n", means.str,
           report->scored, complete ? "" : " (incomplete: the run was cut short)");
    av_bprint_finalize(&means, NULL);
}

static int has_demands(const QualityReport *report)
{
    return report->config.strict || report->config.gate.nb_conditions;
}

static int misses_strict(const QualityReport *report, enum QualityEnding ending)
{
    const QualityCounts *counts  = &report->counts;
    const int64_t lone_distorted = ff_quality_unpaired(counts, QUALITY_DISTORTED);
    const QualityMissing missing = ff_quality_coverage_missing(
        &report->coverage, ending == QUALITY_END_OF_INPUT ? counts : NULL);

    if (report->nb_shifts) {
        av_log(report->config.log_ctx, AV_LOG_ERROR,
               "strict is set, but the pictures shift by %+d at frame %" PRId64 ".\n",
               report->shifts[0].size, report->shifts[0].frame);
        return 1;
    }
    if (!missing.frames && lone_distorted <= ff_quality_coverage_surplus(&report->coverage))
        return 0;
    av_log(report->config.log_ctx, AV_LOG_ERROR,
           "strict is set, but %" PRId64 " distorted and %" PRId64
           " reference frames are unpaired.\n",
           lone_distorted, ff_quality_unpaired(counts, QUALITY_REFERENCE));
    return 1;
}

/** What an offset has skipped unasked is missing like anything else. */
static QualityMissing missing_in_all(const QualityReport *report)
{
    QualityCounts counts = report->counts;

    if (report->config.offset_was_found && counts.skipped[QUALITY_REFERENCE]) {
        counts.skipped[QUALITY_REFERENCE] = 0;
        counts.start                      = AV_NOPTS_VALUE;
    }
    return ff_quality_coverage_missing(&report->coverage, &counts);
}

/** A limit excuses what lies before the first pair and after the last, but not a hole. */
static int lacks_video(const QualityReport *report, enum QualityEnding ending)
{
    const QualityReportConfig *config = &report->config;
    const int limited                 = ending != QUALITY_END_OF_INPUT || config->shortest ||
                                        (config->offset && !config->offset_was_found);
    const QualityMissing missing =
        limited ? ff_quality_coverage_missing(&report->coverage, NULL) : missing_in_all(report);
    const int open_ended = !limited && report->counts.uncounted;
    const double percent = 100 * (double)missing.time / (double)FFMAX(missing.total_time, 1);

    /* Rounded, so that the rounding of timestamps does not decide. */
    if (!open_ended &&
        (missing.frames <= MOST_MISSING_FRAMES || rint(percent * 10) <= MOST_MISSING_PERCENT * 10))
        return 0;
    av_log(config->log_ctx, AV_LOG_ERROR,
           "The gate fails: %s%s %% of the reference (%" PRId64 " frames) has no distorted "
           "picture. If the distorted input is meant to be shorter, set shortest=1. If it is meant "
           "to hold pictures for longer, put fps=RATE before this filter to score them as shown.\n",
           open_ended ? "at least " : "", ff_quality_number(percent, 1).text, missing.frames);
    return 1;
}

static int misses_gate(const QualityReport *report, enum QualityEnding ending)
{
    const QualityReportConfig *config = &report->config;
    int missed                        = config->gate.nb_conditions && lacks_video(report, ending);

    for (int i = 0; report->scored && i < config->gate.nb_conditions; i++) {
        const QualityCondition *condition = &config->gate.conditions[i];

        missed |= ff_quality_condition_is_missed(
            condition, config->log_ctx, config->features,
            &ff_quality_report_column(report, condition->key)->summary);
    }
    return missed;
}

int ff_quality_summary_judge(const QualityReport *report, enum QualityEnding ending)
{
    void *log_ctx = report->config.log_ctx;
    int failed    = 0;

    if (ending == QUALITY_END_INTERRUPTED) {
        if (!has_demands(report))
            return 0;
        av_log(log_ctx, AV_LOG_ERROR, "The run was interrupted, so it cannot pass the gate.\n");
        failed = 1;
    }
    if (!report->counts.pairs) {
        av_log(
            log_ctx, AV_LOG_ERROR,
            "No frames could be paired: an input is empty, or sync and offset leave no overlap.\n");
        return AVERROR_INVALIDDATA;
    }
    if (!report->scored) {
        failed |= has_demands(report);
        av_log(log_ctx, failed ? AV_LOG_ERROR : AV_LOG_WARNING,
               "No frame was scored: enable and n_subsample leave none.\n");
    }
    failed |= report->config.strict && misses_strict(report, ending);
    failed |= misses_gate(report, ending);
    return failed ? AVERROR(ERANGE) : 0;
}
