static void call_from_python(const float *in, int rows, int cols, int row_stride, int col_stride,
                             float factor, float *out)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            out[row * cols + col] = factor * in[row * row_stride + col * col_stride];
}
