// TMA's im2col mode: a column of pixels, each with some of its channels, loaded and stored.
#include "hopper_cases.cuh"

struct Column {
    const char *name;
    int rank;
    cuuint64_t size[5]; // channels, then width and so on, then images
    int lower[3], upper[3];
    cuuint32_t channels, pixels, steps[5];
    int start[5];
    unsigned short offsets[3];
    int swizzle;
    bool is_stored;
};

#define PLACE(c) "r"(c.start[0]), "r"(c.start[1]), "r"(c.start[2]), "r"(c.start[3]), "r"(c.start[4])
#define LOAD_COLUMN(rank, start, shifts)                                                  \
    asm volatile("cp.async.bulk.tensor." #rank "d.shared::cluster.global.im2col"          \
                 ".mbarrier::complete_tx::bytes [%8], [%9, {" start "}], [%10], {" shifts \
                 "};" ::PLACE(c),                                                         \
                 "h"(c.offsets[0]), "h"(c.offsets[1]), "h"(c.offsets[2]),                 \
                 "r"(shared_address(tile)), "l"(&map), "r"(shared_address(&barrier))      \
                 : "memory")

__global__ void fetch(const __grid_constant__ CUtensorMap map, Column c, unsigned *out)
{
    __shared__ uint64_t barrier;
    unsigned *tile = stage(out);
    if (threadIdx.x == 0) {
        barrier_init(&barrier, 1);
        barrier_expect(&barrier, c.channels * c.pixels * sizeof *tile);
        if (c.rank == 3)
            LOAD_COLUMN(3, "%0, %1, %2", "%5");
        else if (c.rank == 4)
            LOAD_COLUMN(4, "%0, %1, %2, %3", "%5, %6");
        else
            LOAD_COLUMN(5, "%0, %1, %2, %3, %4", "%5, %6, %7");
        // Bounded, so that a wrong count of bytes shows as a wrong result.
        for (unsigned tries = 0, done = 0; !done && tries < 100; tries++)
            asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                         "selp.u32 %0, 1, 0, p; }"
                         : "=r"(done)
                         : "r"(shared_address(&barrier))
                         : "memory");
    }
    unstage(out, tile);
}

__global__ void put(const __grid_constant__ CUtensorMap map, Column c, const unsigned *in)
{
    unsigned *tile = stage(in);
    if (threadIdx.x)
        return;
    asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.im2col_no_offs.bulk_group"
                 " [%5, {%0, %1, %2, %3}], [%6];" ::PLACE(c),
                 "l"(&map), "r"(shared_address(tile))
                 : "memory");
    commit_bulk();
    wait_for_bulk();
}

static CUresult encode(CUtensorMap *map, const Column &c, void *array)
{
    cuuint64_t pitches[5];
    cuuint32_t steps[5];
    for (int i = 0; i < c.rank; i++) {
        pitches[i] = (i ? pitches[i - 1] : sizeof *in) * c.size[i];
        steps[i] = c.steps[i] ? c.steps[i] : 1;
    }
    return cuTensorMapEncodeIm2col(
        map, CU_TENSOR_MAP_DATA_TYPE_UINT32, c.rank, array, c.size, pitches, c.lower, c.upper,
        c.channels, c.pixels, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, (CUtensorMapSwizzle)c.swizzle,
        CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

// clang-format off
static const Column columns[] = {
    {"plain", 4, {8, 5, 4, 3}, {}, {}, 4, 30, {}, {4, 2, 1, 0}, {}, 0, true},
    {"past the last image", 4, {8, 5, 4, 3}, {}, {}, 8, 40, {}, {4, 3, 2, 2}, {}, 1, true},
    {"padded", 4, {8, 5, 4, 3}, {-1, -1}, {-1, -1}, 4, 50, {}, {0, -1, -1, 0}, {2, 1}},
    {"uneven", 4, {32, 6, 5, 3}, {-2, 1}, {1, -2}, 32, 40, {}, {0, 0, 2, 0}, {1, 0}, 3},
    {"strided", 4, {4, 8, 7, 3}, {-1, -1}, {-1, -1}, 4, 40, {1, 3, 2, 1}, {0, 2, 1, 0}, {0, 2}},
    {"off the stride", 4, {4, 8, 7, 3}, {}, {}, 4, 30, {1, 3, 2, 1}, {0, 1, 1, 0}, {}, 0, true},
    {"every other image", 4, {4, 3, 2, 6}, {}, {}, 4, 20, {1, 1, 1, 2}, {0, 1, 1, 0}},
    {"a line", 3, {8, 9, 4}, {-2}, {-1}, 8, 24, {}, {0, 3, 1}, {2}},
    {"a volume", 5, {4, 4, 3, 3, 2}, {-1, 0, -1}, {-1, -1, 0}, 4, 60, {}, {0, 1, 1, 1, 0}, {1, 1, 2}},
    {"long", 4, {4, 20, 20, 3}, {}, {}, 4, 1024, {}, {0, 7, 3, 0}},
    {"too long", 4, {4, 20, 20, 3}, {}, {}, 4, 1025},
    {"too flat", 2, {4, 20}, {}, {}, 4, 8},
    {"too far out", 4, {4, 20, 20, 3}, {-129, 0}, {}, 4, 8},
    {"too far out in depth", 5, {4, 4, 3, 3, 2}, {}, {0, 0, 16}, 4, 8},
};
// clang-format on

int main(int argc, char **)
{
    begin(argc);
    for (unsigned i = 0; i < WORDS; i++)
        host[i] = i + 1;
    cudaMemcpy(in, host, BYTES, cudaMemcpyHostToDevice);
    for (const Column &c : columns) {
        CUtensorMap map;
        if (encode(&map, c, in)) {
            printf("%s is refused\n", c.name);
            continue;
        }
        cudaMemset(out, 0xee, BYTES);
        fetch<<<1, 128>>>(map, c, out);
        print(WORDS, "%s", c.name);
        if (c.is_stored && !encode(&map, c, out)) {
            cudaMemset(out, 0xee, BYTES);
            put<<<1, 128>>>(map, c, in);
            print(WORDS, "%s, stored", c.name);
        }
    }
    return 0;
}
