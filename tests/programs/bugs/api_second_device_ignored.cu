// expect: api-misuse
// The code came from a machine with two GPUs, and never looks at the result.
int main()
{
    int *d;
    cudaSetDevice(1); // <- here
    cudaMalloc(&d, sizeof *d);
    cudaFree(d);
    return 0;
}
