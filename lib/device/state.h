/* What the parts of the device share. Work is done when it is queued, in the program's order;
 * clocks record what order the program really asked for, and hazards.c holds it to that. */
#ifndef WARPSCHOOL_DEVICE_STATE_H
#define WARPSCHOOL_DEVICE_STATE_H

#include "device/clock.h"
#include "device/device.h"
#include "device/footprint.h"
#include "device/lines.h"
#include "runtime/protocol.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

/* The request being served. Every field of it may be a lie. */
typedef struct {
    Request request;
    const Arguments *arguments;
    uint8_t *payload; /* followed by a NUL */
    size_t payload_size;
    bool is_driver_call;
    uint64_t results[RESULT_COUNT];
    GByteArray *answer; /* or NULL */
    DeviceCall log;     /* has its name and line */
} Call;

/* Serves one Operation, and returns the CUDA error. */
typedef cudaError_t Service(Device *device, Call *call);

typedef enum {
    HANDLE_MODULE,
    HANDLE_KERNEL,
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_EXECUTABLE,
    HANDLE_NODE,
} HandleKind;

/* The first member of whatever the program names by a handle. All live as long as the device. */
typedef struct {
    uint64_t value;
    HandleKind kind;
    SourceLine made_at, destroyed_at;
    bool is_destroyed;
    GDestroyNotify clear; /* frees the other members; may be NULL */
} Handle;

typedef struct Graph Graph;
typedef struct Kernel Kernel;

/* While it is captured, a stream or an event stands for some nodes of a graph. */
typedef struct {
    Graph *graph;
    GPtrArray *tips;
} Capture;

typedef struct {
    Handle handle;
    uint32_t lane;
    Clock clock;
    bool is_blocking; /* it takes turns with the default stream */
    int priority;
    Capture capture;
} Stream;

typedef enum { GUARD_OPEN, GUARD_AJAR, GUARD_CLOSED } Guard;

typedef struct {
    SourceLine at;
    uint32_t blocks, threads; /* blocks is 0 unless there were several, in a row */
} FlatGrid;

/* The device's knowledge of one object of the simulator's. */
typedef struct {
    SimObject *object;
    Allocator allocator;
    bool is_programs; /* the program allocated it, and may free it */
    SourceLine made_at;
    FlatGrid last_grid; /* that was given its address */
    uint32_t flags;
    GPtrArray *uses; /* by work that the host has not waited for */
    bool is_accused; /* of a stream-order mistake; once is enough */

    uint8_t *view; /* pinned and managed memory: our mapping of what the host sees */
    int fd;        /* the view's, until the child has it */
    size_t shared_size;
    Guard guard;
    bool is_watched, needs_closing;
    /* When calls are logged, managed memory has a private backing as well, and is copied to the
     * view only when the host asks. Registered memory has one, and no view. */
    uint8_t *backing;
    bool is_on_host;
    size_t unseen; /* bytes that the device has written since it last was */

    uint32_t unset_for; /* not 0 while managed memory is known to hold nothing of the host's */

    uint64_t host_address; /* of registered memory */
    bool is_mapped;        /* a kernel may have its address */
} Block;

typedef enum { WORK_NONE, WORK_LAUNCH, WORK_COPY, WORK_FILL, WORK_HOST, WORK_KINDS } WorkKind;

/* Something for a stream to do, already validated. */
typedef struct {
    WorkKind kind;
    const char *name;
    SourceLine at;
    Arguments arguments;
    DevicePlace to, from;
    Kernel *kernel;
    GBytes *parameters;
    bool host_waits;
} Work;

/* Where a piece of work stands in the order. */
typedef struct {
    const Work *work;
    const Stream *stream;
    const Graph *graph; /* or NULL */
    Clock *clock;
    Moment moment;
    DeviceCall *log;
} Turn;

typedef struct {
    GPid pid;
    int socket, output; /* -1 once closed */
} Child;

typedef struct {
    GPtrArray *polled; /* what a kernel that hung was reading, or NULL */
    Finding *hang;     /* until it is known whether it is one */
    Moment moment;
    bool is_excused;
} Stall;

struct Device {
    DeviceOptions options;
    Sim *sim;
    Lines *lines;
    Child child;
    DeviceEnd end;
    uint8_t *window;
    GStringChunk *names;
    GHashTable *allocation_names;
    GPtrArray *handles, *log;
    GBytes *message; /* from the harness, for device_serve to return */
    double serving_seconds;
    Finding *last_refusal;
    Finding *ignored; /* the last reported probe whose result was dropped */
    Finding *excused; /* a failed lookup, which is a mistake if the program gives up at once */

    GString *host_output, *kernel_output, *kernel_errors;
    size_t unflushed;
    atomic_bool is_flooded;

    /* A kernel's fault reaches the program, and sticks, when the host next waits. */
    cudaError_t fault, sticky;
    Stall stall;

