/* The persistent kernel of matmul_wgmma, with partial sums of 256 terms.
 *
 * Partial sums for the whole of a wide tile would not fit in the registers, so a consumer goes over
 * each pair of stages twice, for half of the columns at a time. */
#include "../../12-tensor-cores/matmul_wgmma/persistent.cuh"
#include "fp8.cuh"

struct Fp8Product {
    static const int SLICES = 2;
    float scale;

    /* Adds SLICES stages to the sums, and moves the turn on. */
    template <typename Ring>
    __device__ void add_slices(float (&sum)[Ring::COLS / 2], Ring *ring, Turn<Ring> *turn, int warp)
    {
        const int COLS = Ring::COLS, PART = COLS > 192 ? COLS / 2 : COLS;
        Turn<Ring> turns[SLICES];
#pragma unroll
        for (Turn<Ring> &each : turns) {
            each = *turn;
            turn->advance();
        }
#pragma unroll
        for (int x = 0; x < COLS; x += PART) {
            float partial[PART / 2];
#pragma unroll
            for (int slice = 0; slice < SLICES; slice++) {
                int stage = turns[slice].stage;
                uint64_t a = describe(ring->a[stage][warp / 4 * 64]);
                uint64_t bt = describe(ring->bt[stage][x]);
                if (x == 0)
                    barrier_wait(&ring->full[stage], turns[slice].phase);
                begin_products();
#pragma unroll
                for (int step = 0; step < 4; step++)
                    start_e4m3_product(partial, a + 2 * step, bt + 2 * step, slice > 0 || step > 0);
                commit_products();
            }
            bool is_last = x + PART == COLS;
            if (is_last) {
                finish_all_but_newest();
                release(ring, turns[0].stage);
            }
            finish_products(partial);
            if (is_last)
                release(ring, turns[1].stage);
#pragma unroll
            for (int i = 0; i < PART / 2; i++)
                sum[x / 2 + i] += partial[i];
        }
    }

    template <typename Ring>
    __device__ void consume(Ring *ring, ResultsOf<Ring> *results, Tiling tiling, int warp)
    {
        Turn<Ring> turn;
        FOR_OWN_TILES (index, tiling) {
            float sum[Ring::COLS / 2] = {};
            for (int slice = 0; slice < tiling.deep; slice += SLICES)
                add_slices(sum, ring, &turn, warp);
            Corner corner = corner_of<Ring>(index, tiling);
            results->take(sum, scale, corner.top + 16 * warp, corner.left);
            results->store_rest();
        }
    }
};

extern "C" void matmul_fp8(const fp8 *a, const fp8 *bt, half *c, int m, int n, int k, float scale)
{
    launch_best<Layout<128, 64>, Layout<128, 160>, Layout<128, 192>, Layout<128, 256>>(
        {(const half *)a, (const half *)bt, c, m, n, k / 2}, count_multiprocessors(),
        Fp8Product{scale});
}
