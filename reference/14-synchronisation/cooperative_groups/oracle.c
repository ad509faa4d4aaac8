static int row_sum(const int *row, int cols)
{
    int sum = 0;
    for (int col = 0; col < cols; col++)
        sum += row[col];
    return sum;
}

static void select_rows(const int *in, int *sums, int *list, int *count, int rows, int cols,
                        int limit)
{
    *count = 0;
    for (int row = 0; row < rows; row++) {
        sums[row] = row_sum(&in[(size_t)row * cols], cols);
        if (sums[row] > limit)
            list[(*count)++] = row;
    }
}
