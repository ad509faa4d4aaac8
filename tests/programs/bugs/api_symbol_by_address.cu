// expect: api-misuse
// The symbol is passed with an ampersand, so the constant stays zero.
__constant__ float gain;

__global__ void amplify(float *out)
{
    *out = gain;
}

int main()
{
    float h = 2, *d;
    cudaMalloc(&d, sizeof h);
    cudaMemcpyToSymbol(&gain, &h, sizeof h); // <- here
    amplify<<<1, 1>>>(d);
    cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost);
    return 0;
}
