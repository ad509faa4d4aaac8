/* A guest (runtime/guest.h) in the place of a child, and what only guests ask for. */
#include "device/allocation.h"
#include "device/errors.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

void device_adopt(Device *device, GPid guest, int door)
{
    device->child.pid = guest;
    device->child.is_guest = true;
    device->child.door = door;
    device_attach(device, door);
    struct rlimit limit;
    if (device->options.host_cpu_seconds > 0 && prlimit(guest, RLIMIT_CPU, NULL, &limit) == 0) {
        limit.rlim_cur = MIN(limit.rlim_cur, (rlim_t)ceil(device->options.host_cpu_seconds));
        prlimit(guest, RLIMIT_CPU, &limit, NULL);
    }
}

void device_release(Device *device, int exit_status)
{
    device->child.has_left = true;
    device->child.exit_status = exit_status;
}

bool guest_has_died(const Child *child)
{
    return child->is_guest && poll(&(struct pollfd){child->door, POLLRDHUP, 0}, 1, 0) > 0;
}

void device_kill_guest(const Device *device)
{
    if (device->child.pid && !child_has_exited(&device->child))
        kill(device->child.pid, SIGKILL);
}

uint64_t device_call_under_way(const Device *device)
{
    return device->running ? device->running->client->calls : 0;
}

/* Only a guest runs with its owner's rights, and may have the device read files. */
cudaError_t serve_name_place(Call *call)
{
    if (call->device->child.is_guest)
        call->results[0] =
            lines_add_place(call->device->lines, (const char *)call->payload,
                            call->arguments->place.position, call->arguments->place.is_script);
    return cudaSuccess;
}

cudaError_t serve_name_memory(Call *call)
{
    SimObject *object = sim_object_near(call->device->sim, call->arguments->memory.address);
    if (call->device->child.is_guest && object && *object->name != '\'') {
        char *name = g_strdup_printf("'%.200s' (%s)", (const char *)call->payload, object->name);
        g_free((char *)object->name);
        object->name = name;
    }
    return cudaSuccess;
}

cudaError_t serve_foreign_runtime(Call *call)
{
    g_autofree char *name = g_path_get_basename((const char *)call->payload);
    g_autofree char *shown = g_strescape((const char *)call->payload, NULL);
    if (g_str_has_prefix(name, "libcudart."))
        return stop_unsupported_but(
            call, "use a build for the major version of CUDA that `warpschool doctor` shows",
            "a stand-in for %.400s", shown);
    return stop_unsupported_but(
        call,
        "build it again from clean under `warpschool exec`, or link it with nvcc -cudart shared; "
        "what has no source needs a GPU",
        "a way to serve NVIDIA's static runtime, which is linked into %.400s", shown);
}