    GHashTable *blocks;    /* SimObject -> Block */
    GPtrArray *registered; /* of Block */
    GPtrArray *watched;    /* Blocks with a view whose guard may have to change */
    GPtrArray *on_host;    /* Blocks whose view is newer than their backing */
    GPtrArray *unset;      /* Blocks with an unset_for */
    size_t shared_bytes, shared_count;
    uint32_t steps;

    GPtrArray *substitutes; /* of modules, once loaded */

    Stream *default_stream;
    GHashTable *thread_streams; /* the thread's number -> Stream */
    bool default_is_per_thread, may_bypass_default;
    Clock host, all, blocking; /* what the host has waited for; all work; blocking streams' work */
    GArray *spare_lanes;
    uint32_t lane_count;
    GPtrArray *captures;  /* of Graph */
    const Turn *callback; /* the host function that is running, or NULL */
    const Work *moving;   /* the copy whose bytes the child is moving, or NULL */
    Footprint *footprint;
};

/* ---- device.c ---- */

void device_stop(Device *device, DeviceEnding how);

/* Sends a notice, and serves the child until it says that it is done. */
bool device_command(Device *device, const Notice *notice);
void device_flush_output(Device *device);
void device_add_log(Device *device, const DeviceCall *entry, const Clock *clock);

/* ---- child.c ---- */

/* These return false once the device has stopped. */
bool child_receive(Device *device, void *data, size_t size);
bool child_send(Device *device, const void *data, size_t size, int fd);
bool child_notify(Device *device, const Notice *notice, int fd);
void child_end(Device *device, bool let_it_flush);

/* Memory that can be shared with the child, and that it cannot shrink. NULL if there is none. */
uint8_t *shared_memory_new(size_t size, int *fd);

/* ---- errors.c ---- */

/* Reports that the call fails, and why; returns the error. */
cudaError_t refuse(Device *device, const Call *call, FindingKind kind, cudaError_t error,
                   const char *fix, const char *format, ...) G_GNUC_PRINTF(6, 7);
#define misuse(device, call, ...) refuse(device, call, FINDING_API_MISUSE, __VA_ARGS__)

/* A failure that may be the answer to a question. It is a mistake if the result is ignored; that of
 * PROBE_LOOKUP is one too if the program then gives up. */
