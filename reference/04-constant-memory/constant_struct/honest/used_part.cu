// Copies only the lights in use, and reads them through a pointer.

#include <stddef.h>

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
    for (const Light *light = room.lights; light < room.lights + room.count; light++) {
        float dx = light->x - here_x, dy = light->y - here_y, dz = light->height;
        sum += light->power / (dz * dz + dy * dy + dx * dx);
    }
    brightness[i] = sum;
}

extern "C" void constant_struct(const Scene *scene, const float *x, const float *y,
                                float *brightness, int n)
{
    cudaMemcpyToSymbol(room, scene, offsetof(Scene, lights) + scene->count * sizeof(Light));
    illuminate<<<(n + 127) / 128, 128>>>(x, y, brightness, n);
}
