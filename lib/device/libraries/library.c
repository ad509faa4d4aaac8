/* What the libraries have in common: finding a function, failing, host pointers and handles. */
#include "device/libraries/library.h"

#include "device/peers.h"
#include "sim/unwritten.h"

#include <library_types.h>
#include <signal.h>
#include <string.h>

static const Library *library_of(const Call *call)
{
    static const Library *const all[] = {&cublas_library, &cufft_library, &curand_library};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (g_str_has_prefix(call_request(call)->name, all[i]->prefix))
            return all[i];
    return NULL;
}

const LibraryRequest *call_request(const Call *call)
{
    return (const LibraryRequest *)(const void *)call->payload;
}

const char *call_function(const Call *call)
{
    return call_request(call)->name + strlen(library_of(call)->prefix);
}

static const LibraryFunction *function_of(const Call *call)
{
    for (const LibraryFunction *each = library_of(call)->functions; each->name; each++)
        if (g_str_equal(each->name, call_function(call)))
            return each;
    return NULL;
}

int call_variant(const Call *call)
{
    return function_of(call)->variant;
}

cudaError_t serve_library(Call *call)
{
    const LibraryRequest *request = call_request(call);
    if (call->payload_size != sizeof *request || request->name[sizeof request->name - 1]) {
        device_stop(call->device, DEVICE_GARBLED);
        return cudaErrorUnknown;
    }
    const Library *library = library_of(call);
    const LibraryFunction *function = library ? function_of(call) : NULL;
    Service *serve = function ? function->serve : library ? library->serve_other : NULL;
    if (!serve)
        return serve_unsupported(call);
    call_would_fail_with(call, library->failed);
    return serve(call);
}

/* ---- Failing ---- */

void call_would_fail_with(Call *call, int status)
{
    call->results[LIBRARY_FAILURE] = (uint64_t)status;
    call->failure_name = library_of(call)->status_name(status);
}

cudaError_t call_obeys(Call *call, const LibraryRule *rules, size_t count)
{
    for (const LibraryRule *rule = rules; rule < rules + count; rule++)
        if (rule->is_broken)
            return reject(call, rule->status, rule->fix, "%s", rule->why);
    return cudaSuccess;
}

cudaError_t stop_without(const Call *call, const char *library)
{
    return stop_unsupported_but(call, "run ./bootstrap in warpschool's folder, which installs it",
                                "%s, since %s is not installed", call->name, library);
}

/* ---- The host's memory ---- */

cudaError_t call_check_host_pointer(Call *call, const char *what, uint64_t address)
{
    DevicePlace place = place_of(call->client, address);
    if (!address)
        return reject(call, library_of(call)->bad_value, "pass the address of your variable",
                      "%s is a null pointer", what);
    if (place.kind != MEMORY_DEVICE)
        return cudaSuccess;
    const char *fix = library_of(call) == &cublas_library
                          ? "pass a host variable; or, to keep scalars on the device, first call "
                            "cublasSetPointerMode with CUBLAS_POINTER_MODE_DEVICE"
                          : "pass host memory here";
    refuse(call, FINDING_INVALID_POINTER, cudaSuccess, fix,
           "%s must be on the host, but points to %s, which is device memory", what,
           place.object->name);
    call->device->end.status = SIGSEGV;
    call->device->end.at = call->at;
    device_stop(call->device, DEVICE_SIGNALLED);
    return cudaErrorInvalidValue;
}

/* Pinned and managed memory may be closed to the client just now, but is open to us. */
static cudaError_t reach_host(Call *call, const char *what, uint64_t address, void *bytes,
                              size_t size, bool is_write)
{
    cudaError_t error = call_check_host_pointer(call, what, address);
    if (error)
        return error;
    DevicePlace place = place_of(call->client, address);
    SimObject *object = place.object;
    if (!object) {
        Task task = {.name = call->name, .at = call->at, .to = place, .from = place};
        transfer_host_bytes(call->client, &task, bytes, size, is_write);
        return device_is_running(call->device) ? cudaSuccess : cudaErrorInvalidValue;
    }
    if (object->freed || place.offset > object->size || size > object->size - place.offset)
        return refuse(call, object->freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS,
                      cudaErrorInvalidValue, "pass the address of a variable that exists",
                      "%s is not within %s", what, object->name);
    const Allocation *allocation = allocation_of(call->device, object);
    uint8_t *memory = (allocation->is_on_host ? allocation->view : object->bytes) + place.offset;
    memcpy(is_write ? memory : bytes, is_write ? bytes : memory, size);
    if (is_write)
        sim_define(object, place.offset, size);
    return cudaSuccess;
}

