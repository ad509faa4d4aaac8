// A grid-stride loop with all four instructions in one statement.

__global__ void all_four(const unsigned *in, int start, int length, unsigned *counts,
                         unsigned *reversed, unsigned *fields, unsigned *swapped, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        asm volatile("brev.b32 %1, %4;\n"
                     "popc.b32 %0, %1;\n"
                     "bfe.u32 %2, %4, %5, %6;\n"
                     "prmt.b32 %3, %4, %4, %7;"
                     : "=r"(counts[i]), "=r"(reversed[i]), "=r"(fields[i]), "=r"(swapped[i])
                     : "r"(in[i]), "r"(start), "r"(length), "n"(0x4567));
}

extern "C" void ptx_bit_ops(const unsigned *in, int start, int length, unsigned *counts,
                            unsigned *reversed, unsigned *fields, unsigned *swapped, int n)
{
    all_four<<<3, 96>>>(in, start, length, counts, reversed, fields, swapped, n);
}
