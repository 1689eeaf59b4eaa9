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

#include <string.h>

#include "libavutil/log.h"

#include "routes.h"

/** Twice the engines of the largest cards, as a decoder does not keep its engine busy. */
#define DECODERS_PER_GPU 16
/** Further workers of a GPU decode in software. */
#define MAX_GPU_JOBS 8

static int open_next(ScoreDevices *d)
{
    const int ret = d->count < QUALITY_MAX_GPUS
                        ? ff_quality_gpu_open(&d->devices[d->count], d->type, d->count, d->worst)
                        : AVERROR(ENODEV);

    d->count += ret >= 0;
    return ret;
}

int score_devices_open(ScoreDevices *d, const char *backend)
{
    static const enum AVHWDeviceType types[] = { AV_HWDEVICE_TYPE_CUDA, AV_HWDEVICE_TYPE_VULKAN };

    d->may_use_cpu = !strcmp(backend, "auto") || !strcmp(backend, "cpu");
    d->worst       = d->may_use_cpu ? QUALITY_GPU_INTEGRATED : QUALITY_GPU_SOFTWARE;
    for (int i = 0; i < FF_ARRAY_ELEMS(types) && !d->count; i++) {
        d->type = types[i];
        if (!strcmp(backend, "auto") || d->type == av_hwdevice_find_type_by_name(backend))
            open_next(d);
    }
    if (d->count || d->may_use_cpu)
        return 0;
    av_log(NULL, AV_LOG_ERROR,
           "The %s back end has no device, or is not in this build. Leave out --backend.\n",
           backend);
    return AVERROR(ENODEV);
}

void score_devices_open_all(ScoreDevices *d)
{
    while (d->count && open_next(d) >= 0)
        continue;
}

void score_devices_close(ScoreDevices *d)
{
    while (d->count)
        av_buffer_unref(&d->devices[--d->count]);
}

ScoreRoute score_route(const ScoreDevices *d, int worker)
{
    if (!d->count)
        return (ScoreRoute){ .may_use_cpu = 1 };
    return (ScoreRoute){ d->devices[worker % d->count], worker / d->count < MAX_GPU_JOBS,
                         d->may_use_cpu };
}

const char *score_route_backend(const ScoreRoute *route)
{
    if (!route->device)
        return "cpu";
    return av_hwdevice_get_type_name(((const AVHWDeviceContext *)route->device->data)->type);
}

int score_gpu_jobs(const ScoreDevices *d, int nb_inputs)
{
    /* FFmpeg's Vulkan decoders share one queue, and slow each other down. */
    if (d->type != AV_HWDEVICE_TYPE_CUDA)
        return 1;
    return av_clip((DECODERS_PER_GPU + nb_inputs - 1) / nb_inputs, 1, MAX_GPU_JOBS);
}
