// The grid stops growing, and the kernel has no loop for the bodies beyond it.
// expect: unwritten: too few

enum { BLOCK = 128, MOST_BLOCKS = 1024 };

__global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    __shared__ float4 tile[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 own = bodies[min(i, n - 1)];
    float3 sum = {};
    for (int j = threadIdx.x; j - (int)threadIdx.x < n; j += BLOCK) {
        tile[threadIdx.x] = j < n ? bodies[j] : float4{};
        __syncthreads();
        for (const float4 &other : tile) {
            float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
            float pull = other.w * inverse * inverse * inverse;
            sum = {sum.x + x * pull, sum.y + y * pull, sum.z + z * pull};
        }
        __syncthreads();
    }
    if (i < n)
        accelerations[i] = sum;
}

extern "C" void nbody(const float4 *bodies, float3 *accelerations, int n)
{
    int blocks = min((n + BLOCK - 1) / BLOCK, MOST_BLOCKS);
    accelerate<<<blocks, BLOCK>>>(bodies, accelerations, n);
}
