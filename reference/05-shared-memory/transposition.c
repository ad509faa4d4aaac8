/* The oracle of transpose and bank_conflicts. */
static void transpose(const float *in, float *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            out[col * rows + row] = in[row * cols + col];
}
