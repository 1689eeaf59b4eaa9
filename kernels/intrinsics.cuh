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
 * The part of device.h that needs the CUDA compiler and the GPU's own instructions.
 */

#ifndef AVFILTER_QUALITY_KERNELS_INTRINSICS_CUH
#define AVFILTER_QUALITY_KERNELS_INTRINSICS_CUH

#ifdef __NVCC__
#define ENTRY(threads, groups) extern "C" __global__ __launch_bounds__(threads, groups)
#define SHARED                 __shared__ __align__(16)
#define THREAD                 ((int)threadIdx.x)
#define GROUP_X                ((int)blockIdx.x)
#define GROUP_Y                ((int)blockIdx.y)
#define shared_add(word, v)    atomicAdd(&(word), v)
#define shared_min(word, v)    atomicMin(&(word), v)
#define shared_or(word, v)     atomicOr(&(word), v)
#else
#define ENTRY(threads, groups) extern "C" __attribute__((global, launch_bounds(threads, groups)))
#define SHARED                 static __attribute__((shared, aligned(16)))
#define THREAD                 __nvvm_read_ptx_sreg_tid_x()
#define GROUP_X                __nvvm_read_ptx_sreg_ctaid_x()
#define GROUP_Y                __nvvm_read_ptx_sreg_ctaid_y()
#define shared_add(word, v)    __atomic_fetch_add(&(word), v, __ATOMIC_RELAXED)
#define shared_min(word, v)    __atomic_fetch_min(&(word), v, __ATOMIC_RELAXED)
#define shared_or(word, v)     __atomic_fetch_or(&(word), v, __ATOMIC_RELAXED)
#endif

#define sync_group()      __syncthreads()
#define writable(address) (address)
#define hide_pointer(p)   asm("" : "+l"(p))

/*
 * Loads through the read-only cache. As assembly they also hide the samples' range from
 * the compiler, which would turn to 16-bit arithmetic that the GPU has to emulate.
 */
#define DEFINE_LOAD(type)                                                                          \
    Q_FUNCTION uint32_t load_##type(const void *address)                                           \
    {                                                                                              \
        uint32_t v;                                                                                \
        asm volatile("ld.global.nc." #type " %0, [%1];" : "=r"(v) : "l"(address));                 \
        return v;                                                                                  \
    }
DEFINE_LOAD(u8)
DEFINE_LOAD(u16)
DEFINE_LOAD(u32)

Q_FUNCTION Quad load_quad(const Quad *address)
{
    Quad v;

    asm volatile("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(address));
    return v;
}

Q_FUNCTION void store_quad(Quad *address, Quad v)
{
    asm volatile("st.global.v4.s32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(address), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
}

#ifdef MATRICES
#define zip_even(a, b, bits) pick_bytes(a, b, (bits) == 8 ? 0x6240 : 0x5410)
#define zip_odd(a, b, bits)  pick_bytes(a, b, (bits) == 8 ? 0x7351 : 0x7632)

Q_FUNCTION uint32_t pick_bytes(uint32_t a, uint32_t b, int selector)
{
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(selector));
    return a;
}

Q_FUNCTION void multiply_in_warp(uint32_t sums[4], const uint32_t a[4], uint32_t upper,
                                 uint32_t lower)
{
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(upper), "r"(lower));
}
#endif

Q_FUNCTION uint32_t swap_lanes(uint32_t v, int distance)
{
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(v) : "r"(distance));
    return v;
}

Q_FUNCTION void add_from_one_thread(int64_t *sum, uint64_t v)
{
    asm volatile("red.global.add.u64 [%0], %1;" : : "l"(sum), "l"(v) : "memory");
}

Q_FUNCTION void add_from_all_threads(int64_t *sum, uint64_t v)
{
    Q_UNROLL
    for (int distance = QUALITY_WARP / 2; distance; distance /= 2)
        v += (uint64_t)swap_lanes(v >> 32, distance) << 32 | swap_lanes(v, distance);
    if (THREAD % QUALITY_WARP == 0)
        add_from_one_thread(sum, v);
}

#endif /* AVFILTER_QUALITY_KERNELS_INTRINSICS_CUH */
