/* The wgmma product, with the tensor cores kept busy from the first tile to the last. The kernel is
 * in persistent.cuh and halves.cuh. With many widths of tile, one fits most matrices. */
#include "halves.cuh"

extern "C" void matmul_wgmma(const half *a, const half *bt, half *c, int m, int n, int k)
{
    launch_best<64, 96, 128, 144, 160, 176, 192, 208, 224, 240, 256>(
        {a, bt, c, m, n, k}, count_multiprocessors(), HalfProduct());
}
