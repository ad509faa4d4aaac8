// A block for each row, with a tree in shared memory, and no header: the format is handled as bits.

__device__ float widen(unsigned short bits)
{
    return __uint_as_float((unsigned)bits << 16);
}

// Adding just under a half, and one more if the result is odd, sends ties to the even neighbour.
__device__ unsigned short narrow(float value)
{
    unsigned bits = __float_as_uint(value);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

__global__ void normalize(const unsigned short *in, const unsigned short *gain, unsigned short *out,
                          int cols)
{
    __shared__ float sums[128];
    int t = threadIdx.x, first = blockIdx.x * cols;
    sums[t] = 0.0f;
    for (int c = t; c < cols; c += 128)
        sums[t] += widen(in[first + c]) * widen(in[first + c]) / cols;
    for (int half = 64; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half];
    }
    __syncthreads();
    for (int c = t; c < cols; c += 128)
        out[first + c] = narrow(widen(gain[c]) * widen(in[first + c]) / sqrtf(sums[0] + 1e-5f));
}

extern "C" void rms_norm_bf16(const unsigned short *in, const unsigned short *gain,
                              unsigned short *out, int rows, int cols)
{
    normalize<<<rows, 128>>>(in, gain, out, cols);
}
