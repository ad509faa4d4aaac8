// Light a floor from a struct in constant memory. The lesson is in README.md.

typedef struct {
    float x, y, height, power;
} Light;

typedef struct {
    int count;
    float ambient;
    Light lights[256];
} Scene;

// TODO: declare a Scene in constant memory.

__global__ void illuminate(const float *x, const float *y, float *brightness, int n)
{
    // TODO: add up the light that reaches this thread's point.
}

// scene points to host memory.
extern "C" void constant_struct(const Scene *scene, const float *x, const float *y,
                                float *brightness, int n)
{
    // TODO: send the scene to the device.
    illuminate<<<(n + 127) / 128, 128>>>(x, y, brightness, n);
}
