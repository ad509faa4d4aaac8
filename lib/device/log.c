/* The log of calls. An entry is shared with the work that its call queued, which completes it. */
#include "device/call.h"

DeviceCall *log_entry_new(DeviceCallKind kind, const char *name, SourceLine at)
{
    DeviceCall *entry = g_rc_box_new(DeviceCall);
    *entry = (DeviceCall){kind, name, .at = at};
    return entry;
}

static void entry_clear(void *data)
{
    DeviceCall *entry = data;
    if (entry->order)
        vector_clear(entry->order);
    g_free(entry->order);
}

void log_entry_release(void *entry)
{
    g_rc_box_release_full(entry, entry_clear);
}

void log_set_order(const Device *device, DeviceCall *entry, const VectorClock *clock)
{
    if (device->options.keep_log && !entry->order)
        vector_copy(entry->order = g_new0(VectorClock, 1), clock);
}

void log_add(Device *device, DeviceCall *entry)
{
    if (device->options.keep_log)
        g_ptr_array_add(device->log, g_rc_box_acquire(entry));
}

GPtrArray *device_log(Device *device)
{
    return device->log;
}

bool device_call_precedes(const DeviceCall *earlier, const DeviceCall *later)
{
    return vector_covers(later->order, earlier->order);
}
