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

#include "libavutil/dict.h"
#include "libavutil/pixdesc.h"

#include "report.h"

#define TIME_DECIMALS 6 ///< those of AV_TIME_BASE

void ff_quality_report_init(QualityReport *report, AVFilterContext *ctx, const char *backend,
                            const QualityFeatureSet *features, const QualityOptions *options)
{
    report->ctx      = ctx;
    report->options  = options;
    report->backend  = backend;
    report->scaler   = ff_quality_option_name("scaler", options->scaler);
    report->features = features;
}

static int add_columns(QualityReport *report, const QualitySetup *setup)
{
    const QualityKey *keys = report->features->keys;

    for (int place = 0; place < report->features->nb_keys; place++) {
        QualityColumn *column = &report->columns[report->nb_columns];
        double minimum;

        if (keys[place].chroma != QUALITY_CHROMA_ONLY || setup->nb_planes > 1) {
            *column = (QualityColumn){ .key = &keys[place] };
            snprintf(column->metadata_key, sizeof(column->metadata_key), "lavfi.quality.%s",
                     keys[place].name);
            report->nb_columns++;
        } else if (ff_quality_minimum(report->ctx, keys[place].name, &minimum)) {
            av_log(report->ctx, AV_LOG_ERROR, "min_%s is set, but gray pictures have no chroma.\n",
                   keys[place].name);
            return AVERROR(EINVAL);
        }
    }
    return 0;
}

static void explain_setup(const QualityReport *report, const QualitySetup *setup)
{
    const QualityLayout *distorted = &setup->inputs[QUALITY_DISTORTED];
    const QualityLayout *reference = &setup->inputs[QUALITY_REFERENCE];
    const QualityPlaneLayout *luma = &distorted->planes[0];

    if (luma->width != setup->width[0] || luma->height != setup->height[0])
        av_log(report->ctx, AV_LOG_INFO,
               "Scaling the distorted input from %dx%d to %dx%d with %s.\n", luma->width,
               luma->height, setup->width[0], setup->height[0], report->scaler);

    if (distorted->nb_planes != reference->nb_planes)
        av_log(report->ctx, AV_LOG_WARNING, "One input is gray, so only luma is scored.\n");
    else if (distorted->depth != reference->depth ||
             distorted->log2_chroma_w != reference->log2_chroma_w ||
             distorted->log2_chroma_h != reference->log2_chroma_h)
        av_log(report->ctx, AV_LOG_INFO,
               "Scoring %s against %s at %d bits, in the reference's subsampling.\n",
               av_get_pix_fmt_name(distorted->format), av_get_pix_fmt_name(reference->format),
               setup->depth);
}

int ff_quality_report_setup(QualityReport *report, const QualitySetup *setup)
{
    explain_setup(report, setup);
    if (report->nb_planes == setup->nb_planes)
        return 0;
    if (report->nb_planes) {
        av_log(report->ctx, AV_LOG_ERROR,
               "An input changes between gray and colour, so its scores cannot be pooled. "
               "Bring it to one format with scale and format, or choose metrics= of luma alone.\n");
        return AVERROR(EINVAL);
    }

    report->nb_planes = setup->nb_planes;
    return add_columns(report, setup);
}

static QualityNumber integer(int64_t value)
{
    return ff_quality_fixed(value, 0);
}

static int log_frame(QualityReport *report, const QualityPair *pair, const QualityFields *scores)
{
    static const char *const names[QUALITY_NB_INPUTS][2] = {
        { "frameNum", "timestamp" },
        { "referenceNum", "referenceTimestamp" },
    };
    QualityFields position;

    position.count = 0;
    for (int i = 0; i < QUALITY_NB_INPUTS; i++) {
        ff_quality_fields_add(&position, names[i][0], integer(pair->index[i]));
        if (pair->time[i] != AV_NOPTS_VALUE)
            ff_quality_fields_add(&position, names[i][1],
                                  ff_quality_fixed(pair->time[i], TIME_DECIMALS));
    }
    return ff_quality_log_frame(&report->log, &position, scores);
}

static int has_totals(const QualityReport *report)
{
    return report->log.file && report->log.writer->end;
}

static int score_frame(QualityReport *report, const QualityPlan *plan, const int64_t *results,
                       AVFrame *frame, QualityEntry *entry)
{
    QualityScore scores[QUALITY_MAX_KEYS];

    ff_quality_plan_score(plan, results, scores);
    entry->fields.count = 0;
    for (int i = 0; i < report->nb_columns; i++) {
        QualityColumn *column      = &report->columns[i];
        const QualityScore score   = scores[column->key - report->features->keys];
        const QualityNumber number = ff_quality_number(score.value, QUALITY_SCORE_DECIMALS);
        int ret =
            av_dict_set(&frame->metadata, column->metadata_key, number.text, AV_DICT_MATCH_CASE);

        if (ret < 0)
            return ret;
        entry->scores[i] = score;
        ff_quality_fields_add(&entry->fields, column->key->log_name, number);
    }
    return 0;
}

