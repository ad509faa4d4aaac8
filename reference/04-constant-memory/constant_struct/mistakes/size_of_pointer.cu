// sizeof scene is 8, so the count arrives and the lights do not.
// expect: wrong-value

typedef struct {
    float x, y, height, power;
} Light;

typedef struct {
    int count;
    float ambient;
    Light lights[256];
} Scene;

__constant__ Scene room;

__global__ void illuminate(const float *x, const float *y, float *brightness, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float here_x = x[i], here_y = y[i];
    float sum = room.ambient;
    for (int k = 0; k < room.count; k++) {
        Light light = room.lights[k];
        float dx = here_x - light.x, dy = here_y - light.y;
        sum += light.power / (dx * dx + dy * dy + light.height * light.height);
    }
    brightness[i] = sum;
}

extern "C" void constant_struct(const Scene *scene, const float *x, const float *y,
                                float *brightness, int n)
{
    cudaMemcpyToSymbol(room, scene, sizeof scene);
    illuminate<<<(n + 127) / 128, 128>>>(x, y, brightness, n);
}
