/* What the simulated device says of itself: its GPU's limits, with the memory that it was given. */
#include "runtime/standin.h"

#include "runtime/attributes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char device_name[] = "warpschool simulator";

#define AS_FIELD(attribute, field, value) .field = (value),

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    context_initialize();
    const Gpu *gpu = device_gpu();
    struct cudaDeviceProp properties = {
        .totalGlobalMem = device_memory_size(),
#if CUDART_VERSION < 13000
        FORMER_PROPERTIES(AS_FIELD)
#endif
            PROPERTIES(AS_FIELD)
    };
    snprintf(properties.uuid.bytes, sizeof properties.uuid.bytes, "ws-%s", gpu->name);
    properties.uuid.bytes[sizeof properties.uuid.bytes - 1] = (char)device;
    properties.pciBusID = device;
    snprintf(properties.name, sizeof properties.name, "%s", device_name);
    return is_gpu(device) ? ANSWER(prop, properties) : REFUSE(REFUSE_DEVICE);
}

/* The two APIs number attributes alike. */
static int get_attribute(const char *api, int *value, unsigned attribute, int device)
{
    if (!value)
        return REFUSE_AS(api, REFUSE_NULL);
    int error = context_check_device(api, device);
    if (error)
        return error;
    if (attribute == 0 || attribute >= cudaDevAttrMax)
        return REFUSE_AS(api, REFUSE_UNAVAILABLE);
    *value = attribute == cudaDevAttrPciBusId ? device : gpu_attribute(device_gpu(), attribute);
    return 0;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    return get_attribute(__func__, value, attr, device);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    return get_attribute(__func__, pi, attrib, dev);
}

static int give_text(const char *api, char *out, int size, int device, const char *text)
{
    int error = context_check_device(api, device);
    if (error || (error = RULES_AS(api, {!out || size <= 0, REFUSE_VALUE})))
        return error;
    snprintf(out, (size_t)size, "%s", text);
    return 0;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    return give_text(__func__, name, len, dev, device_name);
}

static int give_bus(const char *api, char *out, int size, int device)
{
    char id[32];
    int length = snprintf(id, sizeof id, "0000:%02X:00.0", device);
    int error = give_text(api, out, size, device, id);
    return error ? error : RULES_AS(api, {size <= length, REFUSE_VALUE});
}

/* The domain may be left out. */
static int find_on_bus(const char *api, int *device, const char *id)
{
    const char *last = id ? strrchr(id, ':') : NULL, *first = id ? strchr(id, ':') : NULL;
    if (!device || !last)
        return REFUSE_AS(api, REFUSE_VALUE);
    int bus = (int)strtol(first == last ? id : first + 1, NULL, 16);
    int error = context_check_device(api, bus);
    if (!error)
        *device = bus;
    return error;
}

// clang-format off
TWINS(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId, (int *device, const char *id),
      find_on_bus(__func__, device, id))
TWINS(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId, (char *id, int size, int device),
      give_bus(__func__, id, size, device))
// clang-format on

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    int error = context_check_device(__func__, dev);
    return error ? error : ANSWER(bytes, device_memory_size());
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice dev)
{
    int error = get_attribute(__func__, major, cudaDevAttrComputeCapabilityMajor, dev);
    return error ? error : get_attribute(__func__, minor, cudaDevAttrComputeCapabilityMinor, dev);
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    context_initialize();
    return ANSWER(driverVersion, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *runtimeVersion)
{
    context_initialize();
    return ANSWER(runtimeVersion, CUDART_VERSION);
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    return ANSWER(driverVersion, CUDART_VERSION);
}
