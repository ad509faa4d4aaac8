/* wgmma for any number of columns that is a multiple of 16. The instruction names every register,
 * so each width's list is made from the one before. */
#ifndef WIDTHS_CUH
#define WIDTHS_CUH

#include "../../../exercises/12-tensor-cores/matmul_wgmma/wgmma.cuh"

// clang-format off
#define NAMES_16 "%3, %4, %5, %6, %7, %8, %9, %10"
#define NAMES_32 NAMES_16 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define NAMES_48 NAMES_32 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define NAMES_64 NAMES_48 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define NAMES_80 NAMES_64 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define NAMES_96 NAMES_80 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define NAMES_112 NAMES_96 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define NAMES_128 NAMES_112 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define NAMES_144 NAMES_128 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define NAMES_160 NAMES_144 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define NAMES_176 NAMES_160 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define NAMES_192 NAMES_176 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define NAMES_208 NAMES_192 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define NAMES_224 NAMES_208 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define NAMES_240 NAMES_224 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define NAMES_256 NAMES_240 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define SUMS_16 FOUR(sum, 0), FOUR(sum, 4)
#define SUMS_32 SUMS_16, FOUR(sum, 8), FOUR(sum, 12)
#define SUMS_48 SUMS_32, FOUR(sum, 16), FOUR(sum, 20)
#define SUMS_64 SUMS_48, FOUR(sum, 24), FOUR(sum, 28)
#define SUMS_80 SUMS_64, FOUR(sum, 32), FOUR(sum, 36)
#define SUMS_96 SUMS_80, FOUR(sum, 40), FOUR(sum, 44)
#define SUMS_112 SUMS_96, FOUR(sum, 48), FOUR(sum, 52)
#define SUMS_128 SUMS_112, FOUR(sum, 56), FOUR(sum, 60)
#define SUMS_144 SUMS_128, FOUR(sum, 64), FOUR(sum, 68)
#define SUMS_160 SUMS_144, FOUR(sum, 72), FOUR(sum, 76)
#define SUMS_176 SUMS_160, FOUR(sum, 80), FOUR(sum, 84)
#define SUMS_192 SUMS_176, FOUR(sum, 88), FOUR(sum, 92)
#define SUMS_208 SUMS_192, FOUR(sum, 96), FOUR(sum, 100)
#define SUMS_224 SUMS_208, FOUR(sum, 104), FOUR(sum, 108)
#define SUMS_240 SUMS_224, FOUR(sum, 112), FOUR(sum, 116)
#define SUMS_256 SUMS_240, FOUR(sum, 120), FOUR(sum, 124)

/* Defines a function that starts sum = a * transpose(b), plus the old sum if `keep`. Outputs are
 * numbered first, so its other operands pose as outputs, to have the same numbers at every width. */
#define DEFINE_PRODUCT(name, COLS, depth_and_types, layouts)                                     \
    inline __device__ void name(float (&sum)[COLS / 2], uint64_t a, uint64_t b, int keep)        \
    {                                                                                            \
        asm volatile("{ .reg .pred keep; setp.ne.b32 keep, %2, 0;\n"                             \
                     "wgmma.mma_async.sync.aligned.m64n" #COLS depth_and_types                   \
                     " {" NAMES_##COLS "}, %0, %1, keep, 1, 1" layouts "; }"                     \
                     : "+l"(a), "+l"(b), "+r"(keep), SUMS_##COLS);                               \
    }

#define FOR_EACH_WIDTH(DO)                                                                       \
    DO(64) DO(80) DO(96) DO(112) DO(128) DO(144) DO(160) DO(176) DO(192) DO(208) DO(224) DO(240) \
    DO(256)

#define HALF_PRODUCT(COLS) DEFINE_PRODUCT(start_half_product, COLS, "k16.f32.f16.f16", ", 0, 0")
#define E4M3_PRODUCT(COLS) DEFINE_PRODUCT(start_e4m3_product, COLS, "k32.f32.e4m3.e4m3", "")
FOR_EACH_WIDTH(HALF_PRODUCT)
FOR_EACH_WIDTH(E4M3_PRODUCT)
// clang-format on

/* Waits for all groups of products but the newest. */
inline __device__ void finish_all_but_newest(void)
{
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

#endif
