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
 * quality_vulkan locks the frames of a pair in the order of their addresses,
 * whichever input each is on. Any other order can deadlock with their decoder.
 */

#include <stdio.h>

#include "libavutil/hwcontext_vulkan.h"

#include "quality_rig.h"
#include "quality_scene.h"

#define NB_PAIRS 2
/** One more for the two thumbnails of each input. */
#define NB_JOBS (NB_PAIRS + RIG_INPUTS)

static uintptr_t last_locked;
static int nb_held, nb_ascending, nb_descending;

static void lock_frame(AVHWFramesContext *pool, AVVkFrame *frame)
{
    if (nb_held++) {
        nb_ascending  += (uintptr_t)frame > last_locked;
        nb_descending += (uintptr_t)frame <= last_locked;
    }
    last_locked = (uintptr_t)frame;
}

static void unlock_frame(AVHWFramesContext *pool, AVVkFrame *frame)
{
    nb_held--;
}

/** Scores two frames of one pool against each other, both ways round. */
static int score(const RigDevice *device, AVBufferRef *pool, AVFrame *a, AVFrame *b)
{
    AVVulkanFramesContext *images        = ((AVHWFramesContext *)pool->data)->hwctx;
    AVFrame *pairs[NB_PAIRS][RIG_INPUTS] = { { a, b }, { b, a } };
    AVDictionary *scores[NB_PAIRS] = { 0 }, *options = NULL;
    Rig rig = { 0 };
    int ret = av_dict_set(&options, "metrics", "psnr", 0);

    images->lock_frame   = lock_frame;
    images->unlock_frame = unlock_frame;
    if (ret >= 0 && (ret = rig_open(&rig, device, options, 1, pairs[0])) >= 0)
        ret = rig_score(&rig, pairs, NB_PAIRS, NB_PAIRS, scores);

    rig_close(&rig);
    av_dict_free(&options);
    for (int i = 0; i < NB_PAIRS; i++)
        av_dict_free(&scores[i]);
    return ret;
}

int main(void)
{
    const SceneStorage storage = { .format = AV_PIX_FMT_YUV420P, .width = 64, .height = 48 };
    AVFrame *picture = scene_paint(1, 0, &storage), *a = NULL, *b = NULL;
    AVBufferRef *pool = NULL;
    RigDevice device  = { 0 };
    const int failed = !picture || rig_device_open(&device, "vulkan") < 0 ||
                       rig_upload(&device, &pool, picture, &a) < 0 ||
                       rig_upload(&device, &pool, picture, &b) < 0 ||
                       score(&device, pool, a, b) < 0 || nb_ascending != NB_JOBS || nb_descending ||
                       nb_held;

    if (failed)
        printf("%d pairs locked in order, %d out of order, %d frames left locked\n", nb_ascending,
               nb_descending, nb_held);

    av_frame_free(&a);
    av_frame_free(&b);
    av_frame_free(&picture);
    av_buffer_unref(&pool);
    rig_device_close(&device);
    return failed;
}
