/* A simulator as a CUDA device. A host program runs in a child process, linked against the
 * stand-in runtime (lib/runtime), which forwards each CUDA call here. This side holds memory,
 * streams, error codes and findings, and trusts nothing that the child sends. server.h has a map
 * of the inside. */
#ifndef WARPSCHOOL_DEVICE_H
#define WARPSCHOOL_DEVICE_H

#include "clock/model.h"
#include "sim/sim.h"

typedef struct Device Device;
typedef struct DeviceCall DeviceCall;

typedef enum {
    KERNELS_RUN_AND_TIMED,
    KERNELS_ONLY_RUN,   /* each takes a few microseconds on the timeline */
    KERNELS_ONLY_TIMED, /* they change nothing */
} KernelHandling;

typedef struct {
    /* The device makes the Sim from these, and supplies print itself. checks also turns on the
     * stream-order findings; cancelled is polled while the host runs, too. */
    SimOptions sim;
    KernelHandling kernels;
    const Gpu *timed_as; /* NULL for sim.gpu */
    bool times_host;     /* the host's own work is on the timeline, which then varies */
    uint32_t gpu_count;  /* 0 means 1 */
    /* Where this process can read the line tables of the program, or of the shared object that
     * holds its device code. */
    const char *executable;
    GHashTable *ptxas_usage; /* from ptxas_read_usage, for register counts; may be NULL */
    SourceReader read_line;  /* called with sim.data, to name allocations; may be NULL */
    const char *standin_dir; /* where cuFFT's module is; may be NULL */
    bool idles_libraries;    /* the routines of cuBLAS and its kin change nothing */
    const char *ptxas;       /* judges PTX that the program loads, in no sandbox; may be NULL */
    const char *const *library_dirs; /* lines under these are not the programmer's; may be NULL */

    /* PTX texts, NULL-terminated, that stand in for all the device code compiled into the program,
     * so one executable serves a -G and an optimised run. Kernels and variables are matched by
     * name; modules that the program loads with the driver API are its own. May be NULL. */
    const char *const *substitute_ptx;
    bool link_substitutes; /* they were built with -rdc */

    double host_cpu_seconds; /* past this the host code has a hang finding; 0 means no limit */
    double idle_seconds;     /* the wall-clock backstop for a silent child; 0 means none */

    /* 0: the child shares our standard streams, and prints what its kernels print. Otherwise its
     * input is empty, and up to this many bytes each of host and device output are kept. */
    size_t capture_limit;
    bool keep_log; /* for device_log */
    /* Managed memory stays out of the host's sight until it asks, for DeviceCall.bytes_to_host. */
    bool counts_host_reads;
    /* The owner judges results and dead kernels itself: output that nothing wrote, and a fault that
     * the program ignores, are no findings. */
    bool owner_judges_outcomes;
    /* Told of each finding once, with sim.data, as soon as nothing could replace it; without
     * checks, at the end. May be NULL. */
    void (*found)(const Finding *finding, void *data);
} DeviceOptions;

/* The options' strings must outlive the device. Freeing it kills the child, and frees the Sim. */
Device *device_new(const DeviceOptions *options);
void device_free(Device *device);

/* For observers, findings, and objects of the caller's own, whose addresses the child may use in
 * any call but cudaFree. Host-side findings go to sim_findings too. owner_data is left alone. */
Sim *device_sim(Device *device);
Model *device_model(Device *device);
uint64_t device_host_time(const Device *device); /* on the modelled timeline, in nanoseconds */

/* ---- The child ---- */

typedef struct {
    const char *const *argv; /* may start with a sandbox, if that passes descriptors on */
    const char *const *envp; /* NULL for ours; must lead the loader to the stand-in */
    const char *directory;   /* or NULL */
    const int *fds;          /* further descriptors, which become 4, 5, ... in the child */
    size_t fd_count;
    GSpawnChildSetupFunc setup; /* runs before exec, to set resource limits; may be NULL */
    void *setup_data;
} DeviceChild;

/* Once per device. The child finds the device on descriptor 3, and dies with the calling thread. */
bool device_spawn(Device *device, const DeviceChild *child, GError **error);

/* Serves one more process, which has the other end of this stream socket as its door
 * (runtime/protocol.h). It has streams and handles of its own. Takes the socket,
 * which must have SO_PASSCRED already if the process may have knocked. */
void device_attach(Device *device, int door);

/* In place of device_spawn, for a guest (runtime/guest.h). Takes the socket. After device_release,
 * device_serve runs the work that is left, as if the guest had exited. */
void device_adopt(Device *device, GPid guest, int door);
void device_release(Device *device, int exit_status);

/* These two are for signal handlers. While a kernel runs, the number changes with each call, and
 * else it is 0. */
void device_kill_guest(const Device *device);
uint64_t device_call_under_way(const Device *device);

