/* Given: the maps and box copies that you wrote for tma_copy, with the fence and the wait. */
#ifndef BOXES_CUH
#define BOXES_CUH

#include "tma.cuh"

/* Describes a row-major matrix of floats. A box has at most 256 of either, and a multiple of 4
 * columns. */
inline CUtensorMap map_matrix(const float *matrix, int rows, int cols, int box_rows, int box_cols)
{
    static const auto encode = find_encoder();
    cuuint64_t size[] = {(cuuint64_t)cols, (cuuint64_t)rows};
    cuuint64_t pitch[] = {cols * sizeof(float)};
    cuuint32_t box[] = {(cuuint32_t)box_cols, (cuuint32_t)box_rows};
    cuuint32_t step[] = {1, 1};
    CUtensorMap map = {};
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, (void *)matrix, size, pitch, box, step,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

/* `to` is aligned to 128 bytes, and `col` is a multiple of 4. */
inline __device__ void load_box(void *to, const CUtensorMap *map, int col, int row,
                                uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
                 "l"(map), "r"(col), "r"(row), "r"(shared_address(barrier))
                 : "memory");
}

/* Each store is a group of its own. */
inline __device__ void store_box(const CUtensorMap *map, int col, int row, const void *from)
{
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(col), "r"(row), "r"(shared_address(from))
                 : "memory");
}

/* Waits until the engine has read the boxes of all this thread's stores, but for the NEWEST. */
template <int NEWEST> __device__ void wait_for_stores(void)
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(NEWEST) : "memory");
}

/* Lets the engine see what this thread has written to shared memory. */
inline __device__ void fence_for_engine(void)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

#endif
