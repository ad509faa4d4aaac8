/* Runs every case on a GPU of compute capability 9.0 or later, and prints the recording.
 *
 *   record FORMS [RAW]   RAW gets every result in full, for `replay RAW` to show what differs
 *   record --ptx FORMS   prints the kernels instead */
#include "cases.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 1 << 20 };

/* The driver is opened at run time, so that this builds where there is none. */
static void *driver_function(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *function = driver ? dlsym(driver, name) : NULL;

    if (!function)
        g_error("%s", dlerror());
    return function;
}

#define DRIVER(function, ...)                                                             \
    do {                                                                                  \
        CUresult status =                                                                 \
            ((__typeof__(&function))driver_function(G_STRINGIFY(function)))(__VA_ARGS__); \
        if (status != CUDA_SUCCESS)                                                       \
            g_error("%s failed with error %d", #function, status);                        \
    } while (0)

static GString *module_text(const GPtrArray *cases)
{
    GString *ptx = g_string_new(MODULE_HEAD);

    for (guint i = 0; i < cases->len; i++) {
        g_autofree char *name = g_strdup_printf("case%u", i);
        case_append_kernel(cases->pdata[i], name, ptx);
    }
    return ptx;
}

static void open_device(void)
{
    CUdevice device;
    CUcontext context;
    char name[128];
    int version;

    DRIVER(cuInit, 0);
    DRIVER(cuDeviceGet, &device, 0);
    DRIVER(cuDevicePrimaryCtxRetain, &context, device);
    DRIVER(cuCtxSetCurrent, context);
    DRIVER(cuDeviceGetName, name, sizeof(name), device);
    DRIVER(cuDriverGetVersion, &version);
    printf("# Written by `make record-differential` on an %s, with a driver for CUDA %d.%d.\n",
           name, version / 1000, version % 1000 / 10);
}

static void record(const Case *test, CUfunction kernel, CUdeviceptr *buffers, FILE *raw)
{
    size_t out_size = case_slots(test, test->outputs) * sizeof(uint64_t);
    g_autofree uint64_t *in = case_make_inputs(test), *out = g_malloc(out_size);
    void *params[] = {&buffers[0], &buffers[1], &buffers[2]};
    uint32_t block = MIN(test->threads, BLOCK_THREADS);

    DRIVER(cuMemcpyHtoD, buffers[0], in, case_slots(test, test->inputs) * sizeof(uint64_t));
    DRIVER(cuMemsetD8, buffers[1], 0, out_size);
    DRIVER(cuLaunchKernel, kernel, test->threads / block, 1, 1, block, 1, 1, 0, NULL, params, NULL);
    DRIVER(cuMemcpyDtoH, out, buffers[1], out_size);

    g_autofree char *summary = case_summarise(test, out);
    printf("%s\t%s\n", test->name, summary);
    fflush(stdout);
    if (raw) {
        fprintf(raw, "%s\t%zu\n", test->name, out_size);
        fwrite(out, 1, out_size, raw);
        fflush(raw);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: record FORMS [RAW] | record --ptx FORMS\n", stderr);
        return 2;
    }
    bool only_print = argc == 3 && g_str_equal(argv[1], "--ptx");
    g_autoptr(GPtrArray) cases = cases_load(argv[only_print ? 2 : 1]);
    g_autoptr(GString) ptx = module_text(cases);
    if (only_print)
        return fputs(ptx->str, stdout) < 0;

    FILE *raw = argv[2] ? fopen(argv[2], "wb") : NULL;
    CUmodule module;
    CUdeviceptr buffers[3];
    if (argv[2] && !raw)
        g_error("cannot write %s", argv[2]);
    open_device();
    DRIVER(cuModuleLoadData, &module, ptx->str);
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        DRIVER(cuMemAlloc, &buffers[i], BUFFER_BYTES);
    for (guint i = 0; i < cases->len; i++) {
        g_autofree char *name = g_strdup_printf("case%u", i);
        CUfunction kernel;
        DRIVER(cuModuleGetFunction, &kernel, module, name);
        record(cases->pdata[i], kernel, buffers, raw);
    }
    return (raw && fclose(raw) != 0) || ferror(stdout);
}
