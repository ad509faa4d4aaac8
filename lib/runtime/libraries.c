/* The stand-in's end of libraries.h. */
#include "runtime/standin.h"

#pragma GCC visibility push(default)
#include "runtime/libraries.h"
#pragma GCC visibility pop

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These are copies, and only this side can tell how large the host's buffer is. */
static void describe_buffers(Forwarded *call, const LibraryRequest *request)
{
    bool is_matrix = fnmatch("cublas[SG]etMatrix*", request->name, 0) == 0;
    if (!is_matrix && fnmatch("cublas[SG]etVector*", request->name, 0) != 0)
        return;
    channel_enter();
    call->arguments.transfer.from_buffer = host_buffer_at(request->words[is_matrix ? 3 : 2]);
    call->arguments.transfer.to_buffer = host_buffer_at(request->words[is_matrix ? 5 : 4]);
    channel_leave();
}

uint64_t warpschool_library_call(const char *name, const double reals[LIBRARY_REALS],
                                 uint64_t first, va_list others)
{
    LibraryRequest request = {.words = {first}};
    snprintf(request.name, sizeof request.name, "%s", name);
    memcpy(request.reals, reals, sizeof request.reals);
    for (int i = 1; i < LIBRARY_WORDS; i++)
        request.words[i] = va_arg(others, uint64_t);

    Forwarded call = {name, REQUEST_LIBRARY, .payload = &request, .payload_size = sizeof request};
    describe_buffers(&call, &request);
    cudaError_t runtimes_error = last_error; /* a library's failures are its own */
    int error = forward(&call);
    if (!error && call.results[LIBRARY_ROOM]) {
        request.room = WORD(checked(malloc(call.results[LIBRARY_ROOM])));
        error = forward(&call);
    }
    last_error = runtimes_error;
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the room is the program's now
    return error ? MAX(call.results[LIBRARY_FAILURE], 1) : call.results[LIBRARY_RESULT];
}

void warpschool_library_lacks(const char *name)
{
    stop_unsupported(name);
}
