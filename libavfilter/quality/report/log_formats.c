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

#include "libavfilter/version.h"

#include "log.h"

static void json_members(FILE *file, const QualityFields *list, const char *separator)
{
    for (int i = 0; i < list->count; i++) {
        const QualityField *field = &list->fields[i];

        fprintf(file, field->word ? "%s\"%s\": \"%s\"" : "%s\"%s\": %s", i ? separator : "",
                field->name, field->word ? field->word : field->value.text);
    }
}

static void json_begin(FILE *file)
{
    fputs("{\n  \"version\": \"" LIBAVFILTER_IDENT "\",\n  \"frames\": [", file);
}

static void json_frame(FILE *file, int64_t rows, const QualityFields *position,
                       const QualityFields *scores)
{
    fputs(rows ? ",\n    {" : "\n    {", file);
    json_members(file, position, ", ");
    fputs(", \"metrics\": {", file);
    json_members(file, scores, ", ");
    fputs("}}", file);
}

static void json_end(FILE *file, const QualityTotals *totals)
{
    fputs("\n  ],\n  ", file);
    json_members(file, &totals->run, ",\n  ");
    fputs(",\n  \"pairing\": {\n    ", file);
    json_members(file, &totals->pairing, ",\n    ");
    fputs("\n  },\n  \"pooled_metrics\": {", file);
    for (int i = 0; i < totals->nb_keys; i++) {
        fprintf(file, "%s\n    \"%s\": {", i ? "," : "", totals->keys[i]);
        json_members(file, &totals->pooled[i], ", ");
        fputs("}", file);
    }
    fputs("\n  }\n}\n", file);
}

static void csv_frame(FILE *file, int64_t rows, const QualityFields *position,
                      const QualityFields *scores)
{
    if (!rows) {
        fputs("Frame,", file);
        for (int i = 0; i < scores->count; i++)
            fprintf(file, "%s,", scores->fields[i].name);
        fputs("\n", file);
    }
    fprintf(file, "%s,", position->fields[0].value.text);
    for (int i = 0; i < scores->count; i++)
        fprintf(file, "%s,", scores->fields[i].value.text);
    fputs("\n", file);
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

static void xml_frame(FILE *file, av_unused int64_t rows, const QualityFields *position,
                      const QualityFields *scores)
{
    fputs("    <frame ", file);
    xml_attributes(file, position);
    xml_attributes(file, scores);
    fputs("/>\n", file);
}

static void xml_end(FILE *file, const QualityTotals *totals)
{
    fputs("  </frames>\n  <run ", file);
    xml_attributes(file, &totals->run);
    fputs("/>\n  <pairing ", file);
    xml_attributes(file, &totals->pairing);
    fputs("/>\n  <pooled_metrics>\n", file);
    for (int i = 0; i < totals->nb_keys; i++) {
        fprintf(file, "    <metric name=\"%s\" ", totals->keys[i]);
        xml_attributes(file, &totals->pooled[i]);
        fputs("/>\n", file);
    }
    fputs("  </pooled_metrics>\n</VMAF>\n", file);
}

const QualityLogWriter ff_quality_log_writers[QUALITY_NB_LOG_FORMATS] = {
    [QUALITY_LOG_JSON] = { json_begin, json_frame, json_end },
    [QUALITY_LOG_CSV]  = { NULL, csv_frame, NULL },
    [QUALITY_LOG_XML]  = { xml_begin, xml_frame, xml_end },
};
