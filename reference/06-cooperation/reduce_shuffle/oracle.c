static void reduce_shuffle(const float *in, float *out, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    *out = (float)sum;
}
