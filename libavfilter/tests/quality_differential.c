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
 * Scores seeded cases on a back end, in awkward storage and twice over, and compares them with
 * one thread of the CPU filter on plain planar frames of the same pictures.
 *
 * Usage: quality_differential [BACKEND [CASES [FIRST [MAX_SIDE [SECONDS]]]]]
 *
 * A case depends on its number, MAX_SIDE and the device's formats. Consecutive cases take the
 * formats in turn. Of those that a GPU gets from the host, some have one input on the device.
 * None is begun after SECONDS. With arguments, the counts are printed at the end.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/lfg.h"
#include "libavutil/mem.h"
#include "libavutil/time.h"

#include "libavfilter/quality/picture.h"

#include "quality_rig.h"
#include "quality_scene.h"

/* More than the pairs in flight, so that slots are reused. */
#define MAX_PAIRS 6
#define ROUNDS    2

typedef struct Case {
    SceneStorage storage[RIG_INPUTS];
    int hidden;    ///< columns and rows of the allocation that lie beyond the frame's own size
    int resident;  ///< the input that a GPU holds although frames come from the host, or -1
    int wavers;    ///< it holds only every other frame of that input
    int own_pools; ///< a GPU's frames are allocated at just their size
    enum AVColorRange range;
    enum AVChromaLocation chroma_location;
    AVDictionary *options;
    int threads, nb_pairs;
    uint32_t seeds[MAX_PAIRS];
} Case;

typedef struct Formats {
    enum AVPixelFormat list[AV_PIX_FMT_NB];
    int count;
} Formats;

/* Opening a pool takes longer than a case, so most cases take their frames from these. */
#define COMMON_POOL_WIDTH  480
#define COMMON_POOL_HEIGHT 288
static AVBufferRef *common_pools[AV_PIX_FMT_NB];

static int between(AVLFG *random, int min, int max)
{
    return min + (int)((av_lfg_get(random) >> 8) % (max - min + 1));
}

static int one_in(AVLFG *random, int n)
{
    return between(random, 1, n) == 1;
}

static int is_gray(enum AVPixelFormat format)
{
    return av_pix_fmt_desc_get(format)->nb_components < 3;
}

/** The planar format, with its samples in the low bits, that holds the same pictures. */
static enum AVPixelFormat plain_format(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *like = av_pix_fmt_desc_get(format), *desc = NULL;

    while ((desc = av_pix_fmt_desc_next(desc))) {
        const enum AVPixelFormat id = av_pix_fmt_desc_get_id(desc);

        if (ff_quality_format_supported(id) && desc->comp[0].depth == like->comp[0].depth &&
            !desc->comp[0].shift && av_pix_fmt_count_planes(id) == (is_gray(format) ? 1 : 3) &&
            desc->log2_chroma_w == like->log2_chroma_w &&
            desc->log2_chroma_h == like->log2_chroma_h)
            return id;
    }
    return format;
}

static const char *const gains[] = { "1", "1.1", "2.5", "99.9" };

/** Chooses among the features of VMAF's models, and raises the least side to suit them. */
static int choose_features(Case *c, AVLFG *random, int min_side)
{
    char list[512] = "";

    /* SpEED measures nothing in a smaller picture, so it is drawn seldom. */
    if (one_in(random, 8)) {
        const int prescale = one_in(random, 2) ? 100 : between(random, 90, 99);

        av_strlcatf(list, sizeof(list),
                    "|name=speed_chroma:speed_prescale=%de-2:speed_prescale_method=bilinear",
                    prescale);
        min_side = 360;
    }
    if (one_in(random, 3)) {
        const char *gain = gains[between(random, 0, 3)];

        /* The first instance is on the frames, and shares its passes with the second. */
        av_strlcatf(list, sizeof(list), "|name=adm:adm_enhn_gain_limit=%s:adm_csf_mode=%d|name=adm",
                    gain, 2 * between(random, 0, 1));
        min_side = FFMAX(min_side, 33);
    }
    if (one_in(random, 3)) {
        av_strlcatf(list, sizeof(list), "|name=motion:motion_five_frame_window=%s",
                    one_in(random, 2) ? "true" : "false");
        min_side = FFMAX(min_side, 3);
    }
    if (one_in(random, 8)) {
        const int width = between(random, 8, 300), height = between(random, 8, 300);

        av_strlcatf(list, sizeof(list),
                    "|name=cambi:cambi_high_res_speedup=1080:full_ref=true:cambi_eotf=%s",
                    one_in(random, 2) ? "pq" : "bt1886");
        if (one_in(random, 2))
            av_strlcatf(list, sizeof(list), ":enc_width=%d:enc_height=%d", width, height);
        min_side = FFMAX(min_side, 216);
    }
    if (*list)
        av_dict_set(&c->options, "feature", list + 1, 0);
    return min_side;
}