/* Serves the child until it calls warpschool_exchange (runtime/exchange.h), and returns what it
 * sent, or until it has ended, and returns NULL. The child waits for device_answer. */
GBytes *device_serve(Device *device);
void device_answer(Device *device, const void *answer, size_t size);

typedef enum {
    DEVICE_RUNNING,
    DEVICE_EXITED,      /* status is the exit status */
    DEVICE_SIGNALLED,   /* status is the signal; a finding says why if CUDA memory was the cause */
    DEVICE_HUNG,        /* on the host or in a kernel: a finding says where */
    DEVICE_UNSUPPORTED, /* a FINDING_UNSUPPORTED names the call or instruction */
    DEVICE_FLOODED,     /* output passed capture_limit many times over */
    DEVICE_GARBLED,     /* the child sent something that the stand-in never would */
    DEVICE_STALLED,     /* idle_seconds passed */
    DEVICE_CANCELLED,
} DeviceEnding;

typedef struct {
    DeviceEnding how;
    int status;
    SourceLine at; /* the host line of a signal or of a cancellation, where known */
} DeviceEnd;

/* Where the time is going: a kernel and its busy line, or else the host's line, if known. The host
 * is asked each time, and its answer is there for the next. The owner's cancelled may call this. */
SimProgress device_progress(Device *device);

DeviceEnd device_end(const Device *device);
char *device_describe_end(const Device *device); /* "was killed by Segmentation fault at x.cu:9" */

/* ---- What happened. The caller may empty the strings and the log between cases. ---- */

GString *device_host_output(Device *device);      /* stdout and stderr together */
GString *device_kernel_output(Device *device);    /* printf and assert; the child never sees it */
bool device_output_was_cut(const Device *device); /* either has reached capture_limit */

/* Bytes of kernel output that no synchronisation has followed: a GPU would lose them at exit. */
size_t device_unflushed_output(const Device *device);

/* Does what cudaDeviceSynchronize does. Returns the sticky CUDA error, or 0. */
int device_synchronize(Device *device);

typedef enum {
    CALL_OTHER,
    CALL_ALLOCATE,
    CALL_FREE,
    CALL_COPY,
    CALL_FILL,
    CALL_LAUNCH,
    CALL_RECORD,      /* event, in stream */
    CALL_STREAM_WAIT, /* stream waits for event */
    CALL_SYNCHRONIZE, /* the host waits for, or queries, an event, a stream or the device */
    CALL_ELAPSED,     /* from event to end_event */
    CALL_HOST_TOUCH,  /* no call: the host touched managed memory that the device had written */
    CALL_LIBRARY,     /* a routine of cuBLAS, cuFFT or cuRAND */
} DeviceCallKind;

typedef enum {
    MEMORY_NONE,
    MEMORY_PAGEABLE,
    MEMORY_PINNED, /* mapped and registered memory too */
    MEMORY_MANAGED,
    MEMORY_DEVICE, /* symbols too */
} DeviceMemoryKind;

typedef struct {
    DeviceMemoryKind kind;
    SimObject *object; /* NULL for pageable and registered memory */
    size_t offset;
    uint64_t address; /* as the program gave it */
    size_t pitch;
} DevicePlace;

/* One API call. A graph launch comes after an entry for each of its copies and kernels. What its
 * work did is filled in when that has run, as after device_synchronize. */
struct DeviceCall {
    DeviceCallKind kind;
    const char *name; /* "cudaMemcpyAsync", as the child tells it; "<<<>>>" for such a launch */
    SourceLine at;
    int error;                 /* the CUDA error code that it returned */
    uint32_t gpu;              /* that its work ran on, or else the current one */
    uint64_t thread;           /* of the host, from 1; 0 for a graph's node */
    uint64_t stream;           /* 0 for the default stream */
    uint64_t event, end_event; /* or 0 */
    bool is_async;             /* a copy or fill that the host did not wait for */
    DevicePlace to, from;      /* an allocation, a free and a fill have only to */
    size_t bytes, rows;        /* each row has bytes / rows of them */
    /* Bytes from the device that this let the host read: a copy to the host, a kernel's stores to
     * mapped memory, or a host touch. A child cannot read device data without adding to these. */
    size_t bytes_to_host;
    SimKernel *kernel;
    SimDim grid, block;
    size_t dynamic_shared;
    SimOutcome outcome;
    uint64_t instructions; /* as sim_budget_used counts them */
    float milliseconds;    /* CALL_ELAPSED's answer */
    uint64_t start, end;   /* of its work on the modelled timeline, in nanoseconds */
    struct VectorClock *order;
};

GPtrArray *device_log(Device *device); /* of DeviceCall, in the order made */

/* Whether streams, events and host waits make the work of earlier (a copy, fill, launch or
 * record) finish before later starts; or, if later queues no work, before it returns. */
bool device_call_precedes(const DeviceCall *earlier, const DeviceCall *later);

#endif
