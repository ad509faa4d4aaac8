static void nested_launch(const int *values, const int *starts, int *sums, int *largest, int rows)
{
    for (int row = 0; row < rows; row++) {
        sums[row] = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sums[row] += values[i];
        if (row == 0 || sums[row] > *largest)
            *largest = sums[row];
    }
}
