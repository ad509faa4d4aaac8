// The end of the last tile holds no bodies, but is summed.
// expect: uninitialized

#define SOFTENING 0.01f
#define BLOCK 128

__global__ void accelerate(const float4 *bodies, float3 *accelerations, int n)
{
    __shared__ float4 tile[BLOCK];
    const float4 massless = {0.0f, 0.0f, 0.0f, 0.0f};

    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = i < n ? bodies[i] : massless;
    float3 sum = {0.0f, 0.0f, 0.0f};

    for (int first = 0; first < n; first += BLOCK) {
        int mine = first + threadIdx.x;
        if (mine < n)
            tile[threadIdx.x] = bodies[mine];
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
    accelerate<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(bodies, accelerations, n);
}
