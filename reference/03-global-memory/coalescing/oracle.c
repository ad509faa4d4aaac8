static void add_bias(const float *in, const float *bias, float *out, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        out[i] = (float)((double)in[i] + bias[i % cols]);
}
