// Recursion, a table of function pointers, a switch, and virtual functions.
#include "../check.h"

__device__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int twice(int x)
{
    return 2 * x;
}

typedef int (*Function)(int);
__device__ Function functions[] = {twice, fibonacci};
__device__ Function chosen = twice;

struct Shape {
    __device__ virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side)
    {
    }
    __device__ int area() const override
    {
        return side * side;
    }
};

struct Strip : Shape {
    __device__ int area() const override
    {
        return 7;
    }
};

__device__ __noinline__ int measure(const Shape &shape)
{
    return shape.area();
}

__global__ void compute(int *out, Function passed)
{
    int t = threadIdx.x;
    Square square(t);
    Strip strip;
    int value = functions[t % 2](t) + measure(t % 3 ? (Shape &)square : (Shape &)strip);
    switch (t % 6) {
    case 0:
        value += 11;
        break;
    case 1:
        value *= 3;
        break;
    case 2:
        value ^= 85;
        break;
    case 3:
        value = -value;
        break;
    case 4:
        value <<= 2;
        break;
    }
    out[t] = passed(value);
}

int main()
{
    int h[14], *d;
    Function passed;
    CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    CHECK(cudaMemcpyFromSymbol(&passed, chosen, sizeof passed));
    CHECK(cudaMalloc(&d, sizeof h));
    compute<<<1, 14>>>(d, passed);
    CHECK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    for (int i = 0; i < 14; i++)
        printf("%d%c", h[i], i < 13 ? ' ' : '\n');
    return 0;
}
