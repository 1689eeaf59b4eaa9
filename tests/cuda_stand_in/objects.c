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
 * Contexts, memory, and the record of who owns what.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

#define MAX_NESTING 8

typedef struct Object {
    struct Object *next;
    enum Kind kind;
    CUcontext context;
    char *start;
    size_t size;
} Object;

static Object *objects;
static _Thread_local CUcontext context_stack[MAX_NESTING];
static _Thread_local int nesting;

CUcontext current_context(void)
{
    REQUIRE(nesting > 0);
    return context_stack[nesting - 1];
}

void *create(enum Kind kind, size_t size)
{
    Object *object = malloc(sizeof(*object));
    char *start    = calloc(1, size);

    REQUIRE(object && start && size);
    *object = (Object){ objects, kind, kind == CONTEXT ? (CUcontext)start : current_context(),
                        start, size };
    objects = object;
    return start;
}

static Object **search(enum Kind kind, const char *address, size_t size)
{
    for (Object **link = &objects; *link; link = &(*link)->next)
        if ((*link)->kind == kind && address >= (*link)->start &&
            address + size <= (*link)->start + (*link)->size)
            return link;
    return NULL;
}

static Object **find(enum Kind kind, const char *address, size_t size)
{
    Object **link = search(kind, address, size);

    if (!link)
        breach(__func__, "a live object, and bytes inside it");
    return link;
}

int is_pinned(const void *address)
{
    return !!search(HOST_MEMORY, address, 1);
}

void destroy(enum Kind kind, void *start)
{
    Object **link  = find(kind, start, 1);
    Object *object = *link;

    *link = object->next;
    free(start);
    free(object);
}

CUcontext owner(enum Kind kind, const void *address, size_t size)
{
    Object **link  = find(kind, address, size);
    Object *object = *link;

    /* Kernels ask at every load, so keep the latest in front. */
    *link        = object->next;
    object->next = objects;
    objects      = object;
    return object->context;
}

__attribute__((destructor)) static void report_leaks(void)
{
    int count = 0;

    for (const Object *object = objects; object; object = object->next)
        count++;
    fprintf(stderr, "stand-in: %d leaked\n", count);
}

static void push(CUcontext context)
{
    REQUIRE(nesting < MAX_NESTING);
    context_stack[nesting++] = owner(CONTEXT, context, 1);
}

EXPORT CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    FALLIBLE();
    *context = create(CONTEXT, sizeof(Stream));
    push(*context);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxDestroy_v2(CUcontext context)
{
    LOCK();
    finish_default_stream(context);
    destroy(CONTEXT, context);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    FALLIBLE();
    push(context);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    /* FFmpeg's own teardown pops even after a failed push. */
    if (!nesting)
        return CUDA_ERROR_UNKNOWN;
    *context = context_stack[--nesting];
    FALLIBLE();
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t size)
{
    FALLIBLE();
    *memory = (CUdeviceptr)memset(create(DEVICE_MEMORY, size), 0xa5, size);
    return CUDA_SUCCESS;
}

/** Kernels still queued on other streams then abort at their first load. */
EXPORT CUresult cuMemFree_v2(CUdeviceptr memory)
{
    LOCK();
    finish_default_stream(owner(DEVICE_MEMORY, (void *)memory, 1));
    destroy(DEVICE_MEMORY, (void *)memory);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    FALLIBLE();
    *memory = memset(create(HOST_MEMORY, size), 0xa5, size);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemFreeHost(void *memory)
{
    LOCK();
    destroy(HOST_MEMORY, memory);
    return CUDA_SUCCESS;
}
