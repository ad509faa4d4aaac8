/* The process in which a learner's host code runs. It loads a CUDA runtime, the real one or the
 * stand-in, then the learner's library, and makes the calls that the judge asks for. It never
 * learns what is expected, so nothing that the learner's code does here can become a pass.
 *
 *     harness RUNTIME DRIVER LIBRARY ENTRY [NVIDIA-LIBRARY...]
 *     harness --probe        prints the driver's CUDA version, then the first GPU's arch and name
 */
#include "judge/protocol.h"
#include "sim/sim.h"

#include <dlfcn.h>
#include <errno.h>
#include <ffi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* The few CUDA calls that it makes, found at run time. */
static struct {
    size_t (*exchange)(const void *, size_t, void *, size_t); /* only the stand-in has this */
    void (*host_free)(void *);                                /* likewise */
    int (*allocate)(void **, size_t), (*allocate_pinned)(void **, size_t);
    int (*release)(void *);
    int (*copy)(void *, const void *, size_t, int);
    int (*synchronize)(void), (*clear_error)(void);
    int (*get_device)(int *), (*set_device)(int);
    const char *(*error_string)(int);
} cuda;

enum { TO_DEVICE = 1, TO_HOST = 2, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

#define FIND(library, pointer, name) (*(void **)&(pointer) = dlsym(library, name))

static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void need(int status, const char *what)
{
    if (status != 0)
        give_up(what, cuda.error_string(status));
}

static void exchange(const void *message, uint64_t size, void *answer, size_t capacity)
{
    if (cuda.exchange) {
        cuda.exchange(message, size, answer, capacity);
        return;
    }
    if (send(GPU_CHANNEL, &size, sizeof size, 0) != sizeof size ||
        (size && send(GPU_CHANNEL, message, size, 0) != (ssize_t)size) ||
        recv(GPU_CHANNEL, &size, sizeof size, MSG_WAITALL) != sizeof size || size > capacity ||
        (size && recv(GPU_CHANNEL, answer, size, MSG_WAITALL) != (ssize_t)size))
        exit(EXIT_SUCCESS);
}

/* ---- Sleep ----
 * These take the place of the C library's. On the simulator a sleep is counted and not taken, so
 * that it neither slows a verdict nor makes one depend on the clock. */

static long slept_milliseconds;

static int count_sleep(double seconds)
{
    const long most = MOST_SLEEP_SECONDS * 1000L;
    if (!cuda.exchange) { /* a real driver sleeps too */
        struct timespec length = {(time_t)seconds,
                                  (long)(1e9 * (seconds - (double)(time_t)seconds))};
        errno = clock_nanosleep(CLOCK_MONOTONIC, 0, &length, NULL);
        return errno ? -1 : 0;
    }
    long length = 1 + (seconds > MOST_SLEEP_SECONDS ? most : (long)(1000 * seconds));
    long total = __atomic_add_fetch(&slept_milliseconds, length, __ATOMIC_RELAXED);
    if (total > most) {
        exchange(OVERSLEPT, strlen(OVERSLEPT), NULL, 0);
        _exit(EXIT_FAILURE);
    }
    /* In so long a time a GPU would have finished whatever the host is polling for. */
    if (total > most / 2 && total - length <= most / 2)
        cuda.synchronize();
    sched_yield();
    return 0;
}

static double seconds_in(const struct timespec *time)
{
    return (double)time->tv_sec + 1e-9 * (double)time->tv_nsec;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved
unsigned sleep(unsigned seconds)
{
    return (unsigned)count_sleep(seconds);
}

int usleep(useconds_t microseconds)
{
    return count_sleep(1e-6 * microseconds);
}

int nanosleep(const struct timespec *length, struct timespec *left)
{
    (void)left;
    return count_sleep(seconds_in(length));
}

int pause(void)
{
    return count_sleep(MOST_SLEEP_SECONDS + 1);
}

/* ---- Free ----
 * The stand-in is loaded too late for its own free to be the one that is called. It is given the
 * simulator's addresses, so that it can name the mistake before the C library trips over it. */

static void (*library_free)(void *);

void free(void *memory)
{
    if (cuda.host_free && (uintptr_t)memory - SIM_ADDRESS_BASE < SIM_ADDRESS_SPAN)
        cuda.host_free(memory);
    else if (library_free)
        library_free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* ---- Calls ---- */

static void load_runtime(const char *runtime_path, const char *driver_path)
{
    void *runtime = dlopen(runtime_path, RTLD_NOW | RTLD_GLOBAL);
    if (!runtime || !dlopen(driver_path, RTLD_NOW | RTLD_GLOBAL) ||
        !dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL))
        give_up("cannot load the CUDA runtime", dlerror());
    FIND(runtime, cuda.exchange, "warpschool_exchange");
    FIND(runtime, cuda.allocate, "cudaMalloc");
    FIND(runtime, cuda.allocate_pinned, "cudaMallocHost");
    FIND(runtime, cuda.release, "cudaFree");
    FIND(runtime, cuda.copy, "cudaMemcpy");
    FIND(runtime, cuda.synchronize, "cudaDeviceSynchronize");
    FIND(runtime, cuda.get_device, "cudaGetDevice");
    FIND(runtime, cuda.set_device, "cudaSetDevice");
    FIND(runtime, cuda.clear_error, "cudaGetLastError");
    FIND(runtime, cuda.error_string, "cudaGetErrorString");
    if (cuda.exchange)
        FIND(runtime, cuda.host_free, "free");
    else
        need(cuda.release(NULL), "cannot start the GPU");
}

static void *place_buffer(Place place, const void *contents, size_t size)
{
    void *memory = NULL;
    if (place == PLACE_DEVICE) {
        need(cuda.allocate(&memory, size), "cannot allocate on the GPU");
        need(cuda.copy(memory, contents, size, TO_DEVICE), "cannot copy to the GPU");
        return memory;
    }
    if (place == PLACE_PINNED)
        need(cuda.allocate_pinned(&memory, size), "cannot allocate pinned memory");
    else if (!(memory = malloc(size)))
        give_up("cannot allocate", "out of memory");
    memcpy(memory, contents, size);
    return memory;
}

static WireValue call(void (*entry)(void), HarnessRequest *request, void *const *memory)
{
    ffi_type *known[] = {&ffi_type_void,  &ffi_type_sint32, &ffi_type_uint64,
                         &ffi_type_float, &ffi_type_double, &ffi_type_pointer};
    ffi_type *types[MAX_ARGUMENTS];
    void *values[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < request->argument_count; i++) {
        uint32_t buffer = request->arguments[i].buffer;
        if (request->arguments[i].type == WIRE_POINTER)
            request->arguments[i].value.int64 += memory[buffer]
                                                     ? (uintptr_t)memory[buffer] + GUARD_BYTES
                                                     : request->buffers[buffer].address;
        types[i] = known[request->arguments[i].type];
        values[i] = &request->arguments[i].value;
    }
    ffi_cif signature;
    WireValue returned = {.int64 = 0};
    ffi_prep_cif(&signature, FFI_DEFAULT_ABI, request->argument_count, known[request->returns],
                 types);
    ffi_call(&signature, entry, &returned, values);
    return returned;
}

/* Carries out the request in message, replaces it with the reply, and returns the reply's size. */
static size_t serve(void (*entry)(void), char *message)
{
    HarnessRequest request;
    memcpy(&request, message, sizeof request);
    void *memory[MAX_BUFFERS] = {0};
    size_t offsets[MAX_BUFFERS], total = 0;
    for (uint32_t i = 0; i < request.buffer_count; i++) {
        if (request.buffers[i].place == PLACE_SIMULATOR)
            continue;
        offsets[i] = total;
        memory[i] = place_buffer(request.buffers[i].place, message + sizeof request + total,
                                 request.buffers[i].size);
        total += request.buffers[i].size;
    }
    cuda.synchronize();
    cuda.clear_error();
    exchange("", 0, NULL, 0);

    slept_milliseconds = 0;
    Reply reply = {.returned = call(entry, &request, memory)};

    /* Host memory is read before any waiting, which is the learner's job. */
    char *contents = message + sizeof reply;
    for (uint32_t i = 0; i < request.buffer_count; i++) {
        if (memory[i] && request.buffers[i].place != PLACE_DEVICE) {
            memcpy(contents + offsets[i], memory[i], request.buffers[i].size);
            reply.addresses[i] = (uintptr_t)memory[i] + GUARD_BYTES;
        }
    }
    int device = 0;
    if (cuda.get_device(&device) == 0 && device != 0)
        cuda.set_device(0);
    int status = cuda.exchange ? 0 : cuda.synchronize();
    for (uint32_t i = 0; i < request.buffer_count && status == 0; i++) {
        if (request.buffers[i].place == PLACE_DEVICE) {
            status = cuda.copy(contents + offsets[i], memory[i], request.buffers[i].size, TO_HOST);
            cuda.release(memory[i]);
        }
    }
    /* Host buffers are never freed: work that is still queued may yet use them. */
    if (status != 0)
        snprintf(reply.gpu_error, sizeof reply.gpu_error, "%s", cuda.error_string(status));
    fflush(stdout);
    memcpy(message, &reply, sizeof reply);
    return sizeof reply + total;
}

static int probe(void)
{
    int (*get_version)(int *), (*start)(unsigned), (*get_attribute)(int *, int, int);
    int (*get_name)(char *, int, int), version, major, minor;
    char name[256];
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver || !FIND(driver, get_version, "cuDriverGetVersion") || get_version(&version) != 0)
        return EXIT_SUCCESS;
    printf("%d\n", version);
    if (FIND(driver, start, "cuInit") && FIND(driver, get_attribute, "cuDeviceGetAttribute") &&
        FIND(driver, get_name, "cuDeviceGetName") && start(0) == 0 &&
        get_attribute(&major, ATTRIBUTE_MAJOR, 0) == 0 &&
        get_attribute(&minor, ATTRIBUTE_MINOR, 0) == 0 && get_name(name, sizeof name, 0) == 0)
        printf("%d\n%s\n", 10 * major + minor, name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    FIND(RTLD_NEXT, library_free, "free");
    if (argc == 2 && strcmp(argv[1], "--probe") == 0)
        return probe();
    if (argc < 5)
        give_up("usage", "harness RUNTIME DRIVER LIBRARY ENTRY [NVIDIA-LIBRARY...]");
    char *message = malloc(MAX_MESSAGE);
    if (!message)
        give_up("cannot allocate", "out of memory");
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that what was printed before a crash is seen */
    load_runtime(argv[1], argv[2]);
    for (int i = 5; i < argc; i++)
        if (!dlopen(argv[i], RTLD_NOW))
            give_up("cannot load a library", dlerror());

    /* Up to here a failure is the machine's. From here on it is the learner's. */
    exchange("", 0, NULL, 0);
    void (*entry)(void) = NULL;
    void *library = dlopen(argv[3], RTLD_NOW);
    const char *failure = !library                        ? dlerror()
                          : FIND(library, entry, argv[4]) ? ""
                                                          : NO_ENTRY_POINT;
    exchange(failure, strlen(failure), message, MAX_MESSAGE);
    while (entry)
        exchange(message, serve(entry, message), message, MAX_MESSAGE);
    return EXIT_FAILURE;
}
