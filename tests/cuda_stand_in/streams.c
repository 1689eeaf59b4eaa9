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
 * Streams, events and copies. Queued work runs only when something waits for it.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

typedef struct Event {
    Stream *stream;
    long position;
    int slow; ///< finishes only when waited for
} Event;

typedef struct Work {
    struct Work *next;
    Event awaited;
    Launch launch;
    CUDA_MEMCPY2D copy;
    char *snapshot; ///< of a copy's pageable source, which the caller may reuse at once
} Work;

static Stream *resolve(CUstream stream)
{
    REQUIRE(!stream || owner(STREAM, stream, 1) == current_context());
    return stream ? (Stream *)stream : (Stream *)current_context();
}

static const char *source_row(const CUDA_MEMCPY2D *copy, size_t y)
{
    if (copy->srcMemoryType == CU_MEMORYTYPE_HOST)
        return (const char *)copy->srcHost + y * copy->srcPitch;
    owner(DEVICE_MEMORY, (char *)copy->srcDevice + y * copy->srcPitch, copy->WidthInBytes);
    return (char *)copy->srcDevice + y * copy->srcPitch;
}

static char *target_row(const CUDA_MEMCPY2D *copy, size_t y)
{
    if (copy->dstMemoryType == CU_MEMORYTYPE_HOST)
        return (char *)copy->dstHost + y * copy->dstPitch;
    owner(DEVICE_MEMORY, (char *)copy->dstDevice + y * copy->dstPitch, copy->WidthInBytes);
    return (char *)copy->dstDevice + y * copy->dstPitch;
}

static void run_until(Stream *stream, long position) // NOLINT(misc-no-recursion)
{
    while (stream && stream->nb_done < position) {
        Work *work = stream->first;

        run_until(work->awaited.stream, work->awaited.position);
        if (work->launch.kernel)
            run_launch(&work->launch, owner(STREAM, stream, 1));
        if (work->copy.srcHost && !work->snapshot)
            owner(HOST_MEMORY, work->copy.srcHost, work->copy.WidthInBytes);
        for (size_t y = 0; y < work->copy.Height; y++)
            memcpy(target_row(&work->copy, y), source_row(&work->copy, y), work->copy.WidthInBytes);

        stream->first = work->next;
        stream->nb_done++;
        free(work->snapshot);
        free(work);
    }
}

static void finish(Stream *stream)
{
    run_until(stream, stream->nb_queued);
}

void finish_default_stream(CUcontext context)
{
    finish((Stream *)context);
}

static Work *enqueue(Stream *stream)
{
    Work *work = calloc(1, sizeof(*work));

    REQUIRE(work);
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last                                            = work;
    stream->nb_queued++;
    return work;
}

void enqueue_launch(CUstream stream, const Launch *launch)
{
    enqueue(resolve(stream))->launch = *launch;
}

static void take_snapshot(Work *work)
{
    CUDA_MEMCPY2D *copy = &work->copy;

    work->snapshot = malloc(copy->WidthInBytes * copy->Height);
    REQUIRE(work->snapshot);
    for (size_t y = 0; y < copy->Height; y++)
        memcpy(work->snapshot + y * copy->WidthInBytes, source_row(copy, y), copy->WidthInBytes);
    copy->srcHost  = work->snapshot;
    copy->srcPitch = copy->WidthInBytes;
}

static void enqueue_copy(CUstream stream, const CUDA_MEMCPY2D *copy)
{
    Work *work = enqueue(resolve(stream));

    work->copy = *copy;
    if (copy->srcMemoryType != CU_MEMORYTYPE_HOST)
        return;
    /* Pinned memory is read only when the copy runs. */
    if (!is_pinned(copy->srcHost))
        take_snapshot(work);
    if (setting("STAND_IN_TRACE", 0) && !work->snapshot)
        fprintf(stderr, "stand-in: %zu pinned bytes sent\n", copy->WidthInBytes * copy->Height);
    if (setting("STAND_IN_EAGER", 0))
        finish(resolve(stream));
}

static void enqueue_upload(CUstream stream, CUdeviceptr target, const void *source, size_t size)
{
    enqueue_copy(stream, &(CUDA_MEMCPY2D){
                             .srcMemoryType = CU_MEMORYTYPE_HOST,
                             .srcHost       = source,
                             .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                             .dstDevice     = target,
                             .WidthInBytes  = size,
                             .Height        = 1,
                         });
}

EXPORT CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    FALLIBLE();
    /* The driver refuses negative pitches, which arrive as huge ones. */
    if (copy->srcPitch > INT32_MAX || copy->dstPitch > INT32_MAX)
        return CUDA_ERROR_UNKNOWN;
    enqueue_copy(stream, copy);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, const void *source, size_t size,
                                     CUstream stream)
{
    FALLIBLE();
    enqueue_upload(stream, target, source, size);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t size,
                                CUstream stream)
{
    char *bytes;

    FALLIBLE();
    bytes = malloc(size);
    REQUIRE(bytes);
    enqueue_upload(stream, target, memset(bytes, value, size), size);
    free(bytes);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    FALLIBLE();
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    *stream = create(STREAM, sizeof(Stream));
    return CUDA_SUCCESS;
}

/** Even when it fails, the work has ended. */
EXPORT CUresult cuStreamSynchronize(CUstream stream)
{
    LOCK();
    finish(resolve(stream));
    return should_fail(__func__, __builtin_return_address(0)) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

EXPORT CUresult cuStreamDestroy_v2(CUstream stream)
{
    LOCK();
    finish(resolve(stream));
    destroy(STREAM, stream);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    FALLIBLE();
    owner(EVENT, event, 1);
    enqueue(resolve(stream))->awaited = *(Event *)event;
    return CUDA_SUCCESS;
}

EXPORT CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    FALLIBLE();
    *event = create(EVENT, sizeof(Event));
    return CUDA_SUCCESS;
}

EXPORT CUresult cuEventDestroy_v2(CUevent event)
{
    LOCK();
    destroy(EVENT, event);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuEventRecord(CUevent event, CUstream stream)
{
    static int nb_records;

    FALLIBLE();
    REQUIRE(owner(EVENT, event, 1) == current_context());
    *(Event *)event = (Event){ resolve(stream), resolve(stream)->nb_queued, nb_records++ % 5 > 0 };
    return CUDA_SUCCESS;
}

EXPORT CUresult cuEventSynchronize(CUevent handle)
{
    const Event *event = (Event *)handle;

    FALLIBLE();
    run_until(event->stream, event->position);
    return CUDA_SUCCESS;
}

EXPORT CUresult cuEventQuery(CUevent handle)
{
    const Event *event = (Event *)handle;

    FALLIBLE();
    if (event->slow)
        return CUDA_ERROR_NOT_READY;
    run_until(event->stream, event->position);
    return CUDA_SUCCESS;
}
