static void integer_roots(const int *in, int *roots, int n)
{
    for (int i = 0; i < n; i++)
        roots[i] = (int)sqrt(in[i]); /* exact: a double has bits to spare */
}
