static void cub_block(const int *levels, int *highs, int rows, int cols)
{
    for (int i = 0; i < rows * cols; i++)
        highs[i] = i % cols > 0 && highs[i - 1] > levels[i] ? highs[i - 1] : levels[i];
}
