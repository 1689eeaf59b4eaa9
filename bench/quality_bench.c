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

/**
 * @file
 * Times a quality filter through libavfilter on frames that already lie where it reads them, or
 * with cuda-host and vulkan-host on software frames.
 *
 * Usage: quality_bench cpu|cuda|vulkan|cuda-host|vulkan-host CASE...
 *
 * A case is key=value pairs joined by colons, as in "size=3840x2160:format=p010:metrics=vif".
 * Keys that are not in case_options go to the filter. Each case prints one line of JSON.
 * Neighbouring cases with the same pictures share their frames.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/common.h"
#include "libavutil/cpu.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"
#include "libavutil/time.h"

#include "libavfilter/tests/quality_rig.h"

#include "content.h"
#include "usage.h"

#define MIB         (1 << 20)
#define MAX_BATCHES 100
/* More than a filter keeps in flight, and few enough for a driver's count of allocations. */
#define MIN_PAIRS 6
#define MAX_PAIRS 512

typedef struct Pictures {
    int size[RIG_INPUTS][2];
    int format[RIG_INPUTS];
    int crop;
    int clip_size[2];
    int resident_mib;
} Pictures;

typedef struct Case {
    const AVClass *class;
    Pictures pictures;
    char *clip;
    char *cpu_flags;
    int threads, batches, batch_ms, batch_pairs;
} Case;

/** Copies of one pair, at enough addresses that no cache holds a frame until its next turn. */
typedef struct Resident {
    Pictures pictures;
    char *clip;
    AVFrame *pairs[MAX_PAIRS][RIG_INPUTS];
    int nb_pairs;
} Resident;

typedef struct Run {
    Rig rig;
    const Resident *resident;
    AVFrame *output;
    AVDictionary *scores;
    int64_t received;
} Run;

