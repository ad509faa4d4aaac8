#include "device/output.h"

#include "device/client.h"

enum {
    KERNEL_BUFFER = 64 << 20, /* between two waits, when output is not captured */
    FLOOD_FACTOR = 64,        /* times the capture limit */
    PRINTED_AT_ONCE = 1 << 16,
};

void output_init(Output *output)
{
    output->host = g_string_new(NULL);
    output->kernels = g_string_new(NULL);
    output->kernel_errors = g_string_new(NULL);
}

void output_clear(Output *output)
{
    g_string_free(output->host, true);
    g_string_free(output->kernels, true);
    g_string_free(output->kernel_errors, true);
}

/* Keeps what fits. The count of what did not starts again when the text has been emptied. */
static void append(Device *device, GString *kept, size_t *dropped, const char *text, size_t length)
{
    size_t limit = device->options.capture_limit;
    size_t taken = MIN(length, (limit ? limit : KERNEL_BUFFER) - kept->len);
    *dropped = (kept->len ? *dropped : 0) + length - taken;
    g_string_append_len(kept, text, (gssize)taken);
    if (limit && *dropped / FLOOD_FACTOR > limit)
        device->output.is_flooded = true;
}

void output_add_host(Device *device, const char *text, size_t length)
{
    append(device, device->output.host, &device->output.host_dropped, text, length);
}

void output_add_kernel(const char *text, size_t length, bool is_error, void *data)
{
    Device *device = data;
    Output *output = &device->output;
    if (is_error && !device->options.capture_limit)
        append(device, output->kernel_errors, &(size_t){0}, text, length);
    else
        append(device, output->kernels, &output->kernels_dropped, text, length);
    output->unflushed += length;
}

static void print_in(Client *client, GString *text, bool is_error)
{
    for (size_t done = 0; done < text->len; done += PRINTED_AT_ONCE) {
        Notice notice = {NOTICE_PRINT, .payload_size = MIN(text->len - done, PRINTED_AT_ONCE),
                         .values = {is_error}};
        channel_notify(client_listener(client), &notice, text->str + done, -1);
    }
    g_string_truncate(text, 0);
}

void output_flush(Client *client)
{
    Device *device = client->device;
    Output *output = &device->output;
    if (!output->unflushed || client->is_gone)
        return;
    output->unflushed = 0;
    if (device->options.capture_limit)
        return;
    if (output->kernels_dropped)
        device_warn(device,
                    finding_new(FINDING_LOST_OUTPUT, output->unflushed_at,
                                "print less: from one thread, say",
                                "kernels printed over %d MiB before the host waited for them, "
                                "and the rest is dropped",
                                KERNEL_BUFFER >> 20));
    output->kernels_dropped = 0;
    print_in(client, output->kernels, false);
    print_in(client, output->kernel_errors, true);
}

/* Just after a kernel's end it would be a matter of luck. Captured output is judged, and so must
 * not depend on the host's speed at all. */
void output_flush_if_old(Client *client)
{
    enum { SURE_NANOSECONDS = 20000000 };
    uint64_t printed_by = client->device->output.printed_by;
    if (printed_by && client->time > printed_by + SURE_NANOSECONDS &&
        !client->device->options.capture_limit)
        output_flush(client);
}

void output_report_lost(Device *device)
{
    if (device->output.unflushed)
        device_warn(device,
                    finding_new(FINDING_LOST_OUTPUT, device->output.unflushed_at,
                                "call cudaDeviceSynchronize() before the program ends",
                                "the program ended without waiting for this kernel, so what it "
                                "prints is never shown"));
}

GString *device_host_output(Device *device)
{
    return device->output.host;
}

GString *device_kernel_output(Device *device)
{
    return device->output.kernels;
}

bool device_output_was_cut(const Device *device)
{
    const Output *output = &device->output;
    return (output->host->len && output->host_dropped) ||
           (output->kernels->len && output->kernels_dropped);
}

size_t device_unflushed_output(const Device *device)
{
    return device->output.unflushed;
}
