// Without __grid_constant__, the address of a parameter is that of a copy on the stack.
// expect: invalid-pointer: __grid_constant__

#include "tma.cuh"

enum { BOX_ROWS = 32, BOX_COLS = 128 };

__device__ void load_box(void *to, const CUtensorMap *map, int col, int row, uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
                 "l"(map), "r"(col), "r"(row), "r"(shared_address(barrier))
                 : "memory");
}

__device__ void store_box(const CUtensorMap *map, int col, int row, const void *from)
{
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];\n"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(col), "r"(row), "r"(shared_address(from))
                 : "memory");
}

__global__ void copy_boxes(const CUtensorMap in, const CUtensorMap out)
{
    __shared__ __align__(128) float box[BOX_ROWS][BOX_COLS];
    __shared__ uint64_t arrived;
    int col = blockIdx.x * BOX_COLS;
    int row = blockIdx.y * BOX_ROWS;

    barrier_init(&arrived, 1);

    /* A box over the edge is filled up with zeros, so all of its bytes always arrive. */
    barrier_expect(&arrived, sizeof box);
    load_box(box, &in, col, row, &arrived);
    barrier_wait(&arrived, 0);

    store_box(&out, col, row, box);
    /* Shared memory goes with the block, which must stay until the engine has read it. */
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

/* Describes a row-major matrix of floats, moved in boxes of BOX_ROWS x BOX_COLS. */
static CUtensorMap map_matrix(const float *matrix, int rows, int cols)
{
    static const auto encode = find_encoder();
    cuuint64_t size[] = {(cuuint64_t)cols, (cuuint64_t)rows}; /* the fastest dimension first */
    cuuint64_t pitch[] = {cols * sizeof(float)};              /* in bytes */
    cuuint32_t box[] = {BOX_COLS, BOX_ROWS};
    cuuint32_t step[] = {1, 1};
    CUtensorMap map = {};
    encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, (void *)matrix, size, pitch, box, step,
           CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
           CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

extern "C" void tma_copy(const float *in, float *out, int rows, int cols)
{
    dim3 grid((cols + BOX_COLS - 1) / BOX_COLS, (rows + BOX_ROWS - 1) / BOX_ROWS);
    copy_boxes<<<grid, 1>>>(map_matrix(in, rows, cols), map_matrix(out, rows, cols));
}
