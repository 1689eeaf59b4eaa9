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
 * Runs a kernel one group at a time. The threads are coroutines that take turns at each barrier.
 */

#include <string.h>
#include <ucontext.h>

#include "intrinsics.h"
#include "stand_in.h"

#define STACK_SIZE 32768

int running_thread, running_group_x, running_group_y;

static const Launch *running_launch;
static CUcontext running_context;
static ucontext_t scheduler, threads[QUALITY_WIDE_GROUP];
static char stacks[QUALITY_WIDE_GROUP][STACK_SIZE];
static unsigned nb_finished;

/** The product of matrices for which the threads of a warp wait. */
static struct {
    uint8_t rows[16][32], columns[8][32];
    int nb_waiting;
} product;

const void *checked(const void *address, size_t size)
{
    REQUIRE((uintptr_t)address % size == 0);
    REQUIRE(owner(DEVICE_MEMORY, address, size) == running_context);
    return address;
}

/** The maths headers take this from libavutil, which the library does not link. */
int av_log2(unsigned v)
{
    return 31 - __builtin_clz(v | 1);
}

void sync_group(void)
{
    swapcontext(&threads[running_thread], &scheduler);
}

/** The layout is that of mma.m16n8k32 in the PTX manual. */
void multiply_in_warp(uint32_t sums[4], const uint32_t a[4], uint32_t upper, uint32_t lower)
{
    static uint8_t rows[16][32], columns[8][32];
    const int quad = running_thread % QUALITY_WARP / 4, place = running_thread % 4;

    for (int i = 0; i < 16; i++)
        product.rows[quad + i / 4 % 2 * 8][4 * place + i % 4 + i / 8 * 16] = a[i / 4] >> i % 4 * 8;
    for (int i = 0; i < 8; i++)
        product.columns[quad][4 * place + i % 4 + i / 4 * 16] =
            (i < 4 ? upper : lower) >> i % 4 * 8;
    product.nb_waiting++;
    sync_group();

    /* The first thread to go on would overwrite what the others still need. */
    if (running_thread % QUALITY_WARP == 0) {
        memcpy(rows, product.rows, sizeof(rows));
        memcpy(columns, product.columns, sizeof(columns));
    }
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 32; k++)
            sums[i] += rows[quad + i / 2 * 8][k] * columns[2 * place + i % 2][k];
}

/** Runs its threads to their next barrier, or to their end. */
static void run_warp(int first)
{
    do {
        product.nb_waiting = 0;
        for (running_thread = first; running_thread < first + QUALITY_WARP; running_thread++)
            swapcontext(&scheduler, &threads[running_thread]);
        REQUIRE(product.nb_waiting % QUALITY_WARP == 0);
    } while (product.nb_waiting);
}

static void run_thread(void)
{
    running_launch->kernel(running_launch->pass);
    nb_finished++;
}

static void run_group(void)
{
    const int nb_threads = (int)running_launch->threads;

    for (int i = 0; i < nb_threads; i++) {
        if (!threads[i].uc_link)
            getcontext(&threads[i]);
        threads[i].uc_link  = &scheduler;
        threads[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_SIZE };
        makecontext(&threads[i], run_thread, 0);
    }
    for (nb_finished = 0; !nb_finished;)
        for (int first = 0; first < nb_threads; first += QUALITY_WARP)
            run_warp(first);
    REQUIRE(nb_finished == running_launch->threads);
}

void run_launch(const Launch *launch, CUcontext context)
{
    running_launch  = launch;
    running_context = context;
    for (running_group_y = 0; running_group_y < (int)launch->groups_y; running_group_y++)
        for (running_group_x = 0; running_group_x < (int)launch->groups_x; running_group_x++)
            run_group();
}
