/* The driver's virtual memory. A reservation is a range of addresses, memory is made apart from
 * any, and a mapping joins the two and says which GPUs may use it. */
#ifndef WARPSCHOOL_DEVICE_VIRTUAL_MEMORY_H
#define WARPSCHOOL_DEVICE_VIRTUAL_MEMORY_H

#include "device/allocation.h"

/* From an address to the end of its mapping; UINT64_MAX if it is in none. */
uint64_t mapping_room(const Device *device, uint64_t address);

/* Fails a transfer that has one end where nothing is mapped, or where no GPU has that access. */
cudaError_t mapping_check_place(const Call *call, const DevicePlace *place, const char *role,
                                bool is_written);

#define SEVERAL_MAPPINGS "a graph node whose bytes lie in several mappings"

/* A graph's transfer names addresses, where other memory may have been mapped since.
 * Brings one of its ends up to date, or returns false with a finding. */
bool mapping_follow(const Work *transfer, DevicePlace *end);

#endif
