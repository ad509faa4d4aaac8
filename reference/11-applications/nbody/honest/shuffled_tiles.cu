// A tile is 32 bodies in the registers of a warp, handed round by shuffles.

__global__ void pull(const float4 *bodies, float3 *out, int n)
{
    int i = blockIdx.x * 32 + threadIdx.x;
    float4 me = bodies[min(i, n - 1)];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int first = 0; first < n; first += 32) {
        float4 held = bodies[min(first + (int)threadIdx.x, n - 1)];
        for (int j = 0; j < min(32, n - first); j++) {
            float x = __shfl_sync(~0u, held.x, j) - me.x;
            float y = __shfl_sync(~0u, held.y, j) - me.y;
            float z = __shfl_sync(~0u, held.z, j) - me.z;
            float squared = 0.01f + x * x + y * y + z * z;
            float scale = __shfl_sync(~0u, held.w, j) / (squared * sqrtf(squared));
            ax += x * scale, ay += y * scale, az += z * scale;
        }
    }
    if (i < n)
        out[i] = make_float3(ax, ay, az);
}

extern "C" void nbody(const float4 *bodies, float3 *accelerations, int n)
{
    pull<<<(n + 31) / 32, 32>>>(bodies, accelerations, n);
}
