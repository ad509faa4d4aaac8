/* Given: what a block needs beyond wgmma.cuh, once its warps have different jobs. */
#ifndef ROLES_CUH
#define ROLES_CUH

#include "wgmma.cuh"

/* A whole warpgroup calls one of these together. COUNT is a multiple of 8, from 24 to 256. */
template <int COUNT> __device__ void lower_registers_to(void)
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> __device__ void raise_registers_to(void)
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

/* Starts sum += a * transpose(b), for 64 x 16 of a and 256 x 16 of b. */
inline __device__ void start_product(float (&sum)[128], uint64_t a, uint64_t b)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
                 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                 "%33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, "
                 "%49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, "
                 "%65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, "
                 "%81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "
                 "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, "
                 "%110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, "
                 "%123, %124, %125, %126, %127}, "
                 "%128, %129, 1, 1, 1, 0, 0;"
                 : SIXTEEN(sum, 0), SIXTEEN(sum, 16), SIXTEEN(sum, 32), SIXTEEN(sum, 48),
                   SIXTEEN(sum, 64), SIXTEEN(sum, 80), SIXTEEN(sum, 96), SIXTEEN(sum, 112)
                 : "l"(a), "l"(b));
}

/* Waits for all groups of products but the newest. The sums are still wgmma's. */
inline __device__ void finish_older_products(void)
{
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

/* A warp stores its 16 rows of sums with their corner at (top, left), leaving out what lies outside
 * c. A lane holds only 4 bytes in a row, so neighbours swap first, and each store fills a sector.
 */
template <int COUNT>
__device__ void store_sums(half *c, int m, int n, int top, int left, const float (&sum)[COUNT])
{
    int lane = threadIdx.x % 32;
    bool is_odd = lane % 2;
#pragma unroll
    for (int i = 0; i < COUNT; i += 8) {
#pragma unroll
        for (int lower = 0; lower < 2; lower++) {
            half2 first = __floats2half2_rn(sum[i + 2 * lower], sum[i + 2 * lower + 1]);
            half2 second = __floats2half2_rn(sum[i + 2 * lower + 4], sum[i + 2 * lower + 5]);
            half2 theirs = __shfl_xor_sync(0xffffffff, is_odd ? first : second, 1);
            __align__(8) half2 four[2] = {is_odd ? theirs : first, is_odd ? second : theirs};
            int row = top + lane / 4 + 8 * lower;
            int col = left + 2 * i + is_odd * 8 + lane % 4 / 2 * 4;
            if (row < m && col < n)
                *(uint2 *)&c[row * n + col] = *(const uint2 *)four;
        }
    }
}

#endif
