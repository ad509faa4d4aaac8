#include "device/clusters.h"

#include "device/errors.h"
#include "gpu/occupancy.h"

#include <string.h>

SimDim cluster_of(const Kernel *kernel, const Arguments *arguments)
{
    const uint32_t *required = sim_kernel_function(kernel->sim)->required_cluster;
    const uint32_t *given = arguments->launch.cluster;
    if (given[0] || given[1] || given[2])
        return (SimDim){given[0], given[1], given[2]};
    return required[0] ? (SimDim){required[0], MAX(required[1], 1), MAX(required[2], 1)}
                       : (SimDim){0};
}

static uint32_t largest_cluster(const Kernel *kernel)
{
    return kernel->allows_large_clusters ? GPU_MAX_CLUSTER : GPU_PORTABLE_CLUSTER;
}

void describe_clusters(Call *call, const Kernel *kernel, size_t blocks_per_sm)
{
    const Gpu *gpu = sim_gpu(call->device->sim);
    SimDim shape = cluster_of(kernel, call->arguments);
    uint64_t size = MAX(sim_dim_volume(shape), 1);
    uint32_t most = gpu->capability < 90 ? 1 : largest_cluster(kernel);
    call->results[INFO_CLUSTER_X] = shape.x;
    call->results[INFO_CLUSTER_Y] = shape.y;
    call->results[INFO_CLUSTER_Z] = shape.z;
    call->results[INFO_LARGEST_CLUSTER] = blocks_per_sm ? most : 0;
    call->results[INFO_CLUSTERS] =
        size > most ? 0 : gpu_resident_clusters(gpu, (uint32_t)blocks_per_sm, (uint32_t)size);
}

#define reject(...) refuse(call, FINDING_LAUNCH_CONFIG, cudaErrorInvalidClusterSize, __VA_ARGS__)

cudaError_t check_cluster(const Call *call, const Kernel *kernel)
{
    const Gpu *gpu = sim_gpu(call->device->sim);
    const uint32_t *grid = call->arguments->launch.grid;
    SimDim shape = cluster_of(kernel, call->arguments);
    SimDim required = cluster_of(kernel, &(Arguments){.launch = {0}});
    uint32_t most = largest_cluster(kernel);
    if (!shape.x && !shape.y && !shape.z)
        return cudaSuccess;
    if (!shape.x || !shape.y || !shape.z)
        return reject("a dimension that is not used is 1, not 0",
                      "a cluster of %u x %u x %u has no blocks", shape.x, shape.y, shape.z);
    if (gpu->capability < 90 && sim_dim_volume(shape) > 1)
        return reject("clusters need compute capability 9.0: run with --gpu h100",
                      "the %s has no clusters", gpu->title);
    if (required.x && memcmp(&shape, &required, sizeof shape) != 0)
        return reject("make the launch and the __cluster_dims__ agree, or drop one of them",
                      "%s was compiled for clusters of %u x %u x %u", kernel_name(kernel),
                      required.x, required.y, required.z);
    if (MAX(shape.x, MAX(shape.y, shape.z)) > most || sim_dim_volume(shape) > most)
        return reject("use at most 8 blocks, or 16 after setting "
                      "cudaFuncAttributeNonPortableClusterSizeAllowed",
                      "a cluster of %u x %u x %u blocks is too large: the limit is %u", shape.x,
                      shape.y, shape.z, most);
    if (grid[0] % shape.x || grid[1] % shape.y || grid[2] % shape.z)
        return reject("the grid counts blocks, not clusters: round each dimension up to a multiple "
                      "of the cluster's",
                      "a grid of %u x %u x %u blocks cannot be cut into clusters of %u x %u x %u",
                      grid[0], grid[1], grid[2], shape.x, shape.y, shape.z);
    return cudaSuccess;
}
