/* Launches that are described by a configuration with attributes, and questions about clusters. */
#include "runtime/standin.h"

/* The two APIs number and lay out their attributes alike. The others are hints, or let a launch
 * start sooner than it does here. */
static LaunchCall with_attributes(LaunchCall launch, const void *attributes, unsigned count)
{
    const cudaLaunchAttribute *all = attributes;
    for (unsigned i = 0; all && i < count; i++) {
        const cudaLaunchAttributeValue *value = &all[i].val;
        if (all[i].id == cudaLaunchAttributeCooperative)
            launch.is_cooperative = value->cooperative;
        else if (all[i].id == cudaLaunchAttributeClusterDimension)
            launch.cluster = (dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    }
    return launch;
}

static LaunchCall of_runtime(const cudaLaunchConfig_t *config, const void *kernel, void **arguments)
{
    return with_attributes((LaunchCall){kernel, config->gridDim, config->blockDim,
                                        config->dynamicSmemBytes, config->stream,
                                        .arguments = arguments},
                           config->attrs, config->numAttrs);
}

static LaunchCall of_driver(const CUlaunchConfig *config, const void *kernel, void **arguments)
{
    dim3 grid = {config->gridDimX, config->gridDimY, config->gridDimZ};
    dim3 block = {config->blockDimX, config->blockDimY, config->blockDimZ};
    return with_attributes((LaunchCall){kernel, grid, block, config->sharedMemBytes,
                                        config->hStream, .arguments = arguments},
                           config->attrs, config->numAttrs);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args)
{
    if (!config)
        return REFUSE(REFUSE_NULL);
    LaunchCall call = of_runtime(config, func, args);
    return launch(__func__, &call);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    if (!config)
        return REFUSE(REFUSE_NULL);
    LaunchCall call = of_driver(config, f, kernelParams);
    call.extra = extra;
    return launch(__func__, &call);
}

int ask_about_clusters(const char *api, const LaunchCall *launch, uint64_t info[RESULT_COUNT])
{
    KernelEntry *kernel;
    int error = find_kernel(api, launch->kernel, &kernel);
    if (error)
        return error;
    Forwarded *call =
        CALL_AS(api, REQUEST_CLUSTER_INFO,
                .launch = {kernel->handle, launch->shared,
                           .block = {launch->block.x, launch->block.y, launch->block.z},
                           .cluster = {launch->cluster.x, launch->cluster.y, launch->cluster.z}});
    error = forward(call);
    for (int i = 0; i < RESULT_COUNT; i++)
        info[i] = call->results[i];
    return error;
}

static int answer(const char *api, int *out, LaunchCall launch, int which)
{
    uint64_t info[RESULT_COUNT];
    int error = ask_about_clusters(api, &launch, info);
    if (!error)
        *out = (int)info[which];
    return error;
}

#define ASK(out, describe, which)                                                 \
    ((out) && config ? answer(__func__, out, describe(config, func, NULL), which) \
                     : REFUSE(REFUSE_NULL))

cudaError_t cudaOccupancyMaxActiveClusters(int *numClusters, const void *func,
                                           const cudaLaunchConfig_t *launchConfig)
{
    const cudaLaunchConfig_t *config = launchConfig;
    return ASK(numClusters, of_runtime, INFO_CLUSTERS);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *clusterSize, const void *func,
                                                 const cudaLaunchConfig_t *launchConfig)
{
    const cudaLaunchConfig_t *config = launchConfig;
    return ASK(clusterSize, of_runtime, INFO_LARGEST_CLUSTER);
}

CUresult cuOccupancyMaxActiveClusters(int *numClusters, CUfunction func,
                                      const CUlaunchConfig *config)
{
    return ASK(numClusters, of_driver, INFO_CLUSTERS);
}

CUresult cuOccupancyMaxPotentialClusterSize(int *clusterSize, CUfunction func,
                                            const CUlaunchConfig *config)
{
    return ASK(clusterSize, of_driver, INFO_LARGEST_CLUSTER);
}
