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
#include <stdlib.h>
#include <string.h>

#include "libavfilter/version.h"

#include "escape.h"
#include "log.h"

static QualityNumber score_text(int64_t value)
{
    return ff_quality_fixed(value, QUALITY_SCORE_DECIMALS);
}

/** The statistics over all frames, or those of the summary. Empty if there is nothing to say. */
static QualityFields list_statistics(const QualityColumn *column, int summary)
{
    const QualityStatistics *statistics = summary ? &column->summary : &column->all;
    const int64_t left_out              = column->all.count - column->summary.count;
    QualityFields list                  = { 0 };

    if (summary ? !left_out : !statistics->count)
        return list;
    for (int i = 0; i < QUALITY_NB_STATISTICS; i++)
        ff_quality_fields_add(&list, ff_quality_statistic_names[i], score_text(statistics->of[i]));
    ff_quality_fields_add(&list, summary ? "left_out" : "capped",
                          ff_quality_fixed(summary ? left_out : statistics->capped, 0));
    return list;
}

static void json_members(FILE *file, const QualityFields *list, const char *separator)
{
    for (int i = 0; i < list->count; i++) {
        const QualityField *field = &list->fields[i];

        fprintf(file, field->word ? "%s\"%s\": \"%s\"" : "%s\"%s\": %s", i ? separator : "",
                field->name, field->word ? field->word : field->value.text);
    }
}

static void json_name(FILE *file, const char *before, const char *name)
{
    fputs(before, file);
    ff_quality_put_json_string(file, name);
    fputs(": ", file);
}

static void json_begin(FILE *file)
{
    fputs("{\n  \"version\": \"" LIBAVFILTER_IDENT "\",\n  \"frames\": [", file);
}

static void json_frame(FILE *file, const QualityLog *log, const QualityFields *position,
                       const QualityFixedScore *scores)
{
    fputs(log->rows ? ",\n    {" : "\n    {", file);
    json_members(file, position, ", ");
    fputs(", \"metrics\": {", file);
    for (int i = 0; i < log->nb_columns; i++) {
        json_name(file, i ? ", " : "", log->columns[i].key->log_name);
        fputs(score_text(scores[i].value).text, file);
    }
    fputs("}}", file);
}

static void json_statistics(FILE *file, const QualityLog *log, int summary)
{
    for (int i = 0, listed = 0; i < log->nb_columns; i++) {
        const QualityFields list = list_statistics(&log->columns[i], summary);

        if (list.count) {
            json_name(file, listed++ ? ",\n    " : "\n    ", log->columns[i].key->log_name);
            fputs("{", file);
            json_members(file, &list, ", ");
            fputs("}", file);
        }
    }
}

static void json_end(FILE *file, const QualityLog *log, const QualityTotals *totals)
{
    fputs("\n  ],\n  ", file);
    json_members(file, &totals->run, ",\n  ");
    if (totals->fyi.count) {
        fputs(",\n  \"aggregate_metrics\": {},\n  ", file);
        json_members(file, &totals->fyi, ",\n  ");
    }
    fputs(",\n  \"pairing\": {\n    ", file);
    json_members(file, &totals->pairing, ",\n    ");
    fputs("\n  },\n  \"shifts\": [", file);
    for (int i = 0; i < totals->nb_shifts; i++)
        fprintf(file, "%s{\"frame\": %" PRId64 ", \"size\": %d}", i ? ", " : "",
                totals->shifts[i].frame, totals->shifts[i].size);
    fputs("],\n  \"keys\": {", file);
    for (int i = 0, listed = 0; i < log->nb_columns; i++) {
        const QualityKey *key = log->columns[i].key;

        if (key->name) {
            json_name(file, listed++ ? ",\n    " : "\n    ", key->name);
            ff_quality_put_json_string(file, key->log_name);
        }
    }
    fputs("\n  },\n  \"summary_metrics\": {", file);
    json_statistics(file, log, 1);
    fputs("\n  },\n  \"pooled_metrics\": {", file);
    json_statistics(file, log, 0);
    fputs("\n  }\n}\n", file);
}

static void csv_header(FILE *file, const QualityLog *log)
{
    fputs("Frame,", file);
    for (int i = 0; i < log->nb_columns; i++) {
        ff_quality_put_csv_cell(file, log->columns[i].key->log_name);
        fputs(",", file);
    }
    fputs("\n", file);
}

