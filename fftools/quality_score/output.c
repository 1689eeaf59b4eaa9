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
#include <stdio.h>
#include <string.h>

#include "libavutil/bprint.h"

#include "libavfilter/quality/options.h"
#include "libavfilter/quality/report/escape.h"

#include "cuts.h"
#include "output.h"

/** The later ones only report the consequences of these. */
#define ERRORS_SHOWN 2

static const char *metric_of(const char *key)
{
#define KEY(name, log_name, chroma, scale) || !strcmp(key, #name)
#define X(metric, help)                                                                            \
    if (0 QUALITY_KEYS_##metric(KEY))                                                              \
        return #metric;
    QUALITY_METRICS(X)
#undef X
#undef KEY
    return "vmaf";
}

static const ScoreColumn *find_column(const ScoreResult *result, const char *name)
{
    for (int i = 0; score_was_scored(result) && i < result->nb_columns; i++)
        if (!strcmp(result->columns[i].name, name))
            return &result->columns[i];
    return NULL;
}

/** The nth of the keys that any encode has, the models' first; NULL after the last. */
static const ScoreColumn *nth_key(const ScoreRequest *request, int n, int summary_only)
{
    for (int models = 1; models >= 0; models--) {
        for (int e = 0; e < request->nb_encodes; e++) {
            const ScoreResult *result = &request->encodes[e].result;

            for (int i = 0; score_was_scored(result) && i < result->nb_columns; i++) {
                const ScoreColumn *column = &result->columns[i];
                int earlier               = 0;

                while (!find_column(&request->encodes[earlier].result, column->name))
                    earlier++;
                if (earlier == e && models == !strcmp(metric_of(column->name), "vmaf") &&
                    (column->in_summary || !summary_only) && !n--)
                    return column;
            }
        }
    }
    return NULL;
}

/** FFmpeg's own messages mostly lack one. */
static const char *full_stop(const char *text)
{
    return *text && text[strlen(text) - 1] != '.' ? "." : "";
}

static void describe_failure(AVBPrint *text, const ScoreEncode *encode)
{
    const ScoreResult *result = &encode->result;
    const ScoreList *errors   = &result->messages.errors;
    const int shown =
        result->status == SCORE_GATE_MISSED ? errors->count : FFMIN(errors->count, ERRORS_SHOWN);

    av_bprint_init(text, 0, AV_BPRINT_SIZE_UNLIMITED);
    if (result->damaged)
        av_bprintf(text, "It is damaged or cut off: ");
    for (int i = 0; i < shown; i++)
        av_bprintf(text, "%s%s%s", i ? " " : "", errors->texts[i], full_stop(errors->texts[i]));
    if (!shown)
        av_bprintf(text, "%s.", av_err2str(result->status));
    else if (result->status == SCORE_GATE_MISSED && encode->offset_was_found)
        av_bprintf(text, " (If it is meant to be an excerpt, give --offset.)");
    /* The filter's advice speaks of ffmpeg's command line. */
    else if (encode->file.first && !result->damaged && result->status != SCORE_GATE_MISSED)
        av_bprintf(text, " (After an encode, --filter and --source-filter add filters, "
                         "--encode-option sets a filter option, and --convert settles a range or "
                         "a matrix.)");
}

static void print_list(const ScoreFile *file, const char *kind, const ScoreList *list, int most)
{
    for (int i = 0; i < FFMIN(list->count, most); i++)
        score_say("%s: %s%s", file->path, kind, list->texts[i]);
}

void score_print_remarks(const ScoreRequest *request)
{
    const ScoreFile *source = &request->source;

    print_list(source, "warning: ", &source->messages.warnings, INT_MAX);
    print_list(source, source->first ? "error: it is damaged or cut off: " : "error: ",
               &source->messages.errors, ERRORS_SHOWN);
    for (int i = 0; source->first && i < request->nb_encodes; i++) {
        const ScoreEncode *encode = &request->encodes[i];
        AVBPrint text;

        print_list(&encode->file, "", &encode->adjustments, INT_MAX);
        if (score_was_scored(&encode->result))
            print_list(&encode->file, "warning: ", &encode->result.messages.warnings, INT_MAX);
        if (!encode->result.status)
            continue;
        describe_failure(&text, encode);
        score_say("%s: error: %s", encode->file.path, text.str);
        av_bprint_finalize(&text, NULL);
    }
}

static int text_width(const char *text)
{
    int width = 0;

    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void print_cell(const char *heading, const ScoreResult *result, const ScoreColumn *key,
                       enum QualityStatistic statistic)
{
    const ScoreColumn *column = result ? find_column(result, key->name) : NULL;
    const int decimals =
        key->scale != QUALITY_HIGHER_IS_BETTER || !strcmp(metric_of(key->name), "vmaf") ? 3 : 5;
    QualityNumber value = { "-" };

    if (column)
        value = ff_quality_number((double)column->statistics.of[statistic] / QUALITY_SCORE_ONE,
                                  decimals);
    printf("  %*s", FFMAX(text_width(heading), 8), result ? value.text : heading);
}

/** The headings, without an encode. */
static void print_row(const ScoreRequest *request, const ScoreEncode *encode, int name_width)
{
    const ScoreResult *result = encode ? &encode->result : NULL;
    const char *name          = encode ? encode->file.path : "encode";
    const ScoreColumn *key;

    printf("%s%*s", name, name_width - text_width(name), "");
    if (result && !score_was_scored(result)) {
        printf("  failed\n");
        return;
    }
    printf("  %6s", result ? ff_quality_fixed(result->frames_scored, 0).text : "frames");
    for (int n = 0; (key = nth_key(request, n, 1)); n++) {
        print_cell(key->name, result, key, QUALITY_MEAN);
        if (!n)
            print_cell("worst second", result, key, QUALITY_WORST_SECOND);
    }
    printf("%s\n", result && result->status ? "  gate missed" : "");
}

void score_print_table(const ScoreRequest *request)
{
    int width = text_width("encode");

    for (int i = 0; i < request->nb_encodes; i++)
        width = FFMAX(width, text_width(request->encodes[i].file.path));
    print_row(request, NULL, width);
    for (int i = 0; i < request->nb_encodes; i++)
        print_row(request, &request->encodes[i], width);
}

/** Writes a member that follows another. */
static void put_text(const char *name, const char *text)
{
    printf(",\n      \"%s\": ", name);
    if (text)
        ff_quality_put_json_string(stdout, text);
    else
        printf("null");
}

static void put_integer(const char *name, int64_t value)
{
    printf(",\n      \"%s\": %" PRId64, name, value);
}

static void put_list(const char *name, const ScoreList *list)
{
    printf(",\n      \"%s\": [", name);
    for (int i = 0; i < list->count; i++) {
        printf("%s", i ? ", " : "");
        ff_quality_put_json_string(stdout, list->texts[i]);
    }
    printf("]");
}

static void begin_file(const ScoreFile *file, const ScoreList *warnings, int damaged)
{
    printf("{\n      \"path\": ");
    ff_quality_put_json_string(stdout, file->path);
    put_integer("width", file->first ? file->first->width : 0);
    put_integer("height", file->first ? file->first->height : 0);
    put_text("upright", file->upright.text);
    put_list("warnings", warnings);
    printf(",\n      \"damaged\": %s", damaged ? "true" : "false");
}

static void put_scores(const ScoreResult *result)
{
    printf(",\n      \"scores\": {");
    for (int i = 0; score_was_scored(result) && i < result->nb_columns; i++) {
        printf("%s\n        ", i ? "," : "");
        ff_quality_put_json_string(stdout, result->columns[i].name);
        for (int s = 0; s < QUALITY_NB_STATISTICS; s++)
            printf(
                "%s\"%s\": %s", s ? ", " : ": {", ff_quality_statistic_names[s],
                ff_quality_fixed(result->columns[i].statistics.of[s], QUALITY_SCORE_DECIMALS).text);
        printf("}");
    }
    printf("}");
}

static void put_encode(const ScoreEncode *encode)
{
    const ScoreResult *result = &encode->result;
    const int scored          = score_was_scored(result);
    AVBPrint error;

    describe_failure(&error, encode);
    begin_file(&encode->file, &result->messages.warnings, result->damaged);
    put_text("status", !scored ? "failed" : result->status ? "gate_missed" : "scored");
    put_text("error", result->status ? error.str : NULL);
    put_integer("frames", scored ? result->frames_scored : 0);
    put_text("backend", result->backend);
    put_integer("parts", result->parts);
    put_text("log", scored ? encode->log.path : NULL);
    put_integer("offset", score_offset(encode));
    for (int i = 0; i < QUALITY_NB_INPUTS; i++)
        put_text(i == QUALITY_DISTORTED ? "filter" : "source_filter",
                 encode->filters[i] ? encode->filters[i] : "");
    put_list("adjustments", &encode->adjustments);
    put_scores(result);
    printf("\n    }");
    av_bprint_finalize(&error, NULL);
}

void score_print_json(const ScoreRequest *request)
{
    const ScoreFile *source = &request->source;
    ScoreList remarks       = source->messages.errors;
    const ScoreColumn *key;

    score_list_append(&remarks, &source->messages.warnings);
    printf("{\n  \"version\": 1,\n  \"source\":\n    ");
    begin_file(source, &remarks, source->messages.errors.count);
    printf("\n    },\n  \"keys\": {");
    for (int n = 0; (key = nth_key(request, n, 0)); n++) {
        printf("%s\n    ", n ? "," : "");
        ff_quality_put_json_string(stdout, key->name);
        printf(": {\"metric\": \"%s\", \"unit\": \"%s\", \"lower_is_better\": %s}",
               metric_of(key->name), key->scale == QUALITY_DECIBELS ? "dB" : "",
               key->scale == QUALITY_LOWER_IS_BETTER ? "true" : "false");
    }
    printf("\n  },\n  \"encodes\": [");
    for (int i = 0; i < request->nb_encodes; i++) {
        printf("%s\n    ", i ? "," : "");
        put_encode(&request->encodes[i]);
    }
    printf("\n  ]\n}\n");
}

void score_print_devices(const ScoreDevices *devices, int json)
{
    const char *backend = av_hwdevice_get_type_name(devices->type);

    printf("%s", json ? "{\"devices\": [" : devices->count ? "" : "No GPU can be used.\n");
    for (int i = 0; i < devices->count; i++) {
        const uint64_t memory = ff_quality_gpu_free_memory(devices->devices[i]);

        if (json)
            printf("%s{\"backend\": \"%s\", \"number\": %d, \"free_memory\": %" PRIu64 "}",
                   i ? ", " : "", backend, i, memory);
        else
            printf("%s %d: %" PRIu64 " MiB free\n", backend, i, memory >> 20);
    }
    if (json)
        printf("], \"frames_held\": %d, \"scratch_frames\": %d}\n", SCORE_FRAMES_HELD,
               SCORE_SCRATCH_FRAMES);
}