/** Chooses the options, and returns the least side that they allow. */
static int choose_options(Case *c, AVLFG *random)
{
    static const char *const scalers[] = { "bicubic", "lanczos", "bilinear" };
    const AVPixFmtDescriptor *desc     = av_pix_fmt_desc_get(c->storage[1].format);
    const int subsampling              = FFMAX(desc->log2_chroma_w, desc->log2_chroma_h);
    const int ssim_scale               = one_in(random, 2) ? between(random, 1, 10) : 0;
    const struct {
        const char *name;
        int min_side;
    } metrics[] = {
        { "psnr_hvs", 8 << subsampling },
        { "vif", 16 },
        { "ms_ssim", 176 },
        { "ssim", 11 * FFMAX(ssim_scale, 1) },
        { "psnr", 1 << subsampling },
        { "cambi", 216 },
    };
    const int chosen = one_in(random, 3) ? 31 : between(random, 1, 63);
    char names[64]   = "";
    int min_side     = 1;

    for (int i = 0; i < (int)FF_ARRAY_ELEMS(metrics); i++) {
        if (chosen >> i & 1) {
            av_strlcatf(names, sizeof(names), "%s%s", *names ? "+" : "", metrics[i].name);
            min_side = FFMAX(min_side, metrics[i].min_side);
        }
    }
    av_dict_set(&c->options, "metrics", names, 0);
    av_dict_set(&c->options, "scaler", scalers[between(random, 0, 2)], 0);
    av_dict_set(&c->options, "ignore_tags", "1", 0); // the sides are scaled independently
    av_dict_set_int(&c->options, "ssim_scale", ssim_scale, 0);
    if (one_in(random, 2))
        av_dict_set(&c->options, "vif_gain_limit", gains[between(random, 0, 3)], 0);
    if (one_in(random, 8))
        av_dict_set(&c->options, "n_subsample", "2", 0);
    return choose_features(c, random, min_side);
}

static int choose_side(AVLFG *random, int min, int max)
{
    const int most = one_in(random, 3) ? max : max / 4;

    return one_in(random, 6) ? min : between(random, min, FFMAX(most, min + 16));
}

static void choose_storage(SceneStorage *s, AVLFG *random)
{
    if (one_in(random, 2)) {
        s->left   = between(random, 0, 9);
        s->top    = between(random, 0, 5);
        s->right  = between(random, 0, 9);
        s->bottom = between(random, 0, 5);
    }
    s->padding   = between(random, 0, 9);
    s->bottom_up = one_in(random, 3) && s->padding;
    s->dirty     = 1;
}

static void choose_case(Case *c, int number, const Formats *formats, int max_side)
{
    SceneStorage *dist = &c->storage[0], *ref = &c->storage[1];
    AVLFG random;
    int min_side;

    av_lfg_init(&random, number);
    dist->format = ref->format = formats->list[number % formats->count];
    if (one_in(&random, 3))
        dist->format = formats->list[between(&random, 0, formats->count - 1)];

    min_side    = choose_options(c, &random);
    dist->width = ref->width = choose_side(&random, min_side, max_side);
    dist->height = ref->height = choose_side(&random, min_side, max_side * 9 / 16);
    if (one_in(&random, 4)) {
        dist->width  = between(&random, (ref->width + 5) / 6, ref->width);
        dist->height = between(&random, (ref->height + 5) / 6, ref->height);
    }
    for (int i = 0; i < RIG_INPUTS; i++)
        choose_storage(&c->storage[i], &random);

    c->hidden          = one_in(&random, 3) ? between(&random, 1, 40) : 0;
    c->range           = one_in(&random, 3) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    c->chroma_location = between(&random, 0, AVCHROMA_LOC_NB - 1);
    c->threads         = between(&random, 1, 9);
    c->nb_pairs        = one_in(&random, 4) ? MAX_PAIRS : between(&random, 1, 2);
    for (int n = 0; n < c->nb_pairs; n++) {
        c->seeds[n] = av_lfg_get(&random);
        /* By chance it can be another pair's reference, and then look like a shift. */
        if (c->nb_pairs > 1 && scene_is_unrelated(c->seeds[n]))
            av_dict_set(&c->options, "sync", "index", 0);
    }
    c->own_pools = one_in(&random, 8);
    c->resident  = number % 3 - 1;
    c->wavers    = number % 2;
    for (int i = 0; i < RIG_INPUTS; i++)
        if (av_strstart(av_get_pix_fmt_name(c->storage[i].format), "yuvj", NULL))
            c->range = AVCOL_RANGE_JPEG;
}

