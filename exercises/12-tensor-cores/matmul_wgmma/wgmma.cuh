/* Given: the box copies that you wrote for tma_copy, and wgmma with its registers spelt out. */
#ifndef WGMMA_CUH
#define WGMMA_CUH

#include "tma.cuh"

#include <cuda_fp16.h>

/* Describes a row-major matrix of halves, moved in swizzled boxes of `box_rows` x 64. */
inline CUtensorMap map_matrix(const half *matrix, int rows, int cols, int box_rows)
{
    static const auto encode = find_encoder();
    cuuint64_t size[] = {(cuuint64_t)cols, (cuuint64_t)rows};
    cuuint64_t pitch[] = {cols * sizeof(half)};
    cuuint32_t box[] = {64, (cuuint32_t)box_rows};
    cuuint32_t step[] = {1, 1};
    CUtensorMap map = {};
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, (void *)matrix, size, pitch, box, step,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
           CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

inline __device__ void load_box(void *to, const CUtensorMap *map, int col, int row,
                                uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
                 "l"(map), "r"(col), "r"(row), "r"(shared_address(barrier))
                 : "memory");
}

/* Tells wgmma where a tile is: its address, 1024 bytes from one group of 8 rows to the next (both
 * in units of 16 bytes), and the 128-byte swizzle. */
inline __device__ uint64_t describe(const half *tile)
{
    return (shared_address(tile) & 0x3ffff) >> 4 | (uint64_t)(1024 >> 4) << 32 | (uint64_t)1 << 62;
}

#define FOUR(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(d, i) FOUR(d, i), FOUR(d, i + 4), FOUR(d, i + 8), FOUR(d, i + 12)

/* Starts sum += a * transpose(b), for 64 x 16 of a and 128 x 16 of b. */
inline __device__ void start_product(float (&sum)[64], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                 "%33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, "
                 "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
                 "%64, %65, 1, 1, 1, 0, 0;"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16), SIXTEEN(sum, 32), SIXTEEN(sum, 48)
                 : "l"(a), "l"(b));
}

/* Comes before the first product of a batch: the registers are now wgmma's. */
inline __device__ void begin_products(void)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

/* Comes after the last, and makes them a group that can be waited for. */
inline __device__ void commit_products(void)
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/* Waits for all groups. The empty asm keeps the compiler from reading a sum before the wait. */
template <int COUNT> __device__ void finish_products(float (&sum)[COUNT])
{
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sum[i]));
}

#endif
