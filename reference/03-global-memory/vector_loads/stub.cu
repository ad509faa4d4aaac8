// Move four floats with one instruction. The lesson is in README.md.

__global__ void relu(const float *in, float *out, int n)
{
    // TODO: out[i] = fmaxf(in[i], 0.0f), four elements to a load and a store. Mind the tail.
}

extern "C" void vector_loads(const float *in, float *out, int n)
{
    // TODO: launch relu.
}
