/* The stand-in for libcudart and libcuda. It lives in the learner's process, so it decides next to
 * nothing: each API function packs its arguments and forwards them to the device. */
#ifndef WARPSCHOOL_RUNTIME_STANDIN_H
#define WARPSCHOOL_RUNTIME_STANDIN_H

#include "runtime/protocol.h"
#include "sim/sim.h"

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#define CUDA_ENABLE_DEPRECATED
#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#define EXPORT __attribute__((visibility("default")))
#define UNUSED __attribute__((unused))
#define WORD(pointer) ((uint64_t)(uintptr_t)(pointer))
#define POINTER(word) ((void *)(uintptr_t)(word))

/* ---- host_clock.c: nanoseconds on the modelled timeline ---- */

void host_clock_start(void);
void host_clock_skip(void); /* the time since this thread last looked was the simulator's */

/* Around each call. Entering gives the host's time, and leaving takes it. */
uint64_t host_clock_enter(void);
void host_clock_leave(uint64_t time, bool has_waited);

/* ---- channel.c ---- */

typedef struct {
    const char *name; /* "cuda..." in the runtime API, "cu..." in the driver's */
    RequestKind kind;
    Arguments arguments;
    const void *payload;
    size_t payload_size;
    const uint32_t *frames; /* NULL for the caller's own */
    void *answer;           /* takes the reply's payload */
    size_t answer_capacity;
    /* Set by forward. */
    size_t answer_size;
    uint64_t results[RESULT_COUNT];
} Forwarded;

/* Returns the error, having noted it for cudaGetLastError. The two APIs share their codes. */
int forward(Forwarded *call);

/* Also stores the first result, a size or a pointer or a handle, in *out, which must exist. */
int forward_for(void *out, Forwarded *call);

#define CALL_AS(api, op, ...) \
    (&(Forwarded){.name = (api), .kind = (op), .arguments = {__VA_ARGS__}})
#define CALL(op, ...) CALL_AS(__func__, op, __VA_ARGS__)
#define NO_ARGUMENTS .handle = 0
#define REFUSE_AS(api, reason) forward(CALL_AS(api, REQUEST_REFUSE, .refuse = {reason}))
#define REFUSE(reason) REFUSE_AS(__func__, reason)

/* A call's rules for its arguments, as rows of {whether it is broken, the refusal}. The first that
 * is broken fails the call; if none is, the result is 0. */
typedef struct {
    bool is_broken;
    Refusal refusal;
} Rule;

int enforce(const char *api, const Rule *rules, size_t count);

#define RULES_AS(api, ...) \
    enforce(api, (Rule[]){__VA_ARGS__}, sizeof(Rule[]){__VA_ARGS__} / sizeof(Rule))
#define RULES(...) RULES_AS(__func__, __VA_ARGS__)

/* Defines a call that the two APIs have in the same form. */
#define TWINS(runtime_name, driver_name, parameters, result) \
    cudaError_t runtime_name parameters                      \
    {                                                        \
        return result;                                       \
    }                                                        \
    CUresult driver_name parameters                          \
    {                                                        \
        return result;                                       \
    }

/* For a hint that changes nothing on the simulator. */
#define ACCEPT() forward(CALL(REQUEST_NOTHING, NO_ARGUMENTS))

/* Stores a value that the stand-in knows itself. */
#define ANSWER(out, value) ((out) ? (*(out) = (value), 0) : REFUSE(REFUSE_NULL))

_Noreturn void stop_unsupported(const char *name);

size_t device_memory_size(void);
const Gpu *device_gpu(void);
int device_count(void);

/* Whether this thread is in the stand-in, and perhaps in the middle of a message. */
bool channel_is_busy(void);
void channel_enter(void);
void channel_leave(void);

/* For the stand-in's own tables. It is recursive. */
void standin_lock(void);
void standin_unlock(void);

extern _Thread_local cudaError_t last_error;
extern _Thread_local CUstreamCaptureMode capture_mode;
extern _Thread_local int per_thread_depth; /* of calls by their _ptsz and _ptds names */

/* ---- frames.c ---- */

/* Only frames in the program count: the executable, or the library that has its device code. */
void find_program(const void *address_in_it);
void capture_frames(uint32_t frames[MAX_FRAMES], uintptr_t interrupted_at);
uint32_t frame_at(uintptr_t address);
uint32_t frame_of_return(const void *return_address); /* 0 outside the program */

/* ---- places.c: a guest's frames that are not in its executable ---- */

/* The position is a script's line, or an address in a library's file. */
uint32_t frame_for_place(const char *path, uint64_t position, bool is_script);
void forget_places(void);

/* ---- python_frames.c ---- */

void python_find(void);

/* Ends the frames with the innermost line of Python that is no library's, if there is one. */
void add_python_frame(uint32_t frames[MAX_FRAMES]);

/* ---- guest.c: see guest.h ---- */

bool guest_is_invited(void);
int guest_connect(void); /* returns the door, or -1 */
void guest_forget(void); /* after a fork */
bool guest_has_left(void);
bool guest_is_leaving_elsewhere(void); /* another thread is ending the process */

/* ---- posting.c ---- */

void posting_begin(Ring *shared);

/* Whether a launch from this frame needs no other frames. */
bool posting_knows_site(uint32_t frame);

