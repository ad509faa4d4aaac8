/* PyTorch's operators, where python3 can find the package. Its library has a stable C interface, so
 * they run in this process and on its stream, and are timed exactly as the other contenders are. */
#ifndef WARPSCHOOL_TORCH_CUH
#define WARPSCHOOL_TORCH_CUH

#include "../measure.cuh"

#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct TorchTensor *Tensor;

static void *open_torch(void)
{
    FILE *python = popen("python3 -c 'from importlib.util import find_spec; "
                         "print(*find_spec(\"torch\").submodule_search_locations, end=\"\")' "
                         "2>/dev/null",
                         "r");
    if (!python)
        return NULL;
    char folder[PATH_MAX / 2], path[PATH_MAX];
    bool found = fgets(folder, sizeof folder, python) != NULL;
    if (pclose(python) != 0 || !found)
        return NULL;
    snprintf(path, sizeof path, "%s/lib/libtorch_cuda.so", folder);
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

/* NULL if there is no PyTorch for CUDA, or it lacks the function. */
static void *torch_function(const char *name)
{
    static void *library = open_torch();
    return library ? dlsym(library, name) : NULL;
}

/* Every function of the interface returns an int32_t. The arguments must have its exact types. */
template <typename... Arguments> int32_t torch_call(const char *name, Arguments... arguments)
{
    void *function = torch_function(name);
    if (!function) {
        fprintf(stderr, "warpschool: this PyTorch has no %s\n", name);
        exit(2);
    }
    return ((int32_t(*)(Arguments...))function)(arguments...);
}

/* For those that return a status. PyTorch has already said what went wrong. */
template <typename... Arguments> void torch_require(const char *name, Arguments... arguments)
{
    if (torch_call(name, arguments...) != 0) {
        fprintf(stderr, "warpschool: PyTorch failed in %s\n", name);
        exit(2);
    }
}

/* A view of 1 x planes x rows x cols halves in device memory. */
static Tensor torch_view(const void *halves, int64_t planes, int64_t rows, int64_t cols)
{
    const int64_t sizes[] = {1, planes, rows, cols};
    const int64_t strides[] = {planes * rows * cols, rows * cols, cols, 1};
    Tensor tensor = NULL;
    torch_require("aoti_torch_create_tensor_from_blob", halves, int64_t{4}, sizes, strides,
                  int64_t{0}, torch_call("aoti_torch_dtype_float16"),
                  torch_call("aoti_torch_device_type_cuda"), int32_t{0}, &tensor);
    return tensor;
}

static void torch_free(Tensor *tensor)
{
    if (*tensor)
        torch_require("aoti_torch_delete_tensor_object", *tensor);
    *tensor = NULL;
}

#endif
