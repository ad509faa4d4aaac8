/* What the program prints. As on a GPU, its kernels' output joins its own when the host waits. */
#ifndef WARPSCHOOL_DEVICE_OUTPUT_H
#define WARPSCHOOL_DEVICE_OUTPUT_H

#include "device/device.h"

struct Client;

typedef struct {
    GString *host, *kernels, *kernel_errors;
    size_t host_dropped, kernels_dropped; /* bytes for which there was no room */
    size_t unflushed;                     /* bytes from kernels that no wait has followed */
    SourceLine unflushed_at;              /* the launch that printed the last of them */
    uint64_t printed_by;                  /* when that launch ends, on the timeline; or 0 */
    _Atomic bool is_flooded;
} Output;

void output_init(Output *output);
void output_clear(Output *output);
void output_add_host(Device *device, const char *text, size_t length);
void output_add_kernel(const char *text, size_t length, bool is_error, void *data); /* the device */
void output_flush(struct Client *client);
void output_flush_if_old(struct Client *client); /* at a launch or an allocation */
void output_report_lost(Device *device);         /* when the program has ended */

#endif
