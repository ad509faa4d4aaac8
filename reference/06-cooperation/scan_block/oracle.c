static void scan_block(const int *in, int *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        int sum = 0;
        for (int col = 0; col < cols; col++) {
            sum += in[row * cols + col];
            out[row * cols + col] = sum;
        }
    }
}
