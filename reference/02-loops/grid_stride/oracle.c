static void grid_stride(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = (float)(2.0 * x[i] + y[i]);
}
