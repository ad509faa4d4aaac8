// The pointer is copied, but the lights stay on the host.
// expect: invalid-pointer

typedef struct {
    float x, y, height, power;
} Light;

typedef struct {
    int count;
    float ambient;
    Light lights[256];
} Scene;

typedef struct {
    int count;
    float ambient;
    const Light *lights;
} Room;

__constant__ Room room;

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
    Room summary = {scene->count, scene->ambient, scene->lights};
    cudaMemcpyToSymbol(room, &summary, sizeof summary);
    illuminate<<<(n + 127) / 128, 128>>>(x, y, brightness, n);
}
