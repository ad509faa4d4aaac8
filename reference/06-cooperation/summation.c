/* The oracle of reduce_tree and reduce_shuffle. */
static double sum(const float *in, int n)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += in[i];
    return total;
}
