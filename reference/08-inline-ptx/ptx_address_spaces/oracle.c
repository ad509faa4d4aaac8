enum { RING = 128 };

static void ptx_address_spaces(const unsigned *in, unsigned *out, int rings, int steps)
{
    for (int i = 0; i < rings * RING; i++)
        out[i] = in[i];

    for (unsigned *ring = out; rings > 0; rings--, ring += RING)
        for (int step = 0; step < steps; step++) {
            unsigned first = ring[0];
            for (int t = 0; t < RING; t++)
                ring[t] += t + 1 < RING ? ring[t + 1] : first;
        }
}
