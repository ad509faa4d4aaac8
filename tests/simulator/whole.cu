// Cases that need host code of their own; the argument names one. "// KIND" marks a mistake's line.
#include <cooperative_groups.h>
#include <stdio.h>
#include <string.h>

__device__ int launches;
__constant__ float weights[8];

// ---- Correct: whatever a dry run does, each effect happens once ----

struct Shape {
    __host__ __device__ virtual int area() const = 0;
};

struct Square : Shape {
    int side = 7;
    __host__ __device__ int area() const override
    {
        return side * side;
    }
};

__global__ void build(Shape **shape)
{
    *shape = new Square;
}

__global__ void count(Shape **shape, int *device, int *managed, int *pinned, int step)
{
    static int calls;
    *device += step;
    *managed += step;
    *pinned += step;
    int *scratch = (int *)malloc(1 << 22);
    scratch[0] = (*shape)->area();
    printf("call %d of %d: %d\n", ++calls, ++launches, scratch[0]);
    free(scratch);
}

__global__ void destroy(Shape **shape)
{
    free(*shape);
}

// Unoptimised, the product is rounded before the sum.
__global__ void fused(float x, float y)
{
    printf("fused: %g\n", x * x + y);
}

static void once()
{
    Shape **shape;
    int *device, *managed, *pinned, step = 0, total = 0;
    if (scanf("%d", &step) != 1)
        return;
    cudaMalloc(&shape, sizeof *shape);
    cudaMalloc(&device, sizeof *device);
    cudaMallocManaged(&managed, sizeof *managed);
    cudaMallocHost(&pinned, sizeof *pinned);
    cudaMemset(device, 0, sizeof *device);
    *managed = *pinned = 0;
    build<<<1, 1>>>(shape);
    for (int i = 0; i < 2; i++)
        count<<<1, 1>>>(shape, device, managed, pinned, step);
    destroy<<<1, 1>>>(shape);
    fused<<<1, 1>>>(4097, -16785408);
    cudaMemcpy(&total, device, sizeof total, cudaMemcpyDeviceToHost);
    printf("totals: %d %d %d\n", total, *managed, *pinned);
}

__device__ int descend(int depth)
{
    int notes[64];
    for (int k = 0; k < 64; k++)
        notes[k] = k + depth;
    int below = depth ? descend(depth - 1) : 0;
    return (below + notes[below & 63]) % 1000;
}

__global__ void recurse(int depth)
{
    printf("deep: %d\n", descend(depth) >= 0);
}

static void raised_stack()
{
    cudaDeviceSetLimit(cudaLimitStackSize, 128 * 1024);
    recurse<<<1, 1>>>(300);
}

// ---- One mistake each ----

__global__ void pick(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int v;
    if (i < n)
        v = 7;
    out[i] = in[i] + v; // uninitialized
}

static void unset_in_the_last_block()
{
    const int size = 1 << 22;
    static int host[size];
    int *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemset(in, 0, sizeof host);
    pick<<<size / 256, 256>>>(in, out, size - 5);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}

__global__ void taps(float *out, int count)
{
    float window[4], sum = 0;
    for (int k = 0; k < count; k++)
        sum += window[k] = k; // out-of-bounds
    out[threadIdx.x] = sum;
}

static void overrun_in_a_later_launch()
{
    float *out;
    cudaMallocManaged(&out, 32 * sizeof *out);
    for (int i = 0; i < 30; i++)
        taps<<<1, 32>>>(out, i < 29 ? 4 : 5);
}

__global__ void measure(const Shape *shape, int *out)
{
    *out = shape->area(); // invalid-pointer
}

static void host_vtable()
{
    Square square, *copy;
    cudaMalloc(&copy, 2 * sizeof square);
    cudaMemcpy(copy, &square, sizeof square, cudaMemcpyHostToDevice);
    measure<<<1, 1>>>(copy, (int *)(copy + 1));
}

__global__ void ramp(float *image, size_t pitch)
{
    image[threadIdx.y * pitch + threadIdx.x] = 1; // out-of-bounds
}

static void pitch_in_elements()
{
    float *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 20 * sizeof *image, 12);
    ramp<<<1, dim3(20, 12)>>>(image, pitch);
}

__global__ void ramp_in_bytes(float *image, size_t pitch)
{
    ((float *)((char *)image + threadIdx.y * pitch))[threadIdx.x] = 1; // out-of-bounds
}

static void one_row_too_many()
{
    float *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 20 * sizeof *image, 12);
    ramp_in_bytes<<<1, dim3(20, 13)>>>(image, pitch);
}

__global__ void weigh(const float *factors)
{
    printf("%g\n", factors[threadIdx.x]); // invalid-pointer
}

static void constant_as_an_argument()
{
    weigh<<<1, 8>>>(weights);
}

__global__ void print_first(const int *values)
{
    printf("%d\n", values[0]); // uninitialized
}

__global__ void count_carelessly(int *count)
{
    *count += threadIdx.x;
}

static void unset_before_another_race()
{
    int *values, *count;
    cudaMalloc(&values, sizeof *values);
    cudaMalloc(&count, sizeof *count);
    cudaMemset(count, 0, sizeof *count);
    print_first<<<1, 1>>>(values);
    count_carelessly<<<1, 32>>>(count);
}

__global__ void pass_round(int *values, int *received)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    grid.sync();
    values[grid.thread_rank()] = blockIdx.x;
    received[grid.thread_rank()] = values[(grid.thread_rank() + 1001) % grid.size()]; // race
    grid.sync();
}

static void between_grid_barriers()
{
    int *values, *received;
    cudaMalloc(&values, 2048 * sizeof *values);
    cudaMalloc(&received, 2048 * sizeof *received);
    cudaMemset(values, 0, 2048 * sizeof *values);
    void *arguments[] = {&values, &received};
    cudaLaunchCooperativeKernel((void *)pass_round, 8, 256, arguments);
}

int main(int argc, char **argv)
{
#define RUN(name)                                 \
    if (argc == 2 && strcmp(argv[1], #name) == 0) \
        name();
    RUN(once)
    RUN(raised_stack)
    RUN(unset_in_the_last_block)
    RUN(overrun_in_a_later_launch)
    RUN(unset_before_another_race)
    RUN(between_grid_barriers)
    RUN(host_vtable)
    RUN(pitch_in_elements)
    RUN(one_row_too_many)
    RUN(constant_as_an_argument)
    cudaDeviceSynchronize();
}
