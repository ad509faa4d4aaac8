/* The wgmma product, with the tensor cores kept busy from the first tile to the last. The kernel is
 * in persistent.cuh and halves.cuh. With so many tiles to choose from, one fits any matrix. */
#include "halves.cuh"

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    launch_best<Layout<128, 64>, Layout<128, 96>, Layout<128, 128>, Layout<128, 160>,
                Layout<128, 176>, Layout<128, 192>, Layout<128, 208>, Layout<128, 224>,
                Layout<128, 240>, Layout<128, 256>, Layout<192, 144>, Layout<192, 160>,
                Layout<192, 176>, Layout<192, 192>>({a, bt, c, m, n, k}, count_multiprocessors(),
                                                    HalfProduct());
}
