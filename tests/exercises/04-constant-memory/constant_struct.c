#include "basics.h"
#include "oracle.c"

static Scene *random_scene(int count)
{
    Scene *scene = on_host(INPUT(Scene, "scene", 1));
    scene->count = count;
    scene->ambient = (float)random_real(0.1, 1);
    for (Light *light = scene->lights; light < scene->lights + MAX_LIGHTS; light++) {
        light->x = (float)random_real(-1, 1);
        light->y = (float)random_real(-1, 1);
        light->height = (float)random_real(0.2, 1);
        light->power = (float)random_real(0.5, 2);
    }
    return scene;
}

typedef struct {
    const Scene *scene;
    const float *x, *y;
} Problem;

static double brightness_at(size_t i, const void *data)
{
    const Problem *p = data;
    float brightness;
    constant_struct(p->scene, &p->x[i], &p->y[i], &brightness, 1);
    return brightness;
}

SUITE("lights=3 n=100", "lights=1 n=1", "lights=0 n=33", "lights=256 n=129",
      "lights=16..24 n=1100..1500 budget", SAMPLED("lights=2 " LONGEST))
{
    int lights = case_size("lights"), n = case_size("n");
    Scene *scene = random_scene(lights);
    float *x = INPUT(float, "x", n), *y = INPUT(float, "y", n);
    float *brightness = OUTPUT(float, "brightness", n);

    Problem problem = {scene, x, y};
    if (case_is_sampled())
        expect_each(brightness, brightness_at, &problem);
    else
        constant_struct(scene, x, y, brightness, n);
    within(brightness, 0, sum_tolerance(lights + 16, 1)); /* all terms are positive */
    CALL(scene, x, y, brightness, n);

    if (case_has("budget")) {
        const char *advice = "Read the scene from a __constant__ variable.";
        at_most(per(TABLE_BYTES(x, y, brightness), n, "point"), 0, advice);
        comes_from_constant_memory(brightness, advice);
        spread_beyond_a_warp();
    }
}
