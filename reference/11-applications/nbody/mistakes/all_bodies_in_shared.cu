// Every body is kept in shared memory, which holds only a few thousand.
// expect: launch-config

#define SOFTENING 0.01f
#define BLOCK 128

__global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    extern __shared__ float4 everybody[];
    const float4 massless = {0.0f, 0.0f, 0.0f, 0.0f};

    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = i < n ? bodies[i] : massless;
    float3 sum = {0.0f, 0.0f, 0.0f};

    for (int first = 0; first < n; first += BLOCK) {
        float4 *tile = everybody + first;
        int mine = first + threadIdx.x;
        tile[threadIdx.x] = mine < n ? bodies[mine] : massless;
        __syncthreads();

        for (int j = 0; j < BLOCK; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float pull = other.w * inverse * inverse * inverse;
            sum.x += pull * dx;
            sum.y += pull * dy;
            sum.z += pull * dz;
        }
        __syncthreads();
    }
    if (i < n)
        accelerations[i] = sum;
}

extern "C" void nbody(const float4 *bodies, float3 *accelerations, int n)
{
    accelerate<<<(n + BLOCK - 1) / BLOCK, BLOCK, (n + BLOCK) * sizeof(float4)>>>(bodies,
                                                                                 accelerations, n);
}
