// bfe.s32 spreads the field's top bit over the rest.
// expect: wrong-value: fields

__device__ unsigned count_ones(unsigned word)
{
    unsigned count;
    asm("popc.b32 %0, %1;" : "=r"(count) : "r"(word));
    return count;
}

__device__ unsigned reverse_bits(unsigned word)
{
    unsigned reversed;
    asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(word));
    return reversed;
}

__device__ unsigned extract_field(unsigned word, int start, int length)
{
    unsigned field;
    asm("bfe.s32 %0, %1, %2, %3;" : "=r"(field) : "r"(word), "r"(start), "r"(length));
    return field;
}

__device__ unsigned swap_bytes(unsigned word)
{
    unsigned swapped;
    asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(swapped) : "r"(word));
    return swapped;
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
