// expect: hang
// with: --timeout 1
// The host's copy of the flag is never refreshed.
__global__ void relax(int *done)
{
    *done = 1;
}

int main()
{
    int done = 0, *flag;
    cudaMalloc(&flag, sizeof done);
    while (!done) {
        relax<<<1, 1>>>(flag); // <- here
    }
    return 0;
}
