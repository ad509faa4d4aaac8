static void tma_copy(const float *in, float *out, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        out[i] = in[i];
}
