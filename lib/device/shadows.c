/* A __device__ or __constant__ variable that the host has set directly (runtime/shadows.c). That is
 * a mistake if a kernel then reads the real one, and no copy has gone there meanwhile. */
#include "device/allocation.h"
#include "device/kernel.h"
#include "device/statement.h"
#include "device/variables.h"

#include <string.h>

static cudaError_t compare_with_shadow(Call *call)
{
    const SimObject *object = sim_object_near(call->device->sim, call->arguments->shadow.address);
    if (!object || !object->bytes || call->payload_size > object->size ||
        memcmp(object->bytes, call->payload, call->payload_size) == 0)
        return cudaSuccess;
    Allocation *variable = allocation_of(call->device, object);
    if (variable->is_copied_to)
        return cudaSuccess;
    variable->shadow = (uint32_t)call->arguments->shadow.shadow;
    if (!g_ptr_array_find(call->client->set_shadows, variable, NULL))
        g_ptr_array_add(call->client->set_shadows, variable);
    return cudaSuccess;
}

cudaError_t serve_shadow_set(Call *call)
{
    return call->device->options.sim.checks ? call_catch_up(call, compare_with_shadow)
                                            : cudaSuccess;
}

cudaError_t serve_shadow_passed(Call *call)
{
    SimObject *object = sim_object_near(call->device->sim, call->arguments->shadow.address);
    if (object)
        object->host_address = call->arguments->shadow.shadow;
    return cudaSuccess;
}

/* The last line before the launch that names the shadow, other than to copy to the variable. */
static SourceLine line_that_set(const Call *call, const Allocation *variable)
{
    g_autoptr(GArray) lines =
        lines_naming(call->device->lines, variable->shadow, variable->object->size);
    SourceLine best = {0};
    for (guint i = 0; i < lines->len; i++) {
        SourceLine line = g_array_index(lines, SourceLine, i);
        bool is_nearer =
            line.line <= call->at.line && (line.line > best.line || best.line > call->at.line);
        if ((!best.file || is_nearer) && !statement_calls_cuda(call->device, line))
            best = line;
    }
    return best.file ? best : call->at;
}

void shadows_check_launch(const Call *call, const Kernel *kernel)
{
    GPtrArray *variables = call->client->set_shadows;
    for (guint i = variables->len; i-- > 0;) {
        const Allocation *variable = variables->pdata[i];
        if (!variable->is_copied_to && !kernel_names(kernel, variable->object))
            continue;
        g_ptr_array_remove_index(variables, i);
        if (variable->is_copied_to)
            continue;
        Finding *finding = finding_new(
            FINDING_INVALID_POINTER, line_that_set(call, variable),
            "keep the values in a variable of the host's, and copy them with cudaMemcpyToSymbol",
            "the host sets %s directly, which does not reach the device", variable->object->name);
        finding->other = call->at;
        finding->note = g_strdup_printf("%s still finds the old value", kernel_name(kernel));
        finding->subject = variable->object->address;
        device_report(call->device, finding);
    }
}