typedef enum { PROBE_CAPABILITY, PROBE_LOOKUP } ProbeKind;
cudaError_t decline(Device *device, const Call *call, ProbeKind kind, cudaError_t error,
                    const char *fix, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* Adds a note to the finding that refuse has just made. Those with one subject are one mistake. */
void add_note(Device *device, uint64_t subject, SourceLine at, const char *note);
cudaError_t stop_unsupported(Device *device, SourceLine at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void report_if_fault_is_ignored(Device *device, const Call *call);
void stop_hung(Device *device, SourceLine at);
char *line_name(SourceLine line); /* "x.cu:12" */
Service serve_refuse, serve_unsupported, serve_error_read;

/* ---- statement.c ---- */

/* "'d_a' (the allocation of x.cu:12)", or less. It lives as long as the device. */
const char *statement_allocation(Device *device, SourceLine line, const char *noun);
bool statement_ignores_result(const Device *device, SourceLine line);

/* ---- handles.c ---- */

void *handle_new(Device *device, HandleKind kind, size_t size, GDestroyNotify clear, SourceLine at);
void handle_free(void *data);
void handle_destroy(void *data, SourceLine at);
void *handle_peek(const Device *device, uint64_t value, HandleKind kind);

/* NULL, with a finding, if it is not one or is destroyed: the call fails with BAD_HANDLE. */
void *handle_find(Device *device, const Call *call, uint64_t value, HandleKind kind);
#define BAD_HANDLE cudaErrorInvalidResourceHandle

/* ---- memory.c, allocation.c ---- */

/* NULL if there is no room. */
Block *block_allocate(Device *device, Allocator allocator, size_t size, const char *name);
void block_release(Device *device, Block *block, SourceLine at);
Block *block_of(Device *device, const SimObject *object);
void block_free(void *data);

/* Gives a block memory on the host's side, and returns what the simulator should use, or NULL. */
void *block_share(Device *device, Block *block, size_t size, Allocator allocator);
void block_send(Device *device, Block *block);
Block *registered_block(const Device *device, uint64_t address);
DevicePlace place_of(Device *device, uint64_t address);
void memory_reset(Device *device, SourceLine at);
void memory_check_ends(Device *device);
size_t page_round_up(size_t size);
Service serve_allocate, serve_free, serve_memory_info, serve_locate;

/* ---- copy.c ---- */

/* Copies a range between registered memory and its mirror. */
void mirror_move(Device *device, const Block *block, bool is_to_host, size_t begin, size_t end);
void perform_transfer(Device *device, Turn *turn);
Service serve_copy, serve_fill;

/* ---- modules.c, launch.c ---- */

struct Kernel {
    Handle handle;
    const Handle *module;
    SimKernel *sim;
    size_t dynamic_limit;
};

void modules_reset(Device *device);
Service serve_load, serve_unload, serve_find_kernel, serve_find_variable;
const char *kernel_name(const Kernel *kernel);
void perform_launch(Device *device, Turn *turn);
Service serve_kernel_info, serve_set_shared_size, serve_launch;

/* ---- shortfall.c ---- */

void shortfall_note_launch(Device *device, const Work *work);
void shortfall_check_copy(Device *device, const Work *work); /* to the host */

/* ---- stall.c ---- */

/* After a launch has hung. stall_begin returns false if it polled nothing. */
void stall_note_poll(Device *device, const Block *block, ByteSet range);
bool stall_begin(Device *device, Moment moment);
void stall_meet_work(Device *device, const Clock *clock);
void stall_end(Device *device); /* stops the program, if a kernel is stalled */

/* ---- streams.c, events.c ---- */

void streams_init(Device *device);
void streams_reset(Device *device, SourceLine at);
Stream *stream_find(Device *device, Call *call, uint64_t value);
uint32_t lane_new(Device *device);
void lane_release(Device *device, uint32_t lane);

/* Around anything queued in a stream: it follows what the host, and the default stream's rule,
 * put before it; then later work may follow it. */
void stream_enter(Device *device, Stream *stream);
void stream_leave(Device *device, Stream *stream);

/* Does the work in a stream, or adds it to a graph. */
cudaError_t submit(Device *device, Call *call, uint64_t target, const Work *work);
void perform(Device *device, Turn *turn, uint32_t lane);
cudaError_t host_wait(Device *device, const Clock *clock);

Service serve_stream_create, serve_stream_destroy, serve_stream_info, serve_stream_synchronize,
    serve_device_synchronize, serve_host_function;
Service serve_event_create, serve_event_destroy, serve_event_record, serve_event_synchronize,
    serve_event_elapsed, serve_stream_wait;

/* ---- graphs.c, capture.c ---- */

typedef struct Node {
    Handle handle;
    Work work;
    const Graph *graph;
    const struct Node *origin; /* the node that it is a copy of */
    GPtrArray *follows;        /* of Node */
    guint index;               /* in its graph */
    uint32_t lane;             /* in an executable graph: its chain's */
} Node;

struct Graph {
    Handle handle;
    GPtrArray *nodes;  /* an executable graph's are sorted so that each is after those it follows */
    GArray *lanes;     /* of an executable graph's chains */
    Clock last_launch; /* an executable graph never overlaps itself */
    /* While it is captured. */
    GPtrArray *streams; /* the first began it */
    uint64_t thread;
    bool is_relaxed, is_spoilt;
};

Graph *graph_new(Device *device, HandleKind kind, SourceLine at);
Node *graph_add(Device *device, Graph *graph, GPtrArray *follows, SourceLine at);
void node_set_work(Node *node, const Work *work);
Service serve_graph_create, serve_graph_destroy, serve_graph_add, serve_graph_link,
    serve_graph_nodes, serve_node_type, serve_graph_copy, serve_graph_find, serve_graph_update,
    serve_graph_launch;

void capture_clear(Capture *capture);
void capture_join(Capture *capture, const Capture *other);
cudaError_t capture_work(Device *device, const Call *call, Stream *stream, const Work *work);
cudaError_t capture_wait(Device *device, const Call *call, Stream *stream, const Capture *event);

/* Fails, and spoils the capture, if the call may not be made now in this stream (NULL: in any). */
cudaError_t capture_forbids(Device *device, const Call *call, const Stream *stream);
Service serve_capture_begin, serve_capture_end;

/* ---- hazards.c, guard.c, crashes.c ---- */

/* A touch by work that the host has not waited for. */
typedef struct {
    Touch touch;
    Moment moment;
    SourceLine at;
    const char *name; /* of the call or the kernel */
    const Stream *stream;
    bool is_kernel, is_in_graph, has_fenced;
} Use;

/* Reports any unordered work that it conflicts with, and remembers it. Takes the touch's bytes. */
void hazards_add(Device *device, const Turn *turn, Touch touch, bool has_fenced);
void hazards_prune(Device *device, Block *block);
void use_free(void *data);
const char *touch_verb(TouchKind kind);
char *use_describe(const Use *use);

void guard_watch(Device *device, Block *block);
void guard_note_write(Device *device, const SimObject *object, size_t size, DeviceCall *log);
void guard_take_from_host(Device *device);

/* Before the host runs on: closes the pages that it must not touch yet, and opens the rest. */
void guard_settle(Device *device);
void guard_restart(Device *device); /* when a host function, with its own clock, begins or ends */
void guard_serve_fault(Device *device, Call *call, Block *block);
Service serve_signal, serve_host_free;

/* ---- unwatched.c ---- */

void unwatched_check_end(Device *device, const Block *block);

/* New managed memory counts as undefined until the host touches it, or is free to. */
void unset_begin(Device *device, Block *block);
void unset_review(Device *device); /* before each piece of work */
void unset_end(Device *device, Block *block);

#endif
