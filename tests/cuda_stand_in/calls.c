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
 * What all calls share: the lock, injected failures, and the calls that do nothing of note.
 */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

int lock(void)
{
    return pthread_mutex_lock(&mutex);
}

void unlock(const int *locked)
{
    pthread_mutex_unlock(&mutex);
}

long setting(const char *name, long fallback)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : fallback;
}

int should_fail(const char *function, const void *call_site)
{
    static long nb_calls;
    const long call = ++nb_calls;
    const int fails =
        call == setting("STAND_IN_FAIL", 0) || call >= setting("STAND_IN_LOST", call + 1);

    if (fails || setting("STAND_IN_TRACE", 0))
        fprintf(stderr, "stand-in: %s %ld %s %p\n", fails ? "failing" : "call", call, function,
                call_site);
    return fails;
}

void breach(const char *function, const char *rule)
{
    fprintf(stderr, "stand-in: %s requires %s\n", function, rule);
    abort();
}

EXPORT CUresult cuInit(unsigned flags)
{
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetCount(int *count)
{
    *count = (int)setting("STAND_IN_DEVICES", 2);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    REQUIRE(current_context());
    *available = *total = (size_t)1 << 30;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    REQUIRE(attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
    *value = 512;
    return CUDA_SUCCESS;
}

/** No context is on device 0, which is too old. */
EXPORT CUresult cuCtxGetDevice(CUdevice *device)
{
    FALLIBLE();
    REQUIRE(current_context());
    *device = 1;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    const int chip = device ? (int)setting("STAND_IN_CHIP", 75) : 52;

    FALLIBLE();
    *major = chip / 10;
    *minor = chip % 10;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = "CUDA_ERROR_UNKNOWN";
    return CUDA_SUCCESS;
}

EXPORT CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = "injected failure";
    return CUDA_SUCCESS;
}
