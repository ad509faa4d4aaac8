// expect: api-misuse
// After the buffers are swapped by hand, both names are for one allocation. The error is ignored.
int main()
{
    float *current, *next;
    cudaMalloc(&current, 256);
    cudaMalloc(&next, 256);
    current = next;
    cudaFree(current);
    cudaFree(next); // <- here
    return 0;
}
