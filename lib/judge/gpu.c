#include "judge/gpu.h"

#include "base/process.h"
#include "judge/places.h"

#include <stdlib.h>
#include <string.h>

static bool toolkit_supports(int arch)
{
    g_autofree char *pattern = g_strdup_printf("(?<!\\d)%d\\b", arch);
    return g_regex_match_simple(pattern, places()->cuda_archs, 0, 0);
}

static void find_trouble(RealGpu *gpu)
{
    const char *toolkit = places()->cuda_version;
    char *dot;
    long major = strtol(toolkit, &dot, 10), minor = strtol(dot + 1, NULL, 10);
    int driver_major = gpu->driver_version / 1000;
    gpu->refuses_ptx = gpu->driver_version < 1000 * major + 10 * minor;
    if (driver_major < major)
        gpu->trouble = g_strdup_printf("the GPU's driver runs CUDA up to %d.%d, too old for this "
                                       "toolkit's %s",
                                       driver_major, gpu->driver_version % 1000 / 10, toolkit);
    else if (!toolkit_supports(gpu->arch))
        gpu->trouble = g_strdup_printf("CUDA %s cannot compile for the %s (sm_%d)", toolkit,
                                       gpu->name, gpu->arch);
    else
        gpu->target = gpu->arch;
}

const RealGpu *gpu_probe(void)
{
    static RealGpu gpu;
    static bool has_asked;
    if (has_asked)
        return &gpu;
    has_asked = true;

    bool succeeded;
    g_autofree char *answer =
        process_run(WORDS(places()->harness, "--probe"), NULL, &(Context){0}, &succeeded, NULL);
    g_auto(GStrv) lines = g_strsplit(answer && succeeded ? answer : "", "\n", -1);
    if (lines[0])
        gpu.driver_version = (int)strtol(lines[0], NULL, 10);
    if (g_strv_length(lines) >= 3) {
        gpu.arch = (int)strtol(lines[1], NULL, 10);
        gpu.name = g_intern_string(lines[2]);
        find_trouble(&gpu);
    }
    return &gpu;
}
