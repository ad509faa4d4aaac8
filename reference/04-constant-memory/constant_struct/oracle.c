enum { MAX_LIGHTS = 256 };

typedef struct {
    float x, y, height, power;
} Light;

typedef struct {
    int count;
    float ambient;
    Light lights[MAX_LIGHTS];
} Scene;

static void constant_struct(const Scene *scene, const float *x, const float *y, float *brightness,
                            int n)
{
    for (int i = 0; i < n; i++) {
        double sum = scene->ambient;
        for (const Light *light = scene->lights; light < scene->lights + scene->count; light++) {
            double dx = (double)x[i] - light->x, dy = (double)y[i] - light->y, dz = light->height;
            sum += light->power / (dx * dx + dy * dy + dz * dz);
        }
        brightness[i] = (float)sum;
    }
}
