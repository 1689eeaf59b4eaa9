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
 * Fails each allocation of a whole run in turn: libavutil's, and on Vulkan also the device's.
 * Each run must end in an error and give back all that it took.
 *
 * Usage: quality_faults [BACKEND [FIRST [STEP]]]
 *
 * With arguments, the number of allocations that were failed is printed at the end.
 */

#include <stdlib.h>

/* This program's copy of libavutil's allocator takes the place of the library's. */
#define MALLOC_PREFIX counted_
#include "libavutil/mem.c" // NOLINT(bugprone-suspicious-include)
#undef malloc
#undef memalign
#undef posix_memalign
#undef realloc
#undef free

#include <stdio.h>

#include "quality_faults.h"
#include "quality_rig.h"
#include "quality_scene.h"

#define NB_FRAMES 6

typedef struct Scenario {
    const char *options;
    int size;      ///< of the reference
    int dist_size; ///< of the distorted frames; with a second, they alternate
    int second_dist_size;
    int dist_duration; ///< above 1, the rates differ and frames are paired by content
    int threads;
    int cpu_only; ///< a software device compiles its kernels anew in each run, so it gets few
} Scenario;

static const Scenario scenarios[] = {
    { "metrics=psnr_hvs+vif+ms_ssim+ssim+psnr:log_fmt=json", 176, 90, 0, 1, 1, 1 },
    { "metrics=all-psnr_hvs-vif-ssim:feature=name=adm:model=path=tests/data/quality-model.json", 34,
      34, 0, 1, 1, 1 },
    /* The least size at which SpEED measures this chroma, which it does on threads. */
    { "metrics=vmaf:n_subsample=6:model=path=tests/data/quality-model-v1.json", 320, 160, 0, 1, 2,
      1 },
    { "metrics=vif+psnr_hvs:log_fmt=xml:min_vif=0", 32, 32, 24, 1, 3, 1 },
    { "metrics=psnr:log_fmt=csv", 16, 16, 0, 2, 1, 1 },
    { "metrics=psnr", 16, 8, 0, 1, 1, 0 },
};

static atomic_int countdown, held;

/* Threads allocate side by side, and the countdown must stop at 0. */
int fault_due(void)
{
    int left = atomic_load(&countdown);

    while (left > 0 && !atomic_compare_exchange_weak(&countdown, &left, left - 1))
        continue;
    return left == 1;
}

void fault_count_held(int change)
{
    atomic_fetch_add(&held, change);
}

int counted_posix_memalign(void **ptr, size_t align, size_t size)
{
    const int ret = fault_due() ? ENOMEM : posix_memalign(ptr, align, size);

    fault_count_held(!ret);
    return ret;
}

void *counted_realloc(void *ptr, size_t size)
{
    static _Thread_local const void *last;
    static _Thread_local size_t last_size;
    /* av_get_token() shrinks the block that it has just made, and rightly ignores a failure. */
    const int shrinks = ptr && ptr == last && size <= last_size;
    const int is_new  = !ptr;
    void *moved       = !shrinks && fault_due() ? NULL : realloc(ptr, size);

    last      = moved;
    last_size = size;
    fault_count_held(moved && is_new);
    return moved;
}

void counted_free(void *ptr)
{
    fault_count_held(-!!ptr);
    free(ptr);
}

typedef struct Test {
    const Scenario *scenario;
    const RigDevice *device;
    AVDictionary *options;
    AVFrame *pairs[2][RIG_INPUTS];
    int nb_pairs;
} Test;

typedef struct Outcome {
    int status;
    int reached; ///< the run came to the allocation that was to fail
    int leaked;
    int unthreaded; ///< libavfilter could not start its threads, and went on without them
} Outcome;

