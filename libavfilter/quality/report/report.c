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

#include "libavutil/avstring.h"
#include "libavutil/log.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"
#include "libavutil/time.h"

#include "report.h"

#define TIME_DECIMALS 6 ///< those of AV_TIME_BASE

static av_cold void choose_columns(QualityReport *report)
{
    const QualityFeatureSet *features = report->config.features;

    report->nb_columns = 0;
    for (int i = 0; i < features->nb_keys; i++)
        if (report->has_chroma || features->keys[i].chroma != QUALITY_CHROMA_ONLY)
            report->columns[report->nb_columns++].key = &features->keys[i];
    report->log.columns    = report->columns;
    report->log.nb_columns = report->nb_columns;
}

av_cold int ff_quality_report_init(QualityReport *report, const QualityReportConfig *config)
{
    const QualityFeatureSet *features = config->features;

    report->config     = *config;
    report->has_chroma = -1;
    report->start_time = av_gettime_relative();
    ff_quality_coverage_init(&report->coverage, config->rates);

    if (!(report->columns = av_calloc(features->nb_keys, sizeof(*report->columns))) ||
        !(report->row = av_calloc(features->nb_keys, sizeof(*report->row))) ||
        !(report->metadata_keys = av_calloc(features->nb_keys, sizeof(*report->metadata_keys))))
        return AVERROR(ENOMEM);
    for (int i = 0; i < features->nb_keys; i++)
        if (features->keys[i].name &&
            !(report->metadata_keys[i] = av_asprintf("lavfi.quality.%s", features->keys[i].name)))
            return AVERROR(ENOMEM);
    choose_columns(report);

    if (!config->log_path)
        return 0;
    report->log.writer = &ff_quality_log_writers[config->log_format];
    return ff_quality_log_file_claim(&report->log.file, config->log_ctx, config->log_path);
}

const QualityColumn *ff_quality_report_column(const QualityReport *report, int key)
{
    for (int i = 0; i < report->nb_columns; i++)
        if (report->columns[i].key == &report->config.features->keys[key])
            return &report->columns[i];
    return NULL;
}

av_cold int ff_quality_report_set_chroma(QualityReport *report, int has_chroma)
{
    const QualityReportConfig *config = &report->config;
    const QualityGate *gate           = &config->gate;

    if (report->has_chroma == has_chroma)
        return 0;
    if (report->has_chroma >= 0) {
        av_log(config->log_ctx, AV_LOG_ERROR,
               "An input changes between gray and colour, so its scores cannot be pooled. "
               "Bring it to one format with scale and format, or choose metrics= of luma alone.\n");
        return AVERROR(EINVAL);
    }
    report->has_chroma = has_chroma;
    choose_columns(report);

    for (int i = 0; i < gate->nb_conditions; i++) {
        if (!ff_quality_report_column(report, gate->conditions[i].key)) {
            av_log(config->log_ctx, AV_LOG_ERROR, "%s is set, but gray pictures have no chroma.\n",
                   gate->conditions[i].text);
            return AVERROR(EINVAL);
        }
    }
    if (!report->nb_columns) {
        av_log(config->log_ctx, AV_LOG_ERROR, "Gray pictures have no chroma to score.\n");
        return AVERROR(EINVAL);
    }

    report->rows =
        av_fifo_alloc2(1, report->nb_columns * sizeof(*report->row), AV_FIFO_FLAG_AUTO_GROW);
    if (!report->rows)
        return AVERROR(ENOMEM);
    av_fifo_auto_grow_limit(report->rows, SIZE_MAX);
    return ff_quality_pool_init(&report->pool, report->nb_columns,
                                config->all_statistics || ff_quality_gate_needs_scores(gate) ||
                                    (config->log_path && report->log.writer->has_statistics));
}

static void explain_setup(const QualityReport *report, const QualitySetup *setup)
{
    const QualityLayout *distorted = &setup->inputs[QUALITY_DISTORTED];
    const QualityLayout *reference = &setup->inputs[QUALITY_REFERENCE];
    const QualityPlaneLayout *luma = &distorted->planes[0];

    if (luma->width != setup->width[0] || luma->height != setup->height[0])
        av_log(report->config.log_ctx, AV_LOG_INFO,
               "Scaling the distorted input from %dx%d to %dx%d with %s.\n", luma->width,
               luma->height, setup->width[0], setup->height[0], report->config.scaler_name);

    if (distorted->nb_planes != reference->nb_planes)
        av_log(report->config.log_ctx, AV_LOG_WARNING,
               "One input is gray, so only luma is scored.\n");
    else if (distorted->depth != reference->depth ||
             distorted->log2_chroma_w != reference->log2_chroma_w ||
             distorted->log2_chroma_h != reference->log2_chroma_h)
        av_log(report->config.log_ctx, AV_LOG_INFO,
               "Scoring %s against %s at %d bits, in the reference's subsampling.\n",
               av_get_pix_fmt_name(distorted->format), av_get_pix_fmt_name(reference->format),
               setup->depth);
}

av_cold int ff_quality_report_setup(QualityReport *report, const QualitySetup *setup)
{
    explain_setup(report, setup);
    return ff_quality_report_set_chroma(report, setup->nb_planes > 1);
}

