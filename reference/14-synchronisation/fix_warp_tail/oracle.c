static double row_sum(const float *row, int cols)
{
    double sum = 0;
    for (int col = 0; col < cols; col++)
        sum += row[col];
    return sum;
}