static Case plain_case(const Case *c)
{
    Case plain = *c;

    plain.hidden  = 0;
    plain.threads = 1;
    for (int i = 0; i < RIG_INPUTS; i++)
        plain.storage[i] = (SceneStorage){ .format = plain_format(c->storage[i].format),
                                           .width  = c->storage[i].width,
                                           .height = c->storage[i].height };
    return plain;
}

static int make_frame(AVFrame **frame, const Case *c, int pair, int input, const RigDevice *device,
                      AVBufferRef **pool)
{
    SceneStorage storage = c->storage[input];
    int ret              = 0;

    if (!device->on_host)
        storage.padding = storage.bottom_up = 0;
    storage.right  += c->hidden;
    storage.bottom += c->hidden;
    *frame          = scene_paint(c->seeds[pair], input, &storage);
    if (!*frame)
        return AVERROR(ENOMEM);
    (*frame)->color_range     = c->range;
    (*frame)->chroma_location = c->chroma_location;

    if (!device->on_host) {
        AVFrame *source = *frame;

        *frame = NULL;
        if (!c->own_pools && source->width <= COMMON_POOL_WIDTH &&
            source->height <= COMMON_POOL_HEIGHT) {
            pool = &common_pools[storage.format];
            if (!*pool)
                ret = rig_open_pool(device, pool, storage.format, COMMON_POOL_WIDTH,
                                    COMMON_POOL_HEIGHT);
        }
        if (ret >= 0)
            ret = rig_upload(device, pool, source, frame);
        av_frame_free(&source);
    }
    if (ret >= 0) {
        (*frame)->width       -= c->hidden;
        (*frame)->crop_right  -= c->hidden;
        (*frame)->height      -= c->hidden;
        (*frame)->crop_bottom -= c->hidden;
    }
    return ret;
}

/** Sends the case's pairs ROUNDS times, and keeps each output's metadata. */
static int score(const Case *c, const RigDevice *device, AVDictionary **scores)
{
    AVFrame *pairs[MAX_PAIRS][RIG_INPUTS] = { 0 };
    AVBufferRef *pools[RIG_INPUTS]        = { 0 };
    Rig rig                               = { 0 };
    int ret                               = 0;

    for (int i = 0; i < RIG_INPUTS; i++) {
        const RigDevice gpu = { device->filter, device->hw_format, device->ref };
        const int resident =
            i == c->resident && gpu.ref && rig_device_holds(&gpu, c->storage[i].format);

        for (int n = 0; ret >= 0 && n < c->nb_pairs; n++)
            ret = make_frame(&pairs[n][i], c, n, i,
                             resident && (n % 2 || !c->wavers) ? &gpu : device, &pools[i]);
    }
    if (ret >= 0)
        ret = rig_open(&rig, device, c->options, c->threads, pairs[0]);
    if (ret >= 0)
        ret = rig_score(&rig, pairs, c->nb_pairs, ROUNDS * c->nb_pairs, scores);

    rig_close(&rig);
    for (int i = 0; i < RIG_INPUTS; i++) {
        for (int n = 0; n < c->nb_pairs; n++)
            av_frame_free(&pairs[n][i]);
        av_buffer_unref(&pools[i]);
    }
    return ret;
}

static void print_scores(const char *title, const AVDictionary *scores)
{
    const AVDictionaryEntry *entry = NULL;

    printf("%s", title);
    while ((entry = av_dict_iterate(scores, entry)))
        printf(" %s=%s", entry->key + strlen("lavfi.quality."), entry->value);
    printf("\n");
}