static int make_row(QualityReport *report, const QualityScore *scores, AVDictionary **metadata)
{
    for (int i = 0; i < report->nb_columns; i++) {
        const QualityKey *key = report->columns[i].key;
        const ptrdiff_t index = key - report->config.features->keys;
        int ret;

        /* A user's model can give anything. */
        if (!(fabs(scores[index].value) < QUALITY_NUMBER_LIMIT)) {
            av_log(report->config.log_ctx, AV_LOG_ERROR, "The score %s is out of range: %g.\n",
                   key->log_name, scores[index].value);
            return AVERROR_INVALIDDATA;
        }
        report->row[i] = (QualityFixedScore){ ff_quality_score_units(scores[index].value),
                                              scores[index].capped };
        if (key->name &&
            (ret = av_dict_set(metadata, report->metadata_keys[index],
                               ff_quality_fixed(report->row[i].value, QUALITY_SCORE_DECIMALS).text,
                               AV_DICT_MATCH_CASE)) < 0)
            return ret;
    }
    return av_fifo_write(report->rows, report->row, 1);
}

int ff_quality_report_frame(QualityReport *report, const QualityPair *pair,
                            const QualityScore *scores, AVDictionary **metadata,
                            QualityEntry *entry)
{
    int ret;

    /* No sooner, so that a command that fails before its first pair leaves an old log alone. */
    if (report->config.log_path && !report->log.file.stream && pair->counts.pairs &&
        (ret = ff_quality_log_open(&report->log)) < 0)
        return ret;
    *entry = (QualityEntry){ .pair = *pair, .scored = !!scores };
    return scores ? make_row(report, scores, metadata) : 0;
}

static QualityNumber integer(int64_t value)
{
    return ff_quality_fixed(value, 0);
}

static int log_row(QualityReport *report, const QualityPair *pair)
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
    return ff_quality_log_frame(&report->log, &position, report->row);
}

int ff_quality_report_commit(QualityReport *report, const QualityEntry *entry)
{
    const QualityPair *pair = &entry->pair;
    int capped              = 0, ret;

    if (pair->shift) {
        const QualityShift shift = { pair->index[QUALITY_DISTORTED], pair->shift };

        if (!av_dynarray2_add((void **)&report->shifts, &report->nb_shifts, sizeof(shift),
                              (const uint8_t *)&shift))
            return AVERROR(ENOMEM);
    }
    report->counts = pair->counts;
    if (pair->index[QUALITY_REFERENCE] >= 0)
        ff_quality_coverage_add(&report->coverage, pair);
    if (!entry->scored)
        return 0;

    /* Room is made first, so that the pool and the log come to hold the same frames. */
    if ((ret = av_fifo_read(report->rows, report->row, 1)) < 0 ||
        (ret = ff_quality_pool_reserve(&report->pool, 1)) < 0 ||
        (report->log.file.stream && (ret = log_row(report, pair)) < 0))
        return ret;
    ff_quality_pool_add(&report->pool, report->coverage.clock, pair->blank, report->row);

    for (int i = 0; i < report->nb_columns; i++)
        capped |= !!report->row[i].capped;
    report->scored++;
    report->capped += capped;
    report->blank  += !!pair->blank;
    return 0;
}

static void list_pairing(QualityFields *list, const QualityReport *report)
{
    const QualityCounts *counts = &report->counts;

#define ADD_COUNT(name, value) ff_quality_fields_add(list, name, integer(value))
    ff_quality_fields_add_word(list, "sync", report->config.sync_name);
    ADD_COUNT("offset", report->config.offset);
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

static void list_libvmaf_fields(QualityTotals *totals, const QualityReport *report)
{
    const int64_t elapsed    = av_gettime_relative() - report->start_time;
    const int64_t hundredths = av_rescale(report->counts.pairs, 100 * AV_TIME_BASE, elapsed + 1);

    ff_quality_fields_add(&totals->params, "qualityWidth", integer(report->config.width));
    ff_quality_fields_add(&totals->params, "qualityHeight", integer(report->config.height));
    ff_quality_fields_add(&totals->fyi, "fps", ff_quality_fixed(hundredths, 2));
}

static av_cold int close_log(QualityReport *report, int complete)
{
    static const QualityNumber booleans[] = { { "false" }, { "true" } };
    QualityTotals totals                  = { .run       = report->config.settings,
                                              .shifts    = report->shifts,
                                              .nb_shifts = report->nb_shifts };

    ff_quality_fields_add(&totals.run, "complete", booleans[!!complete]);
    ff_quality_fields_add(&totals.run, "capped_frames", integer(report->capped));
    ff_quality_fields_add(&totals.run, "blank_frames", integer(report->blank));
    list_pairing(&totals.pairing, report);
    if (report->config.libvmaf_fields)
        list_libvmaf_fields(&totals, report);
    return ff_quality_log_close(&report->log, &totals);
}

av_cold int ff_quality_report_close(QualityReport *report, int complete)
{
    int ret = 0, log_ret = 0;

    for (int i = 0; report->scored && i < report->nb_columns && ret >= 0; i++) {
        QualityColumn *column = &report->columns[i];

        ret = ff_quality_pool_statistics(&report->pool, i,
                                         column->key->scale == QUALITY_LOWER_IS_BETTER,
                                         &column->all, &column->summary);
        if (ret < 0)
            *column = (QualityColumn){ column->key };
    }
    if (report->log.file.stream)
        log_ret = close_log(report, complete && ret >= 0);
    return ret < 0 ? ret : log_ret;
}

av_cold void ff_quality_report_uninit(QualityReport *report)
{
    ff_quality_log_file_release(&report->log.file);
    ff_quality_pool_uninit(&report->pool);
    av_fifo_freep2(&report->rows);
    for (int i = 0; report->metadata_keys && i < report->config.features->nb_keys; i++)
        av_free(report->metadata_keys[i]);
    av_free(report->metadata_keys);
    av_free(report->shifts);
    av_free(report->row);
    av_free(report->columns);
    *report = (QualityReport){ 0 };
}
