/* Handles. None is ever used twice, so a stale one is known for what it was. */
#ifndef WARPSCHOOL_DEVICE_HANDLES_H
#define WARPSCHOOL_DEVICE_HANDLES_H

#include "device/call.h"

typedef enum {
    HANDLE_MODULE,
    HANDLE_KERNEL,
    HANDLE_MEMORY,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_EXECUTABLE,
    HANDLE_NODE,
    HANDLE_CONDITION,
    HANDLE_USER_OBJECT,
    HANDLE_LIBRARY, /* see libraries/library.h */
} HandleKind;

/* The first member of whatever the program names by a handle. All live as long as the device. */
typedef struct {
    uint64_t value;
    HandleKind kind;
    SourceLine made_at, destroyed_at;
    bool is_destroyed;
    GDestroyNotify clear; /* frees the other members; may be NULL */
    uint32_t gpu;         /* that it belongs to, and whose reset destroys it */
} Handle;

void *handle_new(Client *client, HandleKind kind, size_t size, GDestroyNotify clear, SourceLine at);
void handle_free(void *data);
void handle_destroy(void *data, SourceLine at);
void *handle_peek(const Client *client, uint64_t value, HandleKind kind);

/* NULL, with a finding, if it is not one or is destroyed: the call fails with BAD_HANDLE. */
void *handle_find(const Call *call, uint64_t value, HandleKind kind);
#define BAD_HANDLE cudaErrorInvalidResourceHandle

#endif
