static void ballot_compact(const int *in, int *out, int *counts, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        int kept = 0;
        for (int col = 0; col < cols; col++)
            if (in[row * cols + col] > 0)
                out[row * cols + kept++] = in[row * cols + col];
        counts[row] = kept;
    }
}
