/* The tuned product of halves. One slice's products are always in flight, and a tile's results are
 * stored a chunk at a time while the tensor cores work on the next. */
#ifndef HALVES_CUH
#define HALVES_CUH

#include "persistent.cuh"

struct HalfProduct {
    static const int SLICES = 1, OTHER_REGISTERS = 28;

    template <typename Ring>
    __device__ void consume(Ring *ring, ResultsOf<Ring> *results, Tiling tiling, int warp)
    {
        /* Whether one tile's halves fit beside the next one's sums. */
        const bool HAS_ROOM = Ring::COLS * 3 / 4 + OTHER_REGISTERS <= Ring::CONSUMER_REGISTERS;
        Turn<Ring> turn;
        float sum[Ring::COLS / 2] = {};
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
                if (HAS_ROOM)
                    results->store_next();
            }
            finish_products(sum);
            release(ring, last_stage);

            Corner corner = corner_of<Ring>(index, tiling);
            if (HAS_ROOM)
                results->store_rest();
            results->take(sum, 1, corner.top + 16 * warp, corner.left);
            if (!HAS_ROOM)
                results->store_rest();
        }
        if (HAS_ROOM)
            results->store_rest();
    }
};

#endif
