/* The tuned product of halves. One slice's products are always in flight, and a tile's results are
 * stored a chunk at a time while the tensor cores work on the next. */
#ifndef HALVES_CUH
#define HALVES_CUH

#include "persistent.cuh"

struct HalfProduct {
    static const int SLICES = 1;

    template <int COLS>
    __device__ void consume(Ring<COLS> *ring, Results<COLS> *results, Tiling tiling, int warp)
    {
        Turn<COLS> turn;
        float sum[COLS / 2] = {};
        FOR_OWN_TILES (index, tiling) {
            int last_stage = 0;
            for (int slice = 0; slice < tiling.deep; slice++, turn.advance()) {
                uint64_t a = describe(ring->a[turn.stage][warp / 4 * 64]);
                uint64_t bt = describe(ring->bt[turn.stage][0]);
                barrier_wait(&ring->full[turn.stage], turn.phase);
                begin_products();
#pragma unroll
                for (int step = 0; step < DEPTH / 16; step++)
                    start_half_product(sum, a + 2 * step, bt + 2 * step, slice > 0 || step > 0);
                commit_products();
                finish_all_but_newest();
                if (slice > 0)
                    release(ring, last_stage);
                last_stage = turn.stage;
                results->store_next();
            }
            finish_products(sum);
            release(ring, last_stage);

            Corner corner = corner_of<COLS>(index, tiling);
            results->store_rest();
            results->take(sum, 1, corner.top + 16 * warp, corner.left);
        }
    }
};

#endif