static void csv_frame(FILE *file, const QualityLog *log, const QualityFields *position,
                      const QualityFixedScore *scores)
{
    if (!log->rows)
        csv_header(file, log);
    fprintf(file, "%s,", position->fields[0].value.text);
    for (int i = 0; i < log->nb_columns; i++)
        fprintf(file, "%s,", score_text(scores[i].value).text);
    fputs("\n", file);
}

static void csv_end(FILE *file, const QualityLog *log, av_unused const QualityTotals *totals)
{
    if (!log->rows)
        csv_header(file, log);
}

static void xml_attributes(FILE *file, const QualityFields *list)
{
    for (int i = 0; i < list->count; i++) {
        const QualityField *field = &list->fields[i];

        fprintf(file, "%s=\"%s\" ", field->name, field->word ? field->word : field->value.text);
    }
}

static void xml_begin(FILE *file)
{
    fputs("<VMAF version=\"" LIBAVFILTER_IDENT "\">\n  <frames>\n", file);
}

static void xml_frame(FILE *file, const QualityLog *log, const QualityFields *position,
                      const QualityFixedScore *scores)
{
    fputs("    <frame ", file);
    xml_attributes(file, position);
    for (int i = 0; i < log->nb_columns; i++) {
        const char *name = log->columns[i].key->log_name;
        int taken        = 0;

        for (int j = 0; j < position->count; j++)
            taken |= !strcmp(name, position->fields[j].name);
        ff_quality_put_xml_name(file, name, taken);
        fprintf(file, "=\"%s\" ", score_text(scores[i].value).text);
    }
    fputs("/>\n", file);
}

static void xml_statistics(FILE *file, const QualityLog *log, int summary)
{
    for (int i = 0; i < log->nb_columns; i++) {
        const QualityFields list = list_statistics(&log->columns[i], summary);

        if (list.count) {
            /* Readers of libvmaf's logs expect one <metric> a name. */
            fprintf(file, "    <%s name=", summary ? "summary" : "metric");
            ff_quality_put_xml_value(file, log->columns[i].key->log_name);
            fputs(" ", file);
            xml_attributes(file, &list);
            fputs("/>\n", file);
        }
    }
}

static void xml_end(FILE *file, const QualityLog *log, const QualityTotals *totals)
{
    fputs("  </frames>\n  <run ", file);
    xml_attributes(file, &totals->run);
    fputs("/>\n  <pairing ", file);
    xml_attributes(file, &totals->pairing);
    fputs("/>\n", file);
    for (int i = 0; i < totals->nb_shifts; i++)
        fprintf(file, "  <shift frame=\"%" PRId64 "\" size=\"%d\" />\n", totals->shifts[i].frame,
                totals->shifts[i].size);
    fputs("  <summary_metrics>\n", file);
    xml_statistics(file, log, 1);
    fputs("  </summary_metrics>\n  <pooled_metrics>\n", file);
    xml_statistics(file, log, 0);
    fputs("  </pooled_metrics>\n", file);
    if (totals->fyi.count) {
        fputs("  <aggregate_metrics />\n  <params ", file);
        xml_attributes(file, &totals->params);
        fputs("/>\n  <fyi ", file);
        xml_attributes(file, &totals->fyi);
        fputs("/>\n", file);
    }
    fputs("</VMAF>\n", file);
}

/** Shows a frame's scores while that frame lasts. No name holds a line break or a '|'. */
static void sub_frame(FILE *file, const QualityLog *log, const QualityFields *position,
                      const QualityFixedScore *scores)
{
    const long long frame = strtoll(position->fields[0].value.text, NULL, 10);

    fprintf(file, "{%lld}{%lld}frame: %lld|", frame, frame + 1, frame);
    for (int i = 0; i < log->nb_columns; i++)
        fprintf(file, "%s: %s|", log->columns[i].key->log_name, score_text(scores[i].value).text);
    fputs("\n", file);
}

const QualityLogWriter ff_quality_log_writers[QUALITY_NB_LOG_FORMATS] = {
    [QUALITY_LOG_JSON] = { json_begin, json_frame, json_end, .has_statistics = 1 },
    [QUALITY_LOG_CSV]  = { NULL, csv_frame, csv_end },
    [QUALITY_LOG_XML]  = { xml_begin, xml_frame, xml_end, .has_statistics = 1 },
    [QUALITY_LOG_SUB]  = { NULL, sub_frame, NULL },
};
