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
 * A stand-in for libcuda.so.1, for tests of the host code on machines with no GPU.
 *
 * Work is done as late as the API allows, so a missing wait gives wrong scores.
 * A breach of the API's rules aborts. At exit it prints what was never released.
 *
 * STAND_IN_TRACE=1    print each call that can fail, with its call site
 * STAND_IN_FAIL=n     fail the nth of those calls
 * STAND_IN_LOST=n     fail it and all after it, as a lost device does
 * STAND_IN_EAGER=1    upload at once, so that a frame released too soon gives wrong scores
 * STAND_IN_CHIP=n     the compute capability times ten
 * STAND_IN_DEVICES=n  how many it lists: 2 by default, of which the first is too old
 */

#ifndef TESTS_CUDA_STAND_IN_STAND_IN_H
#define TESTS_CUDA_STAND_IN_STAND_IN_H

#include <stddef.h>

#include "libavfilter/quality/cuda/api.h"
#include "libavfilter/quality/kernels/cuda_pass.h"

#define EXPORT __attribute__((visibility("default")))

typedef void Kernel(QualityCudaPass pass);

typedef struct Launch {
    Kernel *kernel;
    unsigned groups_x, groups_y, threads;
    QualityCudaPass pass;
} Launch;

/** A context is its default stream. */
typedef struct Stream {
    struct Work *first, *last;
    long nb_queued, nb_done;
} Stream;

enum Kind {
    CONTEXT,
    DEVICE_MEMORY,
    HOST_MEMORY,
    STREAM,
    EVENT,
    LIBRARY,
    GRAPH
};

/* calls.c */

/** Holds the library's one lock until the function returns. */
#define LOCK() __attribute__((cleanup(unlock))) const int locked = lock()
/** Starts a function that the tests can make fail. */
#define FALLIBLE()                                                                                 \
    LOCK();                                                                                        \
    if (should_fail(__func__, __builtin_return_address(0)))                                        \
    return CUDA_ERROR_UNKNOWN
#define REQUIRE(rule) ((rule) ? (void)0 : breach(__func__, #rule))

int lock(void);
void unlock(const int *locked);
int should_fail(const char *function, const void *call_site);
_Noreturn void breach(const char *function, const char *rule);
long setting(const char *name, long fallback);

/* objects.c */

CUcontext current_context(void);
/** Zeroed memory that belongs to the current context. */
void *create(enum Kind kind, size_t size);
void destroy(enum Kind kind, void *object);
/** The context of the live object that holds these bytes. */
CUcontext owner(enum Kind kind, const void *address, size_t size);

int is_pinned(const void *address);

/* streams.c */

void finish_default_stream(CUcontext context);
void enqueue_launch(CUstream stream, const Launch *launch);

/* groups.c */

void run_launch(const Launch *launch, CUcontext context);

#endif /* TESTS_CUDA_STAND_IN_STAND_IN_H */
