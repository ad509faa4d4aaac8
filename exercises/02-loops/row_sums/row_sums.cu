// Add up each row of a matrix. The lesson is in README.md.

__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    // TODO: add up one row.
}

extern "C" void row_sums(const float *matrix, float *sums, int rows, int cols)
{
    // TODO: launch a thread for each row.
}
