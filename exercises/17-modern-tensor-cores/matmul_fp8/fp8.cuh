/* Given: the maps, descriptors and product of wgmma.cuh again, for 8-bit floats. */
#ifndef FP8_CUH
#define FP8_CUH

#include "roles.cuh"

#include <cuda_fp8.h>

typedef __nv_fp8_e4m3 fp8;

/* Describes a row-major matrix of bytes, moved in swizzled boxes of `box_rows` x 128. */
inline CUtensorMap map_matrix(const fp8 *matrix, int rows, int cols, int box_rows)
{
    static const auto encode = find_encoder();
    cuuint64_t size[] = {(cuuint64_t)cols, (cuuint64_t)rows};
    cuuint64_t pitch[] = {(cuuint64_t)cols};
    cuuint32_t box[] = {128, (cuuint32_t)box_rows};
    cuuint32_t step[] = {1, 1};
    CUtensorMap map = {};
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, (void *)matrix, size, pitch, box, step,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
           CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

/* A descriptor speaks only of bytes. */
inline __device__ uint64_t describe(const fp8 *tile)
{
    return describe((const half *)tile);
}

/* Starts sum = a * transpose(b), plus the old sum if `keep`, for 64 x 32 of a and 128 x 32 of b. */
inline __device__ void start_fp8_product(float (&sum)[64], uint64_t a, uint64_t b, bool keep)
{
    asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k32.f32.e4m3.e4m3 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                 "%33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, "
                 "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
                 "%64, %65, keep, 1, 1; }"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16), SIXTEEN(sum, 32), SIXTEEN(sum, 48)
                 : "l"(a), "l"(b), "r"((int)keep));
}

#endif