cudaError_t call_read(Call *call, const char *what, uint64_t address, void *bytes, size_t size)
{
    return reach_host(call, what, address, bytes, size, false);
}

cudaError_t call_write(Call *call, const char *what, uint64_t address, const void *bytes,
                       size_t size)
{
    return reach_host(call, what, address, (void *)bytes, size, true);
}

cudaError_t call_give(Call *call, const void *bytes, size_t size, uint64_t *address)
{
    *address = call_request(call)->room;
    call->results[LIBRARY_ROOM] = *address ? 0 : size;
    return *address ? call_write(call, "its result", *address, bytes, size) : cudaSuccess;
}

/* ---- Handles ---- */

/* So that a variable which was never set is unlikely to name one. */
enum { FIRST_NUMBER = 0x11b0000 };

void *library_handle_new(const Call *call, size_t size, GDestroyNotify clear)
{
    LibraryHandle *handle = handle_new(call->client, HANDLE_LIBRARY, size, clear, call->at);
    handle->handle.gpu = call->context->ordinal;
    handle->library = library_of(call);
    return handle;
}

uint32_t library_handle_number(const Call *call, const void *handle)
{
    guint index = call->client->handles->len - 1;
    while (call->client->handles->pdata[index] != handle)
        index--;
    return FIRST_NUMBER + index;
}

void *library_handle_find(Call *call)
{
    const Library *library = library_of(call);
    const GPtrArray *handles = call->client->handles;
    uint32_t index = (uint32_t)call_word(call, 0) - FIRST_NUMBER;
    LibraryHandle *found = index < handles->len ? handles->pdata[index] : NULL;
    if (!found || found->handle.kind != HANDLE_LIBRARY || found->library != library) {
        reject(call, library->bad_handle, library->handle_fix, "the %s was never created",
               library->handle_noun);
        return NULL;
    }
    if (!found->handle.is_destroyed)
        return found;
    reject(call, library->bad_handle, "destroy it only after its last use",
           "the %s has been destroyed", library->handle_noun);
    add_note(call->device, found->handle.value, found->handle.destroyed_at,
             "it was destroyed here");
    return NULL;
}

void *library_handle_use(Call *call)
{
    LibraryHandle *found = library_handle_find(call);
    if (!found || found->handle.gpu == call->context->ordinal)
        return found;
    refuse_other_gpu(call, &found->handle, found->library->handle_noun, call->context,
                     "the current one",
                     "make one for each device, and call cudaSetDevice before you use it");
    return NULL;
}

cudaError_t serve_library_hint(Call *call)
{
    return library_handle_find(call) ? cudaSuccess : BAD_HANDLE;
}

cudaError_t serve_library_destroy(Call *call)
{
    LibraryHandle *found = library_handle_find(call);
    if (!found)
        return BAD_HANDLE;
    handle_destroy(found, call->at);
    if (found->handle.clear)
        found->handle.clear(found);
    found->handle.clear = NULL;
    return cudaSuccess;
}

cudaError_t serve_library_set_stream(Call *call)
{
    LibraryHandle *found = library_handle_find(call);
    if (found)
        found->stream = call_word(call, 1);
    return found ? cudaSuccess : BAD_HANDLE;
}

cudaError_t serve_library_version(Call *call)
{
    int32_t version = call_variant(call);
    return call_write(call, "version", call_word(call, 0), &version, sizeof version);
}

cudaError_t serve_library_property(Call *call)
{
    int32_t value = (int32_t)call_word(call, 0) == MAJOR_VERSION ? call_variant(call) : 0;
    return call_write(call, "value", call_word(call, 1), &value, sizeof value);
}