#define OPTION(name, help, member, type, ...)                                                      \
    { name, help, offsetof(Case, member), AV_OPT_TYPE_##type, __VA_ARGS__, 0, NULL }
#define SIZE(name, help, member, size)                                                             \
    OPTION(name, help, member, IMAGE_SIZE, { .str = (size) }, 0, 0)
#define FORMAT(name, help, member, format)                                                         \
    OPTION(name, help, member, PIXEL_FMT, { .i64 = AV_PIX_FMT_##format }, -1, INT_MAX)
#define NUMBER(name, help, member, value, min, max)                                                \
    OPTION(name, help, member, INT, { .i64 = (value) }, min, max)

static const AVOption case_options[] = {
    SIZE("size", "visible size", pictures.size[1], "1920x1080"),
    SIZE("dist_size", "the distorted input's, if smaller", pictures.size[0], NULL),
    FORMAT("format", "software format", pictures.format[1], NV12),
    FORMAT("dist_format", "the distorted input's, if another", pictures.format[0], NONE),
    NUMBER("crop", "hidden columns at the left and rows at the top", pictures.crop, 0, 0, 1024),
    OPTION("clip", "raw yuv420p: a distorted frame, then its reference; or bands; else noise", clip,
           STRING, { .str = "" }, 0, 0),
    SIZE("clip_size", "size of the clip's frames", pictures.clip_size, "960x540"),
    NUMBER("resident_mib", "memory to fill with frames", pictures.resident_mib, 192, 0, 65536),
    NUMBER("threads", "threads of the graph", threads, 1, 1, 1024),
    OPTION("cpu_flags", "as for ffmpeg, such as -avx512-avx512icl", cpu_flags, STRING,
           { .str = "+0" }, 0, 0),
    NUMBER("batches", "timed batches, after one of warm-up", batches, 7, 1, MAX_BATCHES),
    NUMBER("batch_ms", "least duration of a batch", batch_ms, 20, 0, INT_MAX),
    NUMBER("batch_pairs", "least pairs in a batch", batch_pairs, 1, 1, INT_MAX),
    { NULL },
};

static const AVClass case_class = {
    .class_name = "case",
    .item_name  = av_default_item_name,
    .option     = case_options,
    .version    = LIBAVUTIL_VERSION_INT,
};

static int parse_case(Case *c, AVDictionary **filter_options, const char *text)
{
    Pictures *p = &c->pictures;
    int ret;

    av_opt_set_defaults(c);
    if ((ret = av_dict_parse_string(filter_options, text, "=", ":", 0)) < 0 ||
        (ret = av_opt_set_dict(c, filter_options)) < 0)
        return ret;
    if (!p->size[0][0])
        memcpy(p->size[0], p->size[1], sizeof(p->size[0]));
    if (p->format[0] == AV_PIX_FMT_NONE)
        p->format[0] = p->format[1];
    return 0;
}

static void free_resident(Resident *resident)
{
    for (int n = 0; n < resident->nb_pairs; n++)
        for (int i = 0; i < RIG_INPUTS; i++)
            av_frame_free(&resident->pairs[n][i]);
    av_free(resident->clip);
    memset(resident, 0, sizeof(*resident));
}

static int fill_input(Resident *resident, const RigDevice *device, const Tile *tile, int input)
{
    const Pictures *p = &resident->pictures;
    AVFrame *frame    = av_frame_alloc();
    AVBufferRef *pool = NULL;
    int ret;

    if (!frame)
        return AVERROR(ENOMEM);
    frame->format    = p->format[input];
    frame->width     = p->size[input][0] + p->crop;
    frame->height    = p->size[input][1] + p->crop;
    frame->crop_left = frame->crop_top = p->crop;

    ret = av_frame_get_buffer(frame, 0);
    if (ret >= 0)
        ret = tile_paint(tile, input, p->size[1][0] + p->crop, p->size[1][1] + p->crop, frame);
    for (int n = 0; ret >= 0 && n < resident->nb_pairs; n++)
        ret = rig_upload(device, &pool, frame, &resident->pairs[n][input]);
    av_buffer_unref(&pool);
    av_frame_free(&frame);
    return ret;
}

static int make_resident(Resident *resident, const RigDevice *device, const Case *c)
{
    const Pictures *p = &c->pictures;
    int64_t pair_size = 0;
    Tile tile;
    int ret;

    if (!memcmp(&resident->pictures, p, sizeof(*p)) && resident->clip &&
        !strcmp(resident->clip, c->clip))
        return 0;
    free_resident(resident);

    for (int i = 0; i < RIG_INPUTS; i++) {
        if ((ret = av_image_get_buffer_size(p->format[i], p->size[i][0], p->size[i][1], 1)) < 0)
            return ret;
        pair_size += ret;
    }
    resident->pictures = *p;
    resident->nb_pairs =
        av_clip64((int64_t)p->resident_mib * MIB / pair_size, MIN_PAIRS, MAX_PAIRS);
    if (!(resident->clip = av_strdup(c->clip)))
        return AVERROR(ENOMEM);

    ret = tile_load(&tile, c->clip, p->clip_size[0], p->clip_size[1]);
    for (int i = 0; ret >= 0 && i < RIG_INPUTS; i++)
        ret = fill_input(resident, device, &tile, i);
    av_free(tile.samples);
    return ret;
}

/** Takes one more output. All pairs are alike, so any other scores than the first are a fault. */
static int advance(Run *run)
{
    const Resident *resident = run->resident;
    int ret;

    while ((ret = rig_receive(&run->rig, run->output)) == AVERROR(EAGAIN))
        if ((ret = rig_send(&run->rig, resident->pairs[run->rig.sent % resident->nb_pairs])) < 0)
            break;
    if (ret < 0)
        return ret;
    if (!run->received++)
        return av_dict_copy(&run->scores, run->output->metadata, 0);
    if (rig_same_scores(run->scores, run->output->metadata))
        return 0;
    av_log(NULL, AV_LOG_ERROR, "The scores changed at pair %" PRId64 ".\n", run->received - 1);
    return AVERROR_BUG;
}

static int time_batch(Run *run, const Case *c, double *ms_per_pair)
{
    const int64_t start = av_gettime_relative();
    int64_t elapsed, pairs = 0;
    int ret;

    do {
        ret     = advance(run);
        elapsed = av_gettime_relative() - start;
    } while (ret >= 0 && (++pairs < c->batch_pairs || elapsed < c->batch_ms * INT64_C(1000)));
    *ms_per_pair = (double)elapsed / 1000 / (double)FFMAX(pairs, 1);
    return ret;
}

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

static void print_growth(const char *key, int64_t before, int64_t after)
{
    if (before >= 0 && after >= 0)
        printf(", \"%s\": %.2f", key, (double)(after - before) / MIB);
}

static int measure(Run *run, const RigDevice *device, const Case *c, const AVDictionary *options)
{
    const int64_t device_idle      = usage_device();
    const int64_t start            = av_gettime_relative();
    const AVDictionaryEntry *score = NULL;
    int64_t startup, device_warm, host_warm;
    double times[MAX_BATCHES];
    const int batches = c->batches;
    int ret;

    av_assert0(batches > 0);
    if ((ret = rig_open(&run->rig, device, options, c->threads, run->resident->pairs[0])) < 0 ||
        (ret = advance(run)) < 0)
        return ret;
    startup = av_gettime_relative() - start;

    /* Reading the usage takes long enough for the device to fall idle, so it precedes a warm-up. */
    if ((ret = time_batch(run, c, &times[0])) < 0)
        return ret;
    device_warm = usage_device();
    host_warm   = usage_host();
    for (int i = 0; device->ref && ret >= 0 && i < MIN_PAIRS; i++)
        ret = advance(run);
    for (int i = 0; ret >= 0 && i < batches; i++)
        ret = time_batch(run, c, &times[i]);
    if (ret < 0)
        return ret;

    qsort(times, batches, sizeof(*times), compare_times);
    printf("{\"ms\": %.4f, \"min\": %.4f, \"max\": %.4f, \"startup_ms\": %.1f, \"pairs\": %" PRId64,
           (times[(batches - 1) / 2] + times[batches / 2]) / 2, times[0], times[batches - 1],
           (double)startup / 1000, run->received);
    print_growth("device_mib", device_idle, device_warm);
    print_growth("device_growth_mib", device_warm, usage_device());
    print_growth("host_growth_mib", host_warm, usage_host());
    printf(", \"keys\": %d", av_dict_count(run->scores));
    if ((score = av_dict_iterate(run->scores, NULL)))
        printf(", \"score\": %s", score->value);
    return 0;
}

static void print_case(const char *text)
{
    printf(", \"case\": \"");
    for (; *text; text++)
        printf((unsigned char)*text < ' ' || strchr("\"\\", *text) ? "\\u%04x" : "%c", *text);
    printf("\"}\n");
    fflush(stdout);
}

static int limit_cpu(const char *changes)
{
    unsigned flags;
    int ret;

    av_force_cpu_flags(-1);
    flags = av_get_cpu_flags();
    if ((ret = av_parse_cpu_caps(&flags, changes)) >= 0)
        av_force_cpu_flags((int)flags);
    return ret;
}

static int run_case(const RigDevice *device, Resident *resident, const char *text)
{
    Case c                = { .class = &case_class };
    Run run               = { .resident = resident, .output = av_frame_alloc() };
    AVDictionary *options = NULL;
    int ret               = run.output ? parse_case(&c, &options, text) : AVERROR(ENOMEM);

    if (ret >= 0)
        ret = limit_cpu(c.cpu_flags);
    if (ret >= 0)
        ret = make_resident(resident, device, &c);
    if (ret >= 0)
        ret = measure(&run, device, &c, options);
    if (ret >= 0)
        print_case(text);
    else
        free_resident(resident);

    rig_close(&run.rig);
    av_frame_free(&run.output);
    av_dict_free(&run.scores);
    av_dict_free(&options);
    av_opt_free(&c);
    return ret;
}

int main(int argc, char **argv)
{
    static Resident resident;
    RigDevice device;
    int failed = 0, ret;

    if (argc < 3) {
        fprintf(stderr,
                "usage: %s cpu|cuda|vulkan|cuda-host|vulkan-host KEY=VALUE[:KEY=VALUE...]...\n",
                argv[0]);
        for (const AVOption *option = case_options; option->name; option++)
            fprintf(stderr, "  %-13s %s\n", option->name, option->help);
        fprintf(stderr, "Other keys go to the filter.\n");
        return 2;
    }

    av_log_set_level(AV_LOG_ERROR);
    if ((ret = rig_device_open(&device, argv[1])) < 0) {
        fprintf(stderr, "%s: %s\n", argv[1], av_err2str(ret));
        return 1;
    }
    for (int i = 2; i < argc; i++) {
        if ((ret = run_case(&device, &resident, argv[i])) < 0) {
            fprintf(stderr, "%s: %s\n", argv[i], av_err2str(ret));
            failed = 1;
        }
    }
    free_resident(&resident);
    rig_device_close(&device);
    return failed;
}
