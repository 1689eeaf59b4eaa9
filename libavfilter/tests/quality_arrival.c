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
 * Tests that the order in which frames reach a filter changes nothing, and that a
 * filter that gets only what it asks for holds few frames however long it runs.
 */

#include <stdio.h>
#include <string.h>

#include "libavutil/avassert.h"
#include "libavutil/lfg.h"

#include "libavfilter/buffersrc.h"
#include "libavfilter/quality/align/pairing.h"

#include "quality_rig.h"

#define CASES      300
#define MAX_FRAMES 100
#define SIDE       16
/** Those that the pairing holds, and those on their way there. */
#define MOST_HELD (QUALITY_MAX_HELD + 2)

enum Order {
    ON_REQUEST,
    AT_RANDOM,
    DISTORTED_FIRST,
    REFERENCE_FIRST,
    NB_ORDERS
};

typedef struct Case {
    AVLFG random;
    AVDictionary *options;
    AVFrame *frames[RIG_INPUTS][MAX_FRAMES];
    int count[RIG_INPUTS];
} Case;

typedef struct Outcome {
    int status, count;
    char scores[MAX_FRAMES][24];
} Outcome;

static void must(int ret)
{
    av_assert0(ret >= 0);
}

static int pick(Case *c, int min, int max)
{
    return min + (int)(av_lfg_get(&c->random) % (unsigned)(max - min + 1));
}

/**
 * The score of a distorted frame tells which reference it got. The references differ too little
 * to be evidence of a misstated rate.
 */
static void make_input(Case *c, int input)
{
    const int longest_gap = pick(c, 1, 5);
    int64_t pts           = pick(c, 0, 30);

    c->count[input] = pick(c, 1, MAX_FRAMES);
    for (int i = 0; i < c->count[input]; i++, pts += pick(c, 1, longest_gap)) {
        AVFrame *frame = c->frames[input][i] = av_frame_alloc();

        av_assert0(frame);
        frame->format = AV_PIX_FMT_GRAY8;
        frame->width = frame->height = SIDE;
        frame->pts                   = pts;
        must(av_frame_get_buffer(frame, 0));
        memset(frame->data[0], input ? 200 : 0, (size_t)frame->linesize[0] * SIDE);
        frame->data[0][0] = (uint8_t)(input * i);
    }
}

static int held(const Case *c, int input)
{
    int count = 0;

    for (int i = 0; i < c->count[input]; i++)
        count += av_buffer_get_ref_count(c->frames[input][i]->buf[0]) > 1;
    return count;
}

static int next_input(Case *c, const Rig *rig, enum Order order, const int sent[RIG_INPUTS])
{
    const int input = order == ON_REQUEST ? av_buffersrc_get_nb_failed_requests(rig->sources[1]) > 0
                      : order == AT_RANDOM ? pick(c, 0, 1)
                                           : order == REFERENCE_FIRST;

    return sent[input] > c->count[input] ? !input : input;
}

static void receive_all(const Case *c, Rig *rig, AVFrame *frame, Outcome *outcome)
{
    while ((outcome->status = rig_receive(rig, frame)) >= 0) {
        const AVDictionaryEntry *score =
            av_dict_get(frame->metadata, "lavfi.quality.psnr_y", NULL, 0);

        av_assert0(outcome->count < c->count[0] &&
                   frame->data[0] == c->frames[0][outcome->count]->data[0]);
        snprintf(outcome->scores[outcome->count++], sizeof(*outcome->scores), "%s",
                 score ? score->value : "");
    }
}

/** Returns the most frames of one input that the graph has held. */
static int run(Case *c, const RigDevice *device, enum Order order, Outcome *outcome)
{
    AVFrame *frame       = av_frame_alloc();
    int sent[RIG_INPUTS] = { 0 }, most_held = 0;
    Rig rig;

    av_assert0(frame);
    must(rig_open(&rig, device, c->options, 1, (AVFrame *[]){ c->frames[0][0], c->frames[1][0] }));
    memset(outcome, 0, sizeof(*outcome));
    for (receive_all(c, &rig, frame, outcome); outcome->status == AVERROR(EAGAIN);
         receive_all(c, &rig, frame, outcome)) {
        const int input = next_input(c, &rig, order, sent);
        const int index = sent[input]++;

        av_assert0(index <= c->count[input]);
        must(av_buffersrc_write_frame(rig.sources[input],
                                      index < c->count[input] ? c->frames[input][index] : NULL));
        most_held = FFMAX(most_held, held(c, input));
    }
    rig_close(&rig);
    av_frame_free(&frame);
    return most_held;
}

static int check(const RigDevice *device, unsigned seed)
{
    static const char *const syncs[] = { "start", "pts", "index" };
    Case c                           = { 0 };
    Outcome expected, outcome;
    int failed;

    av_lfg_init(&c.random, seed);
    must(av_dict_set(&c.options, "metrics", "psnr", 0));
    must(av_dict_set(&c.options, "sync", syncs[pick(&c, 0, 2)], 0));
    must(av_dict_set_int(&c.options, "offset", pick(&c, -20, 20), 0));
    must(av_dict_set_int(&c.options, "n_subsample", pick(&c, 1, 2), 0));
    for (int input = 0; input < RIG_INPUTS; input++)
        make_input(&c, input);

    failed = run(&c, device, ON_REQUEST, &expected) > MOST_HELD || expected.count != c.count[0];
    if (failed)
        printf("seed %u: frames are hoarded or lost\n", seed);
    for (enum Order order = AT_RANDOM; order < NB_ORDERS && !failed; order++) {
        run(&c, device, order, &outcome);
        if ((failed = memcmp(&outcome, &expected, sizeof(outcome)) != 0))
            printf("seed %u: order %d changes the result\n", seed, order);
    }

    for (int input = 0; input < RIG_INPUTS; input++)
        for (int i = 0; i < c.count[input]; i++)
            av_frame_free(&c.frames[input][i]);
    av_dict_free(&c.options);
    return failed;
}

int main(void)
{
    RigDevice device;
    int failed = 0;

    av_log_set_level(AV_LOG_FATAL);
    must(rig_device_open(&device, "cpu"));
    for (unsigned seed = 0; seed < CASES && !failed; seed++)
        failed = check(&device, seed);
    rig_device_close(&device);
    return failed;
}
