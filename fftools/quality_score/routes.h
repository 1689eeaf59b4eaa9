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
 * The ways to get pictures scored: where they are decoded, and by which back end.
 */

#ifndef FFTOOLS_QUALITY_SCORE_ROUTES_H
#define FFTOOLS_QUALITY_SCORE_ROUTES_H

#include "libavfilter/quality/devices.h"

typedef struct ScoreRoute {
    AVBufferRef *device; ///< NULL for the CPU
    int gpu_decoding;    ///< of the files for which that gives the same pictures
    int may_use_cpu;     ///< the user has not insisted on a GPU
} ScoreRoute;

/** The GPUs of one back end, the best first. Starts zeroed. */
typedef struct ScoreDevices {
    enum AVHWDeviceType type;
    enum QualityGpuKind worst;
    int may_use_cpu;
    AVBufferRef *devices[QUALITY_MAX_GPUS];
    int count; ///< so far; 0 for the CPU
} ScoreDevices;

/** Opens the best device of a back end, or of "auto". Logs why if there is none. */
int score_devices_open(ScoreDevices *devices, const char *backend);

/** Opens the others too, which takes time. */
void score_devices_open_all(ScoreDevices *devices);

void score_devices_close(ScoreDevices *devices);

/** The route of the nth of several workers. They take the devices in turn. */
ScoreRoute score_route(const ScoreDevices *devices, int worker);

/** "cpu", "cuda" or "vulkan" */
const char *score_route_backend(const ScoreRoute *route);

/** The parts that one GPU should decode at once, if each has so many inputs. */
int score_gpu_jobs(const ScoreDevices *devices, int nb_inputs);

#endif /* FFTOOLS_QUALITY_SCORE_ROUTES_H */