/* Posts the launch, if it has a permit. */
bool posting_try(const ClientRequest *request, const void *payload);
void posting_note_reply(const ClientRequest *request, const uint64_t results[RESULT_COUNT]);

/* ---- signals.c ---- */

void signals_install(void);
bool signals_have_an_owner(void); /* the program handles faults itself, as .NET and Java do */
_Noreturn void signals_die_of(int number);
void signals_let_through(sigset_t *blocked); /* those that it handles */
void signals_deliver_postponed(void);

/* Whether faults and steps of this thread, or of one with this mask, would reach the stand-in. */
bool signals_are_ours(void);
bool signals_can_step(const sigset_t *blocked);

/* ---- watch.c ---- */

void watch_begin(const uint64_t values[RESULT_COUNT]); /* of a NOTICE_WATCH */
void watch_end_pending(void);
void watch_resume(void); /* as a call returns to the program */

/* Before these bytes are freed or given to a system call, or their protection changes. */
void watch_cut_wires(uint64_t address, size_t size);

/* In a signal handler. The first returns whether to go on stepping. */
bool watch_step(const ucontext_t *context);
bool watch_takes_fault(ucontext_t *context, uint64_t address);

extern _Thread_local int watch_is_blind;

/* ---- shadows.c ---- */

void shadows_add(const void *bytes, size_t size);
void shadows_review(const char *api); /* before a launch */
void shadows_note_arguments(const char *api, const char *arguments, size_t size);

/* ---- host_memory.c ---- */

HostBuffer host_buffer_at(uint64_t address);
HostBuffer host_buffer_in_heap(uint64_t address); /* any thread may ask this */

/* Whether the buffer's pages can be closed: they are no stack's, and we will hear of their end. */
bool host_owns_pages(uint64_t address);

static inline bool is_cuda_address(const void *address)
{
    return WORD(address) - SIM_ADDRESS_BASE < SIM_ADDRESS_SPAN;
}

/* ---- context.c ---- */

bool context_is_initialized(void);
void context_initialize(void); /* as any call of the runtime API does */
uint64_t context_serial(void); /* of the current one, as ClientRequest has it */
int context_check_device(const char *api, int device);

/* The GPU of a context, and that of this thread's current one. */
int context_gpu(CUcontext context);
int current_gpu(void);
CUcontext context_on(int gpu); /* the current one if it is there, or else the primary */

static inline bool is_gpu(int device)
{
    return device >= 0 && device < device_count();
}

/* Whether this thread may make the call now; if not, why. */
bool context_admits(const char *api, Refusal *why);

/* ---- settings.c ---- */

void settings_reset(void);
int settings_set_flags(const char *api, int gpu, unsigned flags);
unsigned settings_flags(int gpu);

/* ---- streams.c ---- */

int ask_stream(const char *api, CUstream stream, StreamQuestion question, int *answer);

/* ---- modules.c ---- */

/* What staged_launch.c has set so far. */
typedef struct {
    dim3 block;
    size_t shared, parameter_size;
    char parameters[MAX_PARAM_BYTES];
} Staged;

/* A kernel's key is its host function, or its CUfunction. */
typedef struct {
    uint64_t handle;
    Staged *staged; /* or NULL */
    size_t constant_bytes;
    int carveout; /* a hint, kept only to be read back */
    uint32_t parameter_count;
    Parameter parameters[];
} KernelEntry;

void *checked(void *memory); /* aborts on NULL */

enum { LOG_BYTES = 4096 };

/* An image is a fat binary or PTX text. Several, up to a NULL, are linked. The program's built-in
 * code has no log; any other has one of zeros, where the compiler's complaint is put. */
int load_module(const char *api, void *module, const void *const *images, char log[LOG_BYTES]);

/* In a forked guest's new device, so that their handles are what they were in its parent's. */
void modules_load_again(void);

int name_kernel(const char *api, void **key, uint64_t module, const char *name);
int find_kernel(const char *api, const void *key, KernelEntry **kernel);
const void *kernel_key(uint64_t handle); /* or NULL */
int find_variable(const char *api, uint64_t module, const char *name, uint64_t *address,
                  size_t *size);
int find_symbol(const char *api, const void *symbol, uint64_t *address, size_t *size);

/* ---- launch.c, copy.c ---- */

typedef struct {
    const void *kernel;
    dim3 grid, block;
    size_t shared;
    void *stream;
    void **arguments;
    void **extra; /* the driver's packed alternative */
    bool is_cooperative;
    dim3 cluster; /* zeros for none */
    const uint32_t *frames;
} LaunchCall;

int launch(const char *api, const LaunchCall *launch);
int ask_about_clusters(const char *api, const LaunchCall *launch, uint64_t info[RESULT_COUNT]);
int copy_3d(const char *api, const struct cudaMemcpy3DParms *copy, void *stream, bool is_async);

/* Rows of bytes, for the .transfer of REQUEST_COPY and REQUEST_FILL. */
#define ROWS(to_, to_pitch_, width_, rows_) \
    .to = WORD(to_), .to_pitch = (to_pitch_), .width = (width_), .rows = (rows_)
#define BYTES(to_, size) ROWS(to_, size, size, 1)
#define FROM(from_, pitch, kind) .from = WORD(from_), .from_pitch = (pitch), .direction = (kind)
#define WITH(value_, size) .value = (uint32_t)(value_), .value_size = (size)
#define IN(stream_) .stream = WORD(stream_), .is_async = true

#endif
