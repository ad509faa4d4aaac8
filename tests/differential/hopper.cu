// What sm_90a adds, on seeded data.
#include <cooperative_groups.h>

#include "hopper_cases.cuh"

namespace cg = cooperative_groups;

// ---- wgmma: out holds each thread's sums, which start as what is there ----

#define D2 "{%7, %8}"
#define D4 "{%7, %8, %9, %10}"
#define D12 "{%7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18}"
#define D36                                                                                    \
    "{%7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, " \
    "%25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42}"
#define SUMS2 "+r"(d[0]), "+r"(d[1])
#define FOUR(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define SUMS4 FOUR(0)
#define SUMS12 FOUR(0), FOUR(4), FOUR(8)
#define SUMS36 SUMS12, FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28), FOUR(32)
#define SHARED "%4"
#define REGISTERS "{%0, %1, %2, %3}"

#define PRODUCT(name, count, form, a_from, rest)                                                 \
    __global__ void name(const unsigned *in, unsigned *out, uint64_t a, uint64_t b, int keep)    \
    {                                                                                            \
        unsigned start = shared_address(stage(in)) % (1 << 18) / 16, d[count];                   \
        uint4 r = ((const uint4 *)in)[threadIdx.x];                                              \
        a += start, b += start;                                                                  \
        for (int i = 0; i < count; i++)                                                          \
            d[i] = out[threadIdx.x * count + i];                                                 \
        asm volatile("{ .reg .pred p; setp.ne.b32 p, %6, 0; wgmma.fence.sync.aligned;"           \
                     "wgmma.mma_async.sync.aligned." form " " D##count                           \
                     "," a_from ", %5, p" rest                                                   \
                     "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"     \
                     : "+r"(r.x), "+r"(r.y), "+r"(r.z), "+r"(r.w), "+l"(a), "+l"(b), "+r"(keep), \
                       SUMS##count::"memory");                                                   \
        for (int i = 0; i < count; i++)                                                          \
            out[threadIdx.x * count + i] = d[i];                                                 \
    }

// name, registers of sums, form, where A is, the immediates, and the bits of the factors
// clang-format off
#define PRODUCTS(X)                                                                       \
    X(f16, 12, "m64n24k16.f32.f16.f16", SHARED, ", 1, 1, 0, 0", HALVES)                   \
    X(f16_transposed, 36, "m64n72k16.f32.f16.f16", SHARED, ", 1, 1, 1, 1", HALVES)        \
    X(f16_negated, 4, "m64n8k16.f32.f16.f16", REGISTERS, ", -1, 1, 1", HALVES)            \
    X(f16_sums, 4, "m64n16k16.f16.f16.f16", SHARED, ", 1, -1, 1, 0", HALVES)              \
    X(bf16, 4, "m64n8k16.f32.bf16.bf16", SHARED, ", -1, -1, 0, 1", BFLOATS)               \
    X(bf16_registers, 4, "m64n8k16.f32.bf16.bf16", REGISTERS, ", 1, 1, 0", BFLOATS)       \
    X(tf32, 4, "m64n8k8.f32.tf32.tf32", SHARED, ", 1, 1", FLOATS)                         \
    X(tf32_registers, 4, "m64n8k8.f32.tf32.tf32", REGISTERS, ", -1, 1", FLOATS)           \
    X(e4m3, 4, "m64n8k32.f32.e4m3.e4m3", REGISTERS, ", 1, 1", BYTE_FLOATS)                \
    X(e5m2, 4, "m64n8k32.f32.e5m2.e5m2", SHARED, ", 1, -1", BYTE_FLOATS)                  \
    X(e4m3_e5m2, 4, "m64n8k32.f32.e4m3.e5m2", SHARED, ", 1, 1", BYTE_FLOATS)              \
    X(e4m3_half_sums, 2, "m64n8k32.f16.e4m3.e4m3", REGISTERS, ", 1, 1", BYTE_FLOATS)      \
    X(s8, 4, "m64n8k32.s32.s8.s8", SHARED, "", INTEGERS)                                  \
    X(u8_s8, 12, "m64n24k32.satfinite.s32.u8.s8", REGISTERS, "", INTEGERS)                \
    X(b1, 4, "m64n8k256.s32.b1.b1.and.popc", SHARED, "", INTEGERS)
// clang-format on

#define DEFINE(name, count, form, a_from, rest, bits) PRODUCT(name, count, form, a_from, rest)
PRODUCTS(DEFINE)

static void multiply(const char *name, decltype(&f16) kernel, int count, unsigned keep,
                     unsigned set)
{
    const uint64_t plain = descriptor(0, 128, 256, 0);
    seed(name);
    bool has_half_sums = strstr(name, "sums");
    // Ordinary numbers with and without a sum, any bits at all, and tiny ones.
    for (int kind = 0; kind < 4; kind++) {
        const unsigned keeps[] = {keep, keep, ~0u, keep & 0x87878787};
        fill(in, keeps[kind], kind < 2 ? set : 0);
        if (kind > 1)
            fill(out, kind == 2 ? ~0u : 0x80ff80ff);
        else if (has_half_sums)
            fill(out, HALVES);
        else
            fill(out, FLOATS);
        kernel<<<1, 128>>>(in, out, plain, plain + 256, kind != 1);
        print(128 * count, "wgmma %s, data %d", name, kind);
    }
    fill(in, keep, set);
    for (int swizzle = 0; swizzle < 4; swizzle++) {
        for (int moved = 0; moved < (count > 4 ? 3 : 1); moved++) {
            int start = moved == 1 ? 32 : moved == 2 ? 384 : 0;
            kernel<<<1, 128>>>(in, out, descriptor(start, 2048, 1024, swizzle),
                               descriptor(8192 + start, 1024, 2048, swizzle, moved == 2 ? 3 : 0),
                               0);
            print(128 * count, "wgmma %s, swizzle %d, from %d", name, swizzle, start);
        }
    }
}

// ---- Bulk copies ----

struct Corner {
    int at[5];
};

#define LOAD_BOX(rank, coordinates)                                                                \
    asm volatile("cp.async.bulk.tensor." #rank "d.shared::cluster.global.tile"                     \
                 ".mbarrier::complete_tx::bytes [%5], [%6, {" coordinates "}], [%7];" ::"r"(c[0]), \
                 "r"(c[1]), "r"(c[2]), "r"(c[3]), "r"(c[4]), "r"(to), "l"(&map),                   \
                 "r"(shared_address(&barrier))                                                     \
                 : "memory")

__global__ void fetch(const __grid_constant__ CUtensorMap map, unsigned *out, int rank,
                      Corner corner, int offset, int bytes)
{
    __shared__ uint64_t barrier;
    unsigned *tile = stage(out), to = shared_address(tile) + offset;
    const int *c = corner.at;
    if (threadIdx.x == 0) {
        barrier_init(&barrier, 1);
        barrier_expect(&barrier, bytes);
        if (rank == 1)
            LOAD_BOX(1, "%0");
        else if (rank == 2)
            LOAD_BOX(2, "%0, %1");
        else if (rank == 3)
            LOAD_BOX(3, "%0, %1, %2");
        else
            LOAD_BOX(5, "%0, %1, %2, %3, %4");
        barrier_wait(&barrier, 0);
    }
    unstage(out, tile);
}

#define PUT_BOX(operation, reduction)                                           \
    asm volatile(operation ".async.bulk.tensor.2d.global.shared::cta" reduction \
                           ".bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),     \
                 "r"(x), "r"(y), "r"(shared_address(tile))                      \
                 : "memory")

__global__ void put(const __grid_constant__ CUtensorMap map, const unsigned *in, int x, int y,
                    int reduction)
{
    unsigned *tile = stage(in);
    if (threadIdx.x)
        return;
    if (reduction == 0)
        PUT_BOX("cp", "");
    else if (reduction == 1)
        PUT_BOX("cp.reduce", ".add");
    else
        PUT_BOX("cp.reduce", ".max");
    commit_bulk();
    wait_for_bulk();
}

struct Box {
    const char *name;
    CUtensorMapDataType type;
    int element, rank;
    cuuint64_t size[5];
    cuuint32_t box[5];
    Corner corner;
    int swizzle, offset, step;
    bool fills_nan;
};

static CUtensorMap map_of(const Box &b, void *array, int *bytes)
{
    cuuint64_t pitches[5];
    cuuint32_t steps[5] = {1, b.step ? (cuuint32_t)b.step : 1, 1, 1, 1};
    *bytes = b.element;
    for (int i = 0; i < b.rank; i++) {
        pitches[i] = i ? pitches[i - 1] * b.size[i] : (b.size[0] * b.element + 31) / 16 * 16;
        *bytes *= (b.box[i] + steps[i] - 1) / steps[i];
    }
    CUtensorMap map;
    if (cuTensorMapEncodeTiled(&map, b.type, b.rank, array, b.size, pitches, b.box, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, (CUtensorMapSwizzle)b.swizzle,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE,
                               (CUtensorMapFloatOOBfill)b.fills_nan))
        printf("%s is refused\n", b.name);
    return map;
}

#define TYPE(name, bytes) CU_TENSOR_MAP_DATA_TYPE_##name, bytes

static void copy_boxes(void)
{
    static const Box boxes[] = {
        {"a line", TYPE(UINT8, 1), 1, {1001}, {208}, {{880}}},
        {"inside", TYPE(INT32, 4), 2, {50, 40}, {12, 9}, {{8, 3}}},
        {"over the far edges", TYPE(FLOAT32, 4), 2, {50, 40}, {16, 8}, {{40, 35}}},
        {"over the near edges", TYPE(UINT16, 2), 2, {50, 40}, {32, 8}, {{-8, -3}}},
        {"outside", TYPE(UINT32, 4), 2, {50, 40}, {4, 4}, {{400, 3}}},
        {"swizzle 32", TYPE(FLOAT16, 2), 2, {91, 40}, {16, 20}, {{80, 1}}, 1},
        {"swizzle 64", TYPE(BFLOAT16, 2), 2, {91, 40}, {32, 20}, {{16, 1}}, 2},
        {"swizzle 128", TYPE(FLOAT16, 2), 2, {91, 40}, {64, 20}, {{32, 30}}, 3},
        {"swizzle 128, off its start", TYPE(UINT32, 4), 2, {91, 40}, {32, 9}, {{4, 1}}, 3, 384},
        {"narrower than its swizzle", TYPE(UINT32, 4), 2, {91, 40}, {8, 20}, {{4, 1}}, 3},
        {"narrower than swizzle 64", TYPE(UINT32, 4), 2, {91, 40}, {12, 20}, {{4, 1}}, 2},
        {"every third row", TYPE(UINT64, 8), 2, {30, 40}, {4, 16}, {{2, 28}}, 0, 0, 3},
        {"NaN of f16", TYPE(FLOAT16, 2), 2, {13, 4}, {16, 6}, {}, 0, 0, 0, true},
        {"NaN of bf16", TYPE(BFLOAT16, 2), 2, {13, 4}, {16, 6}, {}, 0, 0, 0, true},
        {"NaN of f32", TYPE(FLOAT32, 4), 2, {13, 4}, {16, 6}, {}, 0, 0, 0, true},
        {"NaN of f64", TYPE(FLOAT64, 8), 2, {13, 4}, {16, 6}, {}, 0, 0, 0, true},
        {"tf32", TYPE(TFLOAT32, 4), 2, {60, 100}, {64, 100}, {}, 0, 0, 0, true},
        {"tf32, flushed", TYPE(TFLOAT32_FTZ, 4), 2, {60, 100}, {64, 100}},
        {"f32, flushed", TYPE(FLOAT32_FTZ, 4), 2, {60, 100}, {64, 100}},
        {"three dimensions", TYPE(FLOAT64, 8), 3, {9, 7, 6}, {4, 3, 5}, {{6, 2, 3}}, 1},
        {"five dimensions",
         TYPE(INT64, 8),
         5,
         {4, 3, 4, 3, 5},
         {2, 2, 3, 2, 2},
         {{2, 1, 2, -1, 3}}},
    };
    for (const Box &b : boxes) {
        int bytes;
        seed(b.name);
        fill(in);
        cudaMemset(out, 0xee, BYTES);
        CUtensorMap map = map_of(b, in, &bytes);
        fetch<<<1, 128>>>(map, out, b.rank, b.corner, b.offset, bytes);
        print(WORDS, "box %s", b.name);
        bool is_float = b.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
        int reductions = b.type == CU_TENSOR_MAP_DATA_TYPE_UINT16 ? 1
                         : is_float && b.element > 2              ? 2
                                                                  : 3;
        for (int reduction = 0; b.rank == 2 && b.corner.at[0] >= 0 && reduction < reductions;
             reduction++) {
            fill(out);
            put<<<1, 128>>>(map_of(b, out, &bytes), in, b.corner.at[0], b.corner.at[1], reduction);
            print(WORDS, "box %s, stored with reduction %d", b.name, reduction);
        }
    }
}

#define REDUCE(form, piece)                                                 \
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." form \
                 " [%0], [%1], 1040;" ::"l"(out + piece * 512),             \
                 "r"(shared_address(tile + piece * 512))                    \
                 : "memory")

__global__ void copy_and_reduce(const unsigned *in, unsigned *out)
{
    __shared__ uint64_t barrier;
    __shared__ __align__(16) unsigned tile[WORDS];
    barrier_init(&barrier, 1);
    barrier_expect(&barrier, BYTES);
    load_bytes(tile, in, BYTES, &barrier);
    barrier_wait(&barrier, 0);
    store_bytes(out, tile + 4, 48);
    REDUCE("add.u32", 1);
    REDUCE("add.f32", 2);
    REDUCE("add.f64", 3);
    REDUCE("add.noftz.f16", 4);
    REDUCE("add.noftz.bf16", 5);
    REDUCE("min.s64", 6);
    REDUCE("min.f16", 7);
    REDUCE("max.bf16", 8);
    REDUCE("inc.u32", 9);
    REDUCE("xor.b64", 10);
    commit_bulk();
    wait_for_bulk();
}

// A map made in a kernel from nothing, as Triton does it.
#define REPLACE(field, ...)                                                                  \
    asm volatile("tensormap.replace.tile." field ";" ::"r"(shared_address(&draft)), "l"(in), \
                 "l"(pitch)                                                                  \
                 : "memory")

__global__ void make_a_map(const unsigned *in, unsigned *out, CUtensorMap *map, uint64_t pitch)
{
#if CUDART_VERSION >= 12050
    __shared__ __align__(1024) unsigned draft[32 + 8 * 16];
    unsigned *tile = draft + 32;
    __shared__ uint64_t barrier;
    draft[threadIdx.x] = 0;
    __syncwarp();
    if (threadIdx.x == 0) {
        REPLACE("global_address.shared::cta.b1024.b64 [%0], %1");
        REPLACE("rank.shared::cta.b1024.b32 [%0], 1");
        REPLACE("box_dim.shared::cta.b1024.b32 [%0], 0, 16");
        REPLACE("box_dim.shared::cta.b1024.b32 [%0], 1, 8");
        REPLACE("global_dim.shared::cta.b1024.b32 [%0], 0, 20");
        REPLACE("global_dim.shared::cta.b1024.b32 [%0], 1, 30");
        REPLACE("global_stride.shared::cta.b1024.b64 [%0], 0, %2");
        REPLACE("element_stride.shared::cta.b1024.b32 [%0], 0, 1");
        REPLACE("element_stride.shared::cta.b1024.b32 [%0], 1, 1");
        REPLACE("elemtype.shared::cta.b1024.b32 [%0], 7");
        REPLACE("interleave_layout.shared::cta.b1024.b32 [%0], 0");
        REPLACE("swizzle_mode.shared::cta.b1024.b32 [%0], 2");
        REPLACE("fill_mode.shared::cta.b1024.b32 [%0], 0");
        barrier_init(&barrier, 1);
    }
    __syncwarp();
    asm volatile(
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync"
        ".aligned [%0], [%1], 128; fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(
            map),
        "r"(shared_address(draft))
        : "memory");
    __syncwarp();
    if (threadIdx.x == 0) {
        barrier_expect(&barrier, 8 * 16 * 4);
        load_box(tile, map, 8, 25, &barrier);
    }
    barrier_wait(&barrier, 0);
    for (int i = threadIdx.x; i < 8 * 16; i += 32)
        out[i] = tile[i];
#endif
}

// ---- Clusters ----

__global__ void know_your_place(unsigned *out)
{
    cg::cluster_group cluster = cg::this_cluster();
    cg::grid_group grid = cg::this_grid();
    __shared__ unsigned own, total;
    own = grid.block_rank(), total = 0;
    cluster.sync();
    unsigned *next =
        cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
    atomicAdd(cluster.map_shared_rank(&total, 0), own);
    dim3 within = cluster.block_index(), index = grid.cluster_index(), count = grid.dim_clusters();
    unsigned is_explicit;
    asm("{ .reg .pred p; mov.pred p, %is_explicit_cluster; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_explicit));
    unsigned facts[] = {*next,
                        cluster.query_shared_rank(next),
                        __isShared(next) + 2 * __isClusterShared(next) + 4 * __isGlobal(next),
                        within.x + 10 * within.y + 100 * within.z,
                        index.x + 10 * index.y + 100 * index.z,
                        count.x + 10 * count.y + 100 * count.z,
                        cluster.num_blocks() + 100 * is_explicit};
    cluster.sync();
    for (int i = 0; i < 7; i++)
        out[own * 8 + i] = facts[i];
    out[own * 8 + 7] = total;
}

// Each block gets a multicast, a copy of its neighbour's, and single words from its neighbour.
__global__ void __cluster_dims__(4) pass_round(const unsigned *in, unsigned *out)
{
    __shared__ __align__(16) unsigned tile[4][128];
    __shared__ uint64_t barriers[2];
    unsigned rank = blockIdx.x % 4, next = (rank + 1) % 4, t = threadIdx.x;
    tile[3][t] = tile[2][t] = t;
    if (t < 2)
        barrier_init(&barriers[t], 1);
    fence_proxy();
    cg::this_cluster().sync();
    if (t == 0) {
        barrier_expect(&barriers[0], 512);
        barrier_expect(&barriers[1], 512 + 16 * 16 + 128 * 4);
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".multicast::cluster [%0], [%1], 256, [%2], %3;" ::"r"(
                         shared_address(&tile[0][rank % 2 * 64])),
                     "l"(in + 64 * blockIdx.x), "r"(shared_address(barriers)),
                     "h"((unsigned short)(rank < 2 ? 0b0101 : 0b1010))
                     : "memory");
    }
    barrier_wait(&barriers[0], 0);
    unsigned there = remote(&barriers[1], next);
    if (t == 0)
        asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes"
                     " [%0], [%1], 512, [%2];" ::"r"(remote(tile[1], next)),
                     "r"(shared_address(tile[0])), "r"(there)
                     : "memory");
    if (t < 16)
        asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                     " [%0], {%1, %2, 3, 4}, [%3];" ::"r"(remote(&tile[2][8 * t], next)),
                     "r"(t), "r"(rank), "r"(there)
                     : "memory");
    asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32"
                 " [%0], %1, [%2];" ::"r"(remote(&tile[3][t / 2], next)),
                 "r"(t + rank), "r"(there)
                 : "memory");
    barrier_wait(&barriers[1], 0);
    for (int i = 0; i < 4; i++)
        out[(blockIdx.x * 4 + i) * 128 + t] = tile[i][t];
    cg::this_cluster().sync();
}

