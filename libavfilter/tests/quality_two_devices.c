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
 * quality_vulkan refuses a frame of another device, or one mapped from another
 * API, on either input, at the start or later. The command line has no way to
 * upload to two devices.
 */

#include <stdio.h>

#include "libavutil/hwcontext_vulkan.h"

#include "quality_rig.h"
#include "quality_scene.h"

#define NB_PAIRS  2
#define NB_FRAMES (NB_PAIRS * RIG_INPUTS)

/** Scores pairs of the first device; frame number stray is of the second, or looks mapped. */
static int score(const RigDevice devices[2], const AVFrame *picture, int stray, int mapped)
{
    AVFrame *pairs[NB_PAIRS][RIG_INPUTS] = { 0 };
    AVDictionary *scores[NB_PAIRS] = { 0 }, *options = NULL;
    AVBufferRef *pools[2] = { 0 };
    Rig rig               = { 0 };
    int ret               = av_dict_set(&options, "metrics", "psnr", 0);

    for (int i = 0; i < NB_FRAMES && ret >= 0; i++) {
        const int device = i == stray && !mapped;
        AVFrame **frame  = &pairs[i / RIG_INPUTS][i % RIG_INPUTS];

        ret = rig_upload(&devices[device], &pools[device], picture, frame);
        if (ret >= 0 && i == stray && mapped)
            ((AVVkFrame *)(*frame)->data[0])->tiling = VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
    }
    if (ret >= 0 && (ret = rig_open(&rig, devices, options, 1, pairs[0])) >= 0)
        ret = rig_score(&rig, pairs, NB_PAIRS, NB_PAIRS, scores);

    rig_close(&rig);
    av_dict_free(&options);
    for (int i = 0; i < NB_PAIRS; i++)
        av_dict_free(&scores[i]);
    for (int i = 0; i < NB_FRAMES; i++)
        av_frame_free(&pairs[i / RIG_INPUTS][i % RIG_INPUTS]);
    av_buffer_unref(&pools[0]);
    av_buffer_unref(&pools[1]);
    return ret;
}

int main(void)
{
    const SceneStorage storage = { .format = AV_PIX_FMT_YUV420P, .width = 64, .height = 48 };
    AVFrame *picture           = scene_paint(1, 0, &storage);
    RigDevice devices[2]       = { 0 };
    int failed                 = !picture || rig_device_open(&devices[0], "vulkan") < 0 ||
                                 rig_device_open(&devices[1], "vulkan") < 0;

    for (int stray = -1; stray < NB_FRAMES && !failed; stray++) {
        for (int mapped = 0; mapped < 2 && !failed; mapped++) {
            const int ret = score(devices, picture, stray, mapped);

            failed = ret != (stray < 0 ? 0 : AVERROR(EINVAL));
            if (failed)
                printf("stray frame %d, mapped %d: %s\n", stray, mapped, av_err2str(ret));
        }
    }

    rig_device_close(&devices[0]);
    rig_device_close(&devices[1]);
    av_frame_free(&picture);
    return failed;
}
