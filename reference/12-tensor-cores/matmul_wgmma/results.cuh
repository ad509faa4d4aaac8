/* A warp's 16 rows of c leave through shared memory and the copy engine, which nobody waits for.
 * They go a chunk of 64 columns at a time, through its buffers in turn. */
#ifndef RESULTS_CUH
#define RESULTS_CUH

#include "wgmma.cuh"

enum { CHUNK = 64 };

typedef half ResultBuffer[16 * CHUNK];

/* Whole chunks are swizzled. A tile's last may be narrower, and is not. */
struct ResultMaps {
    CUtensorMap whole, last;
};

inline ResultMaps map_results(half *c, int m, int n, int tile_cols)
{
    static const auto encode = find_encoder();
    ResultMaps maps = {map_matrix(c, m, n, 16), {}};
    cuuint64_t size[] = {(cuuint64_t)n, (cuuint64_t)m}, pitch[] = {n * sizeof(half)};
    cuuint32_t box[] = {(cuuint32_t)tile_cols % CHUNK, 16}, step[] = {1, 1};
    if (box[0] > 0)
        encode(&maps.last, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, c, size, pitch, box, step,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return maps;
}

template <int COLS, int BUFFERS> class Results
{
    static const int CHUNKS = (COLS + CHUNK - 1) / CHUNK;
    const ResultMaps *maps;
    ResultBuffer *buffers;
    unsigned pairs[COLS / 4] = {};
    int top = 0, left = 0;
    int next = CHUNKS;
    unsigned stores = 0;

    __device__ __forceinline__ void store(int chunk)
    {
        int lane = threadIdx.x % 32, width = min(CHUNK, COLS - chunk * CHUNK);
        half *buffer = buffers[stores++ % BUFFERS];
        if (lane == 0)
            asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(BUFFERS - 1) : "memory");
        __syncwarp();
#pragma unroll
        for (int x = 0; x < width; x += 16) {
            const unsigned *four = &pairs[(chunk * CHUNK + x) / 4];
            int piece = (x / 8 + lane / 16) ^ (width == CHUNK ? lane % 8 : 0);
            asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                             shared_address(&buffer[lane % 16 * width + 8 * piece])),
                         "r"(four[0]), "r"(four[1]), "r"(four[2]), "r"(four[3])
                         : "memory");
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (lane == 0)
            asm volatile(
                "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
                "cp.async.bulk.commit_group;" ::"l"(width == CHUNK ? &maps->whole : &maps->last),
                "r"(left + chunk * CHUNK), "r"(top), "r"(shared_address(buffer))
                : "memory");
    }

  public:
    __device__ Results(const ResultMaps *maps, ResultBuffer *buffers) : maps(maps), buffers(buffers)
    {
    }

    /* Rounds the sums, which are then free for the next tile. The last tile's must have gone. */
    __device__ void take(const float (&sum)[COLS / 2], float scale, int new_top, int new_left)
    {
#pragma unroll
        for (int i = 0; i < COLS / 4; i++) {
            half2 pair = __floats2half2_rn(scale * sum[2 * i], scale * sum[2 * i + 1]);
            pairs[i] = *(unsigned *)&pair;
        }
        top = new_top;
        left = new_left;
        next = 0;
    }

    /* Registers can only be indexed by constants, hence the loop. */
    __device__ void store_next(void)
    {
        if (next == CHUNKS)
            return;
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk++)
            if (chunk == next)
                store(chunk);
        next++;
    }

    __device__ void store_rest(void)
    {
#pragma unroll
        for (int chunk = 0; chunk < CHUNKS; chunk++)
            if (chunk >= next)
                store(chunk);
        next = CHUNKS;
    }
};

#endif
