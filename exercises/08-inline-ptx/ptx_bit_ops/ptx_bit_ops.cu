// Take words apart with bit instructions. The lesson is in README.md.

__device__ unsigned count_ones(unsigned word)
{
    // TODO: popc
    return 0;
}

__device__ unsigned reverse_bits(unsigned word)
{
    // TODO: brev
    return 0;
}

__device__ unsigned extract_field(unsigned word, int start, int length)
{
    // TODO: bfe
    return 0;
}

__device__ unsigned swap_bytes(unsigned word)
{
    // TODO: prmt
    return 0;
}

__global__ void take_apart(const unsigned *in, int start, int length, unsigned *counts,
                           unsigned *reversed, unsigned *fields, unsigned *swapped, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        unsigned word = in[i];
        counts[i] = count_ones(word);
        reversed[i] = reverse_bits(word);
        fields[i] = extract_field(word, start, length);
        swapped[i] = swap_bytes(word);
    }
}

extern "C" void ptx_bit_ops(const unsigned *in, int start, int length, unsigned *counts,
                            unsigned *reversed, unsigned *fields, unsigned *swapped, int n)
{
    take_apart<<<(n + 255) / 256, 256>>>(in, start, length, counts, reversed, fields, swapped, n);
}
