/* The driver API's first way to launch, which CUDA.NET and older books use: the block's shape and
 * the arguments are set on the function, one call at a time. */
#include "runtime/standin.h"

#include <stdlib.h>
#include <string.h>

static int stage(const char *api, CUfunction function, Staged **staged)
{
    KernelEntry *kernel;
    int error = find_kernel(api, function, &kernel);
    if (error)
        return error;
    if (!kernel->staged)
        kernel->staged = checked(calloc(1, sizeof *kernel->staged));
    *staged = kernel->staged;
    return 0;
}

static int set_bytes(const char *api, CUfunction function, int offset, const void *bytes,
                     size_t size)
{
    Staged *staged;
    if (!bytes || offset < 0 || (size_t)offset + size > MAX_PARAM_BYTES)
        return REFUSE_AS(api, REFUSE_VALUE);
    int error = stage(api, function, &staged);
    if (!error)
        memcpy(staged->parameters + offset, bytes, size);
    return error;
}

static int launch_staged(const char *api, CUfunction function, int width, int height,
                         CUstream stream)
{
    Staged *staged;
    int error = stage(api, function, &staged);
    if (error)
        return error;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, staged->parameters,
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &staged->parameter_size, CU_LAUNCH_PARAM_END};
    return launch(
        api,
        &(LaunchCall){
            function, {width, height, 1}, staged->block, staged->shared, stream, .extra = extra});
}

/* Defines a call that sets one member of Staged. */
#define SETTER(name, parameters, member, ...)        \
    CUresult name parameters                         \
    {                                                \
        Staged *staged;                              \
        int error = stage(__func__, hfunc, &staged); \
        if (!error)                                  \
            staged->member = __VA_ARGS__;            \
        return error;                                \
    }

SETTER(cuFuncSetBlockShape, (CUfunction hfunc, int x, int y, int z), block, (dim3){x, y, z})
SETTER(cuFuncSetSharedSize, (CUfunction hfunc, unsigned bytes), shared, bytes)
SETTER(cuParamSetSize, (CUfunction hfunc, unsigned numbytes), parameter_size, numbytes)

CUresult cuParamSeti(CUfunction hfunc, int offset, unsigned value)
{
    return set_bytes(__func__, hfunc, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction hfunc, int offset, float value)
{
    return set_bytes(__func__, hfunc, offset, &value, sizeof value);
}

CUresult cuParamSetv(CUfunction hfunc, int offset, void *ptr, unsigned numbytes)
{
    return set_bytes(__func__, hfunc, offset, ptr, numbytes);
}

CUresult cuLaunch(CUfunction f)
{
    return launch_staged(__func__, f, 1, 1, NULL);
}

CUresult cuLaunchGrid(CUfunction f, int grid_width, int grid_height)
{
    return launch_staged(__func__, f, grid_width, grid_height, NULL);
}

CUresult cuLaunchGridAsync(CUfunction f, int grid_width, int grid_height, CUstream hStream)
{
    return launch_staged(__func__, f, grid_width, grid_height, hStream);
}