static void launch_clusters(dim3 grid, dim3 cluster)
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    cudaLaunchConfig_t config = {grid, 1, 0, 0, &attribute, cluster.x != 0};
    cudaLaunchKernelEx(&config, know_your_place, out);
    print(grid.x * grid.y * grid.z * 8, "clusters of %u x %u x %u", cluster.x, cluster.y,
          cluster.z);
}

// ---- The rest ----

__global__ void small_things(const unsigned *in, unsigned *out)
{
    unsigned *tile = stage(in), t = threadIdx.x;
    uint4 r = ((const uint4 *)in)[t + 500];
    unsigned row = shared_address(tile + (t * 5 % 32) * 4 + t / 32 * 128);
#define STMATRIX(form, offset, registers)                                           \
    asm volatile("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%0], {" registers \
                 "};" ::"r"(row + offset),                                          \
                 "r"(r.x), "r"(r.y), "r"(r.z), "r"(r.w)                             \
                 : "memory")
    STMATRIX("x4", 0, "%1, %2, %3, %4");
    STMATRIX("x4.trans", 2048, "%1, %2, %3, %4");
    STMATRIX("x2.trans", 4096, "%3, %1");
    STMATRIX("x1", 6144, "%2");
    unsigned mask = t % 32 < 5 ? 0x1f : ~0x1fu, leader, is_leader;
    asm volatile("{ .reg .pred p; elect.sync %0|p, %2; selp.u32 %1, 1, 0, p; }"
                 : "=r"(leader), "=r"(is_leader)
                 : "r"(mask));
    tile[4096 + t] = leader * 2 + is_leader;
    asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;");
    unstage(out, tile);
}

int main(int argc, char **)
{
    begin(argc);
#define MULTIPLY(name, count, form, a_from, rest, bits) multiply(#name, name, count, bits);
    PRODUCTS(MULTIPLY)

    seed("copies");
    fill(in);
    fill(out);
    copy_and_reduce<<<1, 1>>>(in, out);
    print(WORDS, "copies and reductions");
    small_things<<<1, 128>>>(in, out);
    print(WORDS, "stmatrix and elect");
    pass_round<<<8, 128>>>(in, out);
    print(8 * 512, "copies within clusters");
    launch_clusters({3, 2, 1}, {0, 0, 0});
    launch_clusters({8, 1, 1}, {4, 1, 1});
    launch_clusters({4, 6, 2}, {2, 3, 1});
    launch_clusters({2, 4, 4}, {1, 2, 2});
    cudaFuncSetAttribute(know_your_place, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    launch_clusters({32, 1, 1}, {16, 1, 1});
    copy_boxes();
    CUtensorMap *map;
    cudaMalloc(&map, sizeof *map);
    seed("map");
    fill(in);
    make_a_map<<<1, 32>>>(in, out, map, 96);
    print(8 * 16, "a map made in a kernel");
    return 0;
}
