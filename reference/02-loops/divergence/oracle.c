static unsigned collatz_step(unsigned x)
{
    return x % 2 ? 3 * x + 1 : x / 2;
}

static unsigned scramble_step(unsigned x)
{
    x ^= x << 13;
    x ^= x >> 17;
    return x ^ x << 5;
}

static void divergence(const unsigned *in, unsigned *out, int n, int rounds)
{
    for (int i = 0; i < n; i++) {
        out[i] = in[i];
        for (int round = 0; round < rounds; round++)
            out[i] = i % 2 == 0 ? collatz_step(out[i]) : scramble_step(out[i]);
    }
}
