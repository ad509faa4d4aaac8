// mma.sp and wgmma.sp on seeded data. out holds each thread's sums, which start as what is there.
#include "hopper_cases.cuh"

// Which two of each four elements are kept. A tf32 counts as two, which go together.
__device__ unsigned metadata(const unsigned *in, bool is_tf32)
{
    unsigned choices = in[4096 + threadIdx.x] * 0x9e3779b1, word = 0;
    for (int i = 0; i < 8; i++, choices /= 6)
        word =
            word << 4 | (is_tf32 ? 0xe4 >> choices % 6 / 3 * 4 : 0xedc984 >> choices % 6 * 4) % 16;
    return word;
}

#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B2 "{%8, %9}"
#define B4 "{%8, %9, %10, %11}"
#define FOUR(how, v) how(v.x), how(v.y), how(v.z), how(v.w)

#define WARP_PRODUCT(name, form, sums, factors, selector, bits)                                \
    __global__ void name(const unsigned *in, unsigned *out)                                    \
    {                                                                                          \
        uint4 a = ((const uint4 *)in)[threadIdx.x], b = ((const uint4 *)in)[32 + threadIdx.x]; \
        uint4 d = ((uint4 *)out)[threadIdx.x];                                                 \
        asm("mma.sp.sync.aligned." form " " D##sums "," A##factors "," B##factors "," D##sums  \
            ", %12, " #selector ";"                                                            \
            : FOUR("+r", d)                                                                    \
            : FOUR("r", a), FOUR("r", b), "r"(metadata(in, #name[0] == 't')));                 \
        ((uint4 *)out)[threadIdx.x] = d;                                                       \
    }

// name, form, registers of sums and of each factor, the selector, and the bits of the factors
// clang-format off
#define WARP_PRODUCTS(X)                                                          \
    X(f16_short, "m16n8k16.row.col.f32.f16.f16.f32", 4, 2, 3, HALVES)             \
    X(f16_long, "m16n8k32.row.col.f32.f16.f16.f32", 4, 4, 1, HALVES)              \
    X(f16_sums, "m16n8k32.row.col.f16.f16.f16.f16", 2, 4, 0, HALVES)              \
    X(bf16_short, "m16n8k16.row.col.f32.bf16.bf16.f32", 4, 2, 0, BFLOATS)         \
    X(bf16_long, "m16n8k32.row.col.f32.bf16.bf16.f32", 4, 4, 0, BFLOATS)          \
    X(tf32_short, "m16n8k8.row.col.f32.tf32.tf32.f32", 4, 2, 2, FLOATS)           \
    X(tf32_long, "m16n8k16.row.col.f32.tf32.tf32.f32", 4, 4, 1, FLOATS)           \
    X(s8_short, "m16n8k32.row.col.s32.s8.u8.s32", 4, 2, 1, INTEGERS)              \
    X(s8_long, "m16n8k64.row.col.satfinite.s32.s8.s8.s32", 4, 4, 0, INTEGERS)     \
    X(s4_short, "m16n8k64.row.col.s32.u4.s4.s32", 4, 2, 1, INTEGERS)              \
    X(s4_long, "m16n8k128.row.col.s32.s4.s4.s32", 4, 4, 0, INTEGERS)              \
    X(e4m3, "m16n8k64.row.col.f32.e4m3.e5m2.f32", 4, 4, 0, BYTE_FLOATS)
// clang-format on
WARP_PRODUCTS(WARP_PRODUCT)

#define SHARED "%16"
#define REGISTERS "{%12, %13, %14, %15}"

#define GROUP_PRODUCT(name, form, a_from, selector, rest, bits)                             \
    __global__ void name(const unsigned *in, unsigned *out, uint64_t a, uint64_t b)         \
    {                                                                                       \
        unsigned start = shared_address(stage(in)) % (1 << 18) / 16;                        \
        unsigned kept = metadata(in, #name[6] == 't');                                      \
        uint4 r = ((const uint4 *)in)[threadIdx.x], *sums = (uint4 *)out + 3 * threadIdx.x; \
        uint4 d = sums[0], e = sums[1], f = sums[2];                                        \
        a += start, b += start;                                                             \
        asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sp.sync.aligned." form      \
                     " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11}," a_from          \
                     ", %17, %18, " #selector ", 1" rest                                    \
                     "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"  \
                     : FOUR("+r", d), FOUR("+r", e), FOUR("+r", f), FOUR("+r", r), "+l"(a), \
                       "+l"(b), "+r"(kept)::"memory");                                      \
        sums[0] = d, sums[1] = e, sums[2] = f;                                              \
    }

// name, form, where A is, the selector, the immediates, and the bits of the factors
// clang-format off
#define GROUP_PRODUCTS(X)                                                          \
    X(group_f16, "m64n24k32.f32.f16.f16", SHARED, 0, ", 1, 1, 0, 0", HALVES)       \
    X(group_f16_turned, "m64n24k32.f32.f16.f16", SHARED, 1, ", 1, -1, 1, 1", HALVES) \
    X(group_f16_sums, "m64n48k32.f16.f16.f16", REGISTERS, 1, ", 1, 1, 0", HALVES)  \
    X(group_bf16, "m64n24k32.f32.bf16.bf16", REGISTERS, 0, ", -1, 1, 1", BFLOATS)  \
    X(group_tf32, "m64n24k16.f32.tf32.tf32", SHARED, 1, ", 1, 1", FLOATS)          \
    X(group_e4m3, "m64n24k64.f32.e4m3.e5m2", SHARED, 0, ", 1, 1", BYTE_FLOATS)     \
    X(group_s8, "m64n24k64.s32.s8.u8", REGISTERS, 0, "", INTEGERS)
// clang-format on
GROUP_PRODUCTS(GROUP_PRODUCT)

// Ordinary numbers, or any bits at all.
static void fill_both(const char *name, bool is_wild, unsigned keep, unsigned set)
{
    fill(in, is_wild ? ~0u : keep, is_wild ? 0 : set);
    if (strstr(name, "sums"))
        fill(out, HALVES);
    else
        fill(out, FLOATS);
}

static void multiply(const char *name, decltype(&f16_short) kernel, unsigned keep, unsigned set)
{
    seed(name);
    for (int is_wild = 0; is_wild < 2; is_wild++) {
        fill_both(name, is_wild, keep, set);
        kernel<<<1, 32>>>(in, out);
        print(32 * 4, "%s, data %d", name, is_wild);
    }
}

static void multiply(const char *name, decltype(&group_f16) kernel, unsigned keep, unsigned set)
{
    seed(name);
    for (int layout = 0; layout < 5; layout++) {
        int swizzle = layout % 4;
        fill_both(name, layout == 4, keep, set);
        kernel<<<1, 128>>>(in, out, descriptor(0, 2048, 1024, swizzle),
                           descriptor(8192, 1024, 4096, swizzle));
        print(128 * 12, "%s, swizzle %d, data %d", name, swizzle, layout == 4);
    }
}

int main(int argc, char **)
{
    begin(argc);
#define MULTIPLY(name, form, second, third, fourth, bits) multiply(#name, name, bits);
    WARP_PRODUCTS(MULTIPLY)
    GROUP_PRODUCTS(MULTIPLY)
    return 0;
}
