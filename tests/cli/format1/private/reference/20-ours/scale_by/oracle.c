/* The answer in plain C. Students get this file in a handout. */
static void oracle(const float *in, float *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = 2 * in[i];
}
