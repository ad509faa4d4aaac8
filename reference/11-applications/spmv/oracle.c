static void spmv(const int *starts, const int *columns, const float *values, const float *x,
                 float *y, int rows)
{
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int entry = starts[row]; entry < starts[row + 1]; entry++)
            sum += (double)values[entry] * x[columns[entry]];
        y[row] = (float)sum;
    }
}
