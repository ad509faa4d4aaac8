// expect: out-of-bounds
// The allocation's size lacks its sizeof, and the copy is the first to find out.
int main()
{
    const int n = 500;
    static double h[n];
    double *d;
    cudaMalloc(&d, n);
    cudaMemcpy(d, h, n * sizeof(double), cudaMemcpyHostToDevice); // <- here
    cudaFree(d);
    return 0;
}
