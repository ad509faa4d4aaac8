static void normalize_rows(const float *in, float *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int col = 0; col < cols; col++)
            sum += in[row * cols + col];
        for (int col = 0; col < cols; col++)
            out[row * cols + col] = (float)(in[row * cols + col] / sum);
    }
}
