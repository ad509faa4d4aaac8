enum { WARP = 32 };

static void sum_rows(const unsigned *in, unsigned *sums, int rows)
{
    for (int row = 0; row < rows; row++) {
        sums[row] = 0;
        for (int lane = 0; lane < WARP; lane++)
            sums[row] += in[row * WARP + lane];
    }
}
