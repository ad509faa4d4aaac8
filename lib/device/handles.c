#include "device/handles.h"

#include "device/errors.h"

#define FIRST_HANDLE UINT64_C(0x1f0000000000)
enum { HANDLE_SPACING = 16 };

void *handle_new(Client *client, HandleKind kind, size_t size, GDestroyNotify clear, SourceLine at)
{
    Handle *handle = g_malloc0(size);
    *handle = (Handle){FIRST_HANDLE + (uint64_t)client->handles->len * HANDLE_SPACING, kind, at,
                       .clear = clear};
    g_ptr_array_add(client->handles, handle);
    return handle;
}

void handle_free(void *data)
{
    Handle *handle = data;
    if (handle->clear)
        handle->clear(handle);
    g_free(handle);
}

void handle_destroy(void *data, SourceLine at)
{
    Handle *handle = data;
    handle->is_destroyed = true;
    handle->destroyed_at = at;
}

void *handle_peek(const Client *client, uint64_t value, HandleKind kind)
{
    uint64_t index = (value - FIRST_HANDLE) / HANDLE_SPACING;
    Handle *handle = index < client->handles->len ? client->handles->pdata[index] : NULL;
    return handle && handle->value == value && handle->kind == kind ? handle : NULL;
}

void *handle_find(const Call *call, uint64_t value, HandleKind kind)
{
    static const char *const nouns[] = {
        [HANDLE_MODULE] = "module",       [HANDLE_KERNEL] = "kernel",
        [HANDLE_STREAM] = "stream",       [HANDLE_EVENT] = "event",
        [HANDLE_GRAPH] = "graph",         [HANDLE_EXECUTABLE] = "executable graph",
        [HANDLE_NODE] = "node",           [HANDLE_MEMORY] = "memory handle",
        [HANDLE_CONDITION] = "condition", [HANDLE_USER_OBJECT] = "user object",
    };
    Handle *handle = handle_peek(call->client, value, kind);
    if (handle && !handle->is_destroyed)
        return handle;
    if (handle) {
        misuse(call, BAD_HANDLE, "destroy it only after its last use", "the %s has been destroyed",
               nouns[kind]);
        add_note(call->device, value, handle->destroyed_at, "it was destroyed here");
    } else {
        misuse(call, BAD_HANDLE, "create it first: declaring the variable is not enough",
               "the %s was never created", nouns[kind]);
    }
    return NULL;
}
