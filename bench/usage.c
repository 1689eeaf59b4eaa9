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

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "usage.h"

#define MAX_PROCESSES 256

/* nvmlProcessInfo_t of the NVIDIA Management Library, which comes with the driver. */
typedef struct NvmlProcess {
    unsigned pid;
    unsigned long long used_memory;
    unsigned gpu_instance, compute_instance;
} NvmlProcess;

int64_t usage_host(void)
{
    FILE *file    = fopen("/proc/self/statm", "r");
    int64_t bytes = -1;
    char line[128], *resident;

    if (!file)
        return -1;
    if (fgets(line, sizeof(line), file) && strtoll(line, &resident, 10))
        bytes = strtoll(resident, NULL, 10) * sysconf(_SC_PAGESIZE);
    fclose(file);
    return bytes;
}

int64_t usage_device(void)
{
    static const char *const listers[] = { "nvmlDeviceGetComputeRunningProcesses_v3",
                                           "nvmlDeviceGetGraphicsRunningProcesses_v3" };
    static void *library, *device;

    if (!library && (library = dlopen("libnvidia-ml.so.1", RTLD_NOW))) {
        int (*init)(void)                    = dlsym(library, "nvmlInit_v2");
        int (*get_device)(unsigned, void **) = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");

        if (!init || !get_device || init() || get_device(0, &device))
            device = NULL;
    }

    for (int i = 0; device && i < 2; i++) {
        int (*list)(void *, unsigned *, NvmlProcess *) = dlsym(library, listers[i]);
        NvmlProcess processes[MAX_PROCESSES];
        unsigned count = MAX_PROCESSES;

        if (!list || list(device, &count, processes))
            continue;
        for (unsigned p = 0; p < count; p++)
            if (processes[p].pid == (unsigned)getpid())
                return (int64_t)processes[p].used_memory;
    }
    return -1;
}