/** One whole run, in which the nth allocation fails; none if n is 0. */
static Outcome run(Test *test, int n)
{
    const int held_before           = atomic_load(&held);
    AVDictionary *scores[NB_FRAMES] = { 0 };
    Outcome outcome;
    Rig rig;

    atomic_store(&countdown, n);
    outcome.status =
        rig_open(&rig, test->device, test->options, test->scenario->threads, test->pairs[0]);
    if (outcome.status >= 0)
        outcome.status = rig_score(&rig, test->pairs, test->nb_pairs, NB_FRAMES, scores);
    outcome.reached    = n && !atomic_exchange(&countdown, 0);
    outcome.unthreaded = rig.graph && rig.graph->nb_threads != test->scenario->threads;

    rig_close(&rig);
    for (int i = 0; i < NB_FRAMES; i++)
        av_dict_free(&scores[i]);
    outcome.leaked = atomic_load(&held) - held_before;
    return outcome;
}

static int make_frame(AVFrame **frame, const Test *test, int input, int size)
{
    const SceneStorage storage = { .format = input ? AV_PIX_FMT_YUV422P10 : AV_PIX_FMT_NV12,
                                   .width  = size,
                                   .height = size };
    AVFrame *source            = scene_paint(1, input, &storage);
    AVBufferRef *pool          = NULL;
    int ret;

    if (!source)
        return AVERROR(ENOMEM);
    source->duration = input ? 1 : test->scenario->dist_duration;
    ret              = rig_upload(test->device, &pool, source, frame);
    av_buffer_unref(&pool);
    av_frame_free(&source);
    return ret;
}

static int prepare(Test *test)
{
    const Scenario *s = test->scenario;
    int ret           = av_dict_parse_string(&test->options, s->options, "=", ":", 0);

    if (ret >= 0)
        ret = av_dict_set(&test->options, "log_path", "/dev/null", 0);
    test->nb_pairs = s->second_dist_size ? 2 : 1;
    for (int n = 0; ret >= 0 && n < test->nb_pairs; n++) {
        ret = make_frame(&test->pairs[n][0], test, 0, n ? s->second_dist_size : s->dist_size);
        if (ret >= 0)
            ret = make_frame(&test->pairs[n][1], test, 1, s->size);
    }
    return ret;
}

/** Returns how many allocations it failed, or -1 if any was mishandled. */
static int fail_in_turn(Test *test, int first, int step)
{
    int faults = 0, tried = 0;

    for (int n = first;; n += step, tried++) {
        const Outcome outcome = run(test, n);
        const int ended_well  = outcome.status >= 0;
        const int must_fail   = outcome.reached && !outcome.unthreaded;

        if (outcome.leaked || outcome.status == AVERROR_BUG ||
            (ended_well ? must_fail : !outcome.reached)) {
            printf("%s, allocation %d: %s, %d leaked\n", test->scenario->options, n,
                   ended_well ? "no error" : av_err2str(outcome.status), outcome.leaked);
            faults++;
        }
        if (!outcome.reached)
            return faults || !tried ? -1 : tried;
    }
}

int main(int argc, char **argv)
{
    const char *backend = argc > 1 ? argv[1] : "cpu";
    const int first     = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    const int step      = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
    int failed = 0, tried = 0;
    RigDevice device;

    av_log_set_level(AV_LOG_QUIET);
    if (rig_device_open(&device, backend) < 0) {
        printf("cannot open the device\n");
        return 1;
    }
#if CONFIG_VULKAN
    if (device.hw_format == AV_PIX_FMT_VULKAN)
        fault_wrap_vulkan(device.ref);
#endif

    for (size_t i = 0; i < FF_ARRAY_ELEMS(scenarios); i++) {
        Test test = { .scenario = &scenarios[i], .device = &device };
        int ret;

        if (scenarios[i].cpu_only && device.ref)
            continue;
        if ((ret = prepare(&test)) < 0 || (ret = run(&test, 0).status) < 0)
            printf("%s: %s with no fault\n", scenarios[i].options, av_err2str(ret));
        else
            ret = fail_in_turn(&test, first, step);
        failed |= ret < 0;
        tried  += FFMAX(ret, 0);

        av_dict_free(&test.options);
        for (int n = 0; n < test.nb_pairs; n++)
            for (int input = 0; input < RIG_INPUTS; input++)
                av_frame_free(&test.pairs[n][input]);
    }
    rig_device_close(&device);

    if (argc > 1)
        printf("%d allocations failed cleanly\n", tried);
    return failed;
}
