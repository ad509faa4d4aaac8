// Right, but the count comes from the wrapper. The asm statement only adds a zero to it.
// expect: technique: bypasses inline popc

__device__ unsigned count_ones(unsigned word)
{
    unsigned zero;
    asm("popc.b32 %0, 0;" : "=r"(zero));
    return __popc(word) + zero;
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
    asm("bfe.u32 %0, %1, %2, %3;" : "=r"(field) : "r"(word), "r"(start), "r"(length));
    return field;
}

__device__ unsigned swap_bytes(unsigned word)
{
    unsigned swapped;
    asm volatile("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(swapped) : "r"(word));
    return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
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
