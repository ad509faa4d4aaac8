static void ptx_bit_ops(const unsigned *in, int start, int length, unsigned *counts,
                        unsigned *reversed, unsigned *fields, unsigned *swapped, int n)
{
    for (int i = 0; i < n; i++) {
        counts[i] = reversed[i] = fields[i] = swapped[i] = 0;
        for (int place = 0; place < 32; place++) {
            unsigned bit = in[i] >> place & 1;
            counts[i] += bit;
            reversed[i] |= bit << (31 - place);
            swapped[i] |= bit << ((3 - place / 8) * 8 + place % 8);
            if (place >= start && place < start + length)
                fields[i] |= bit << (place - start);
        }
    }
}
