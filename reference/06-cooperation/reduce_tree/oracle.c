static void reduce_tree(const float *in, float *total, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    *total = (float)sum;
}