int ff_quality_report_frame(QualityReport *report, const QualityPlan *plan, const QualityJob *job,
                            const int64_t *results, QualityEntry *entry)
{
    const QualityOptions *options = report->options;
    int ret;

    /* No sooner, so that a command that fails before its first pair leaves an old log alone. */
    if (options->log_path && !report->log.file && job->pair.counts.pairs &&
        (ret = ff_quality_log_open(&report->log, report->ctx, options->log_path,
                                   options->log_format)) < 0)
        return ret;
    entry->pair   = job->pair;
    entry->scored = !!job->frames[QUALITY_REFERENCE];
    return entry->scored ? score_frame(report, plan, results, job->frames[QUALITY_DISTORTED], entry)
                         : 0;
}

int ff_quality_report_commit(QualityReport *report, const QualityEntry *entry)
{
    int capped = 0, ret;

    report->counts = entry->pair.counts;
    if (!entry->scored)
        return 0;
    /* Room is made first, so that the pools and the log come to hold the same frames. */
    for (int i = 0; has_totals(report) && i < report->nb_columns; i++)
        if ((ret = ff_quality_pool_reserve(&report->columns[i].pool)) < 0)
            return ret;
    if (report->log.file && (ret = log_frame(report, &entry->pair, &entry->fields)) < 0)
        return ret;

    for (int i = 0; i < report->nb_columns; i++) {
        ff_quality_pool_add(&report->columns[i].pool, entry->scores[i]);
        capped |= !!entry->scores[i].capped;
    }
    report->scored++;
    report->capped += capped;
    return 0;
}

static void list_pooled(QualityFields *list, QualityPool *pool)
{
#define ADD_SCORE(name, value)                                                                     \
    ff_quality_fields_add(list, name, ff_quality_number(value, QUALITY_SCORE_DECIMALS))
    ff_quality_pool_sort(pool);
    ADD_SCORE("min", pool->min);
    ADD_SCORE("max", pool->max);
    ADD_SCORE("mean", ff_quality_pool_mean(pool));
    ADD_SCORE("harmonic_mean", ff_quality_pool_harmonic_mean(pool));
    ADD_SCORE("p1", ff_quality_pool_percentile(pool, 1));
    ADD_SCORE("p5", ff_quality_pool_percentile(pool, 5));
    ADD_SCORE("p50", ff_quality_pool_percentile(pool, 50));
    ff_quality_fields_add(list, "capped", integer(pool->capped));
}

static void list_pairing(QualityFields *list, const QualityReport *report)
{
    const QualityCounts *counts = &report->counts;

#define ADD_COUNT(name, value) ff_quality_fields_add(list, name, integer(value))
    ff_quality_fields_add_word(list, "sync", ff_quality_option_name("sync", report->options->sync));
    ADD_COUNT("offset", report->options->offset);
    ADD_COUNT("distorted_frames", counts->frames[QUALITY_DISTORTED]);
    ADD_COUNT("reference_frames", counts->frames[QUALITY_REFERENCE]);
    ADD_COUNT("pairs", counts->pairs);
    ADD_COUNT("scored", report->scored);
    ADD_COUNT("unpaired_distorted", ff_quality_unpaired(counts, QUALITY_DISTORTED));
    ADD_COUNT("unpaired_reference", ff_quality_unpaired(counts, QUALITY_REFERENCE));
    ADD_COUNT("repeated", counts->repeated);
    ADD_COUNT("moved", counts->moved);
    ADD_COUNT("in_order", counts->in_order);
}

int ff_quality_report_close(QualityReport *report, int complete)
{
    static const QualityNumber booleans[] = { { "false" }, { "true" } };
    QualityTotals totals                  = { 0 };

    if (!report->log.file)
        return 0;

    ff_quality_fields_add(&totals.run, "complete", booleans[!!complete]);
    ff_quality_fields_add_word(&totals.run, "backend", report->backend);
    ff_quality_fields_add_word(&totals.run, "scaler", report->scaler);
    ff_quality_fields_add(&totals.run, "capped_frames", integer(report->capped));
    list_pairing(&totals.pairing, report);

    if (has_totals(report) && report->scored)
        totals.nb_keys = report->nb_columns;
    for (int i = 0; i < totals.nb_keys; i++) {
        totals.keys[i] = report->columns[i].key->log_name;
        list_pooled(&totals.pooled[i], &report->columns[i].pool);
    }
    return ff_quality_log_close(&report->log, &totals);
}

void ff_quality_report_uninit(QualityReport *report)
{
    for (int i = 0; i < report->nb_columns; i++)
        ff_quality_pool_uninit(&report->columns[i].pool);
}