/** Returns what is wrong, or NULL. */
static const char *judge(const Case *c, AVDictionary **expected, AVDictionary **actual)
{
    const int subsampled = !!av_dict_get(c->options, "n_subsample", NULL, 0);

    for (int n = 0; n < ROUNDS * c->nb_pairs; n++) {
        if (!av_dict_count(expected[n]) != (subsampled && n % 2))
            return "the wrong frames have scores";
        if (!rig_same_scores(expected[n], actual[n])) {
            print_scores("expected", expected[n]);
            print_scores("got     ", actual[n]);
            return "the scores differ from the plain case's";
        }
        /* Only motion depends on the frames around. */
        if (n >= c->nb_pairs && !(subsampled && c->nb_pairs % 2) &&
            !av_dict_get(actual[n], "lavfi.quality.motion", NULL, 0) &&
            !rig_same_scores(actual[n], actual[n - c->nb_pairs]))
            return "the scores differ from one round to the next";
    }
    return NULL;
}

static void describe(const Case *c)
{
    char *options = NULL;

    for (int i = 0; i < RIG_INPUTS; i++) {
        const SceneStorage *s = &c->storage[i];

        printf("  %s %s %dx%d, crop %d %d %d %d, padding %d%s\n", i ? "reference" : "distorted",
               av_get_pix_fmt_name(s->format), s->width, s->height, s->left, s->top, s->right,
               s->bottom, s->padding, s->bottom_up ? ", bottom up" : "");
    }
    if (av_dict_get_string(c->options, &options, '=', ':') >= 0)
        printf("  %s, %d pairs, %d threads, %d hidden, resident %d%s\n", options, c->nb_pairs,
               c->threads, c->hidden, c->resident, c->wavers ? " by turns" : "");
    av_free(options);
}

static int check_case(int number, const RigDevice *device, const Formats *formats, int max_side)
{
    AVDictionary *expected[ROUNDS * MAX_PAIRS] = { 0 }, *actual[ROUNDS * MAX_PAIRS] = { 0 };
    Case c = { 0 }, plain;
    const char *fault;
    RigDevice cpu;

    choose_case(&c, number, formats, max_side);
    plain = plain_case(&c);
    if (rig_device_open(&cpu, "cpu") < 0 || score(&plain, &cpu, expected) < 0)
        fault = "the plain case failed";
    else if (score(&c, device, actual) < 0)
        fault = "the back end failed";
    else
        fault = judge(&c, expected, actual);

    if (fault) {
        printf("case %d: %s\n", number, fault);
        describe(&c);
    }
    for (int n = 0; n < ROUNDS * MAX_PAIRS; n++) {
        av_dict_free(&expected[n]);
        av_dict_free(&actual[n]);
    }
    av_dict_free(&c.options);
    return !fault;
}

static int argument(int argc, char **argv, int index, int otherwise)
{
    return index < argc ? (int)strtol(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
    const int first = argument(argc, argv, 3, 0), max_side = argument(argc, argv, 4, 400);
    const int64_t deadline =
        av_gettime_relative() + argument(argc, argv, 5, INT_MAX) * INT64_C(1000000);
    Formats formats = { 0 };
    RigDevice device;
    int wanted, count = 0, failures = 0;

    /* A run that is killed keeps what it has found. */
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    av_log_set_level(AV_LOG_ERROR);
    if (rig_device_open(&device, argc > 1 ? argv[1] : "cpu") < 0) {
        printf("cannot open the device\n");
        return 1;
    }
    for (int format = 0; format < AV_PIX_FMT_NB; format++)
        if (ff_quality_format_supported(format) && rig_device_holds(&device, format))
            formats.list[formats.count++] = format;

    wanted = formats.count ? argument(argc, argv, 2, formats.count) : 0;
    for (; count < wanted && av_gettime_relative() < deadline; count++)
        failures += !check_case(first + count, &device, &formats, max_side);
    if (argc > 1)
        printf("%d cases in %d formats, %d failed\n", count, formats.count, failures);

    for (int format = 0; format < AV_PIX_FMT_NB; format++)
        av_buffer_unref(&common_pools[format]);
    rig_device_close(&device);
    return failures || !count;
}
