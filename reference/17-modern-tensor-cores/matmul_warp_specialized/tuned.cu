/* The tuned kernel of matmul_wgmma is this exercise carried further: blocks share their loads in
 * pairs, and results are stored while the next tile is multiplied. */
#include "../../12-tensor-cores/matmul_wgmma/halves.cuh"

extern "C" void matmul_warp_specialized(const half *a, const half *bt, half *c, int m, int n, int k,
                                        int blocks)
{
    launch_best<Layout<128, 64>, Layout<128, 240>, Layout<128, 256>, Layout<192, 144>>(
        {a, bt, c, m, n, k}, blocks, HalfProduct());
}
