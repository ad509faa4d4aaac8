/* Thread block clusters: which a launch may have, and how many fit on the GPU. */
#ifndef WARPSCHOOL_DEVICE_CLUSTERS_H
#define WARPSCHOOL_DEVICE_CLUSTERS_H

#include "device/kernel.h"

/* The launch's own, or else the kernel's __cluster_dims__; zeros if there is neither. */
SimDim cluster_of(const Kernel *kernel, const Arguments *arguments);

cudaError_t check_cluster(const Call *call, const Kernel *kernel);

/* Sets the call's results. */
void describe_clusters(Call *call, const Kernel *kernel, size_t blocks_per_sm);

#endif
