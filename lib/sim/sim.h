/* The simulated GPU: memory, loaded modules and launches. Every call completes before it returns;
 * streams, and the host's side of things, are lib/device's. */
#ifndef WARPSCHOOL_SIM_H
#define WARPSCHOOL_SIM_H

#include "gpu/gpu.h"
#include "ptx/ptx.h"
#include "sim/finding.h"

/* Allocations get addresses in this range, which Linux leaves unmapped in a host program. Each is
 * aligned to 2 MiB and far from the next, and a freed address is not soon used again. */
#define SIM_ADDRESS_BASE UINT64_C(0x200000000000)
#define SIM_ADDRESS_SPAN UINT64_C(0x100000000000)

typedef struct Sim Sim;
typedef struct SimModule SimModule;
typedef struct SimKernel SimKernel;
typedef struct SimSite SimSite;
typedef struct SimObserver SimObserver;

typedef enum { SIM_FOLLOWS, SIM_DYES, SIM_WASHES } SimDyeing;

typedef struct {
    const Gpu *gpu;      /* NULL for the default */
    bool checks;         /* track undefined values and barriers; races are an observer's job */
    uint32_t threads;    /* host threads for one launch; 0 means 1 */
    size_t memory_limit; /* bytes of device memory */
    /* A launch that passes either limit is a hang. Both add up over launches; 0 means none. */
    uint64_t instruction_budget; /* warp instructions */
    double cpu_seconds;
    void (*print)(const char *text, size_t length, bool is_error, void *data); /* printf, assert */
    bool (*cancelled)(void *data); /* polled during a launch; may be NULL */
    /* Shows what an instruction's result really feeds. Results of the sites that dye picks are
     * followed like undefined values, through arithmetic, memory and the addresses of loads and
     * stores, but not through branches; see SIM_BYTE_DYED. A load or an arithmetic site may
     * instead wash the dye out. Such a run has no uninitialized findings. May be NULL. */
    SimDyeing (*dye)(const SimSite *site, void *data);
    /* Source text can settle whether optimised code returns early. May be NULL. */
    SourceReader read_line;
    void *data;
} SimOptions;

Sim *sim_new(const SimOptions *options);
void sim_destroy(Sim *sim);
Findings *sim_findings(Sim *sim);
const Gpu *sim_gpu(const Sim *sim);

/* Before the first launch. The observer must outlive the Sim, whose end it is not told of. */
void sim_observe(Sim *sim, SimObserver *observer);

/* ---- Memory ---- */

/* Something with bounds and a name: an allocation, or a variable in any space. */
typedef struct {
    PtxSpace space;
    uint64_t address; /* generic */
    size_t size;
    const char *name; /* as it stands in a sentence: "'tile'", "the allocation of x.cu:12" */
    uint32_t id;      /* from 1, dense and never reused among global and constant objects;
                       * shared and local objects are numbered apart, within each kernel */
    uint8_t *bytes;   /* global and constant objects only; writing here defines nothing */
    bool freed;
    SourceLine freed_at;
    /* The owner may set these. */
    bool read_only;             /* informs observers; a store still succeeds */
    bool allows_check_then_set; /* reads do not race with writes; differing writes still do */
    void *owner_data;
} SimObject;

/* Undefined bytes of global memory, or NULL past the limit. With a backing, the memory is the
 * caller's (pinned or managed), always counts as defined and is outside the limit. The object
 * stays valid, marked as freed, until sim_destroy. */
SimObject *sim_allocate(Sim *sim, size_t size, void *backing, const char *name);
void sim_release(Sim *sim, SimObject *object, SourceLine at);
size_t sim_memory_in_use(const Sim *sim);

/* Makes the bytes of an object with a backing undefined. sim_rebind defines them for good. */
void sim_track(Sim *sim, SimObject *object);

/* The object, freed or not, that an address lies in or near; NULL if there is none. */
SimObject *sim_object_near(Sim *sim, uint64_t address);

/* The caller has checked the ranges. Undefined bytes stay undefined through sim_copy. */
void sim_write(Sim *sim, SimObject *to, size_t offset, const void *from, size_t size);
void sim_fill(Sim *sim, SimObject *to, size_t offset, uint8_t value, size_t size);
void sim_copy(Sim *sim, SimObject *to, size_t to_offset, const SimObject *from, size_t from_offset,
              size_t size);

/* These bytes are a result, so a value made from an undefined one is now a finding. Padding and
 * bytes that nobody wrote are not. Call it for each copy to the host. */
void sim_check_result(Sim *sim, const SimObject *object, size_t offset, size_t size);

typedef enum {
    SIM_BYTE_DEFINED,
    SIM_BYTE_UNWRITTEN,
    SIM_BYTE_UNDEFINED,
    SIM_BYTE_DYED
} SimByteState;
SimByteState sim_byte_state(const Sim *sim, const SimObject *object, size_t offset);

/* ---- Modules ---- */

/* Links the parts (several under -rdc) and takes them. Kernels are decoded when first launched.
 * NULL if their variables do not fit in memory. */
SimModule *sim_load(Sim *sim, PtxModule *const *parts, size_t part_count);
SimKernel *sim_find_kernel(SimModule *module, const char *name);
SimObject *sim_find_variable(SimModule *module, const char *name);

/* Moves a __managed__ variable, with its value, into memory that the host shares. */
void sim_rebind(Sim *sim, SimObject *object, void *backing);

const PtxFunction *sim_kernel_function(const SimKernel *kernel);
const PtxModule *sim_kernel_ptx(const SimKernel *kernel);
size_t sim_kernel_static_shared(SimKernel *kernel);

/* Parameters lie in order, each at its own alignment. The index param_count gives their end. */
size_t sim_kernel_param_offset(const SimKernel *kernel, uint32_t index);

/* ---- Launches ---- */

typedef struct {
    uint32_t x, y, z;
} SimDim;

/* The caller has checked the configuration against the device's limits. */
typedef struct {
    SimKernel *kernel;
    SimDim grid, block;
    size_t dynamic_shared;
    uint32_t registers; /* of a thread, by ptxas; 0 if unknown */
    const void *params;
    bool cooperative; /* all blocks are resident, and may use grid.sync() */
    SourceLine at;    /* the host's line: stands in where a kernel is all library code */
} SimLaunch;

/* How a GPU would have ended. Findings of every kind may come with SIM_COMPLETED too: a stray
 * access that hardware lets pass is reported and skipped. */
typedef enum {
    SIM_COMPLETED,
    SIM_ILLEGAL_ADDRESS,
    SIM_MISALIGNED_ADDRESS,
    SIM_ASSERTED, /* the message went to print; not a finding */
    SIM_TRAPPED,  /* not a finding */
    SIM_HUNG,     /* a hang, barrier or warp-mask finding says why */
    SIM_UNSUPPORTED,
    SIM_CANCELLED,
} SimOutcome;

SimOutcome sim_launch(Sim *sim, const SimLaunch *launch);

/* Cheap to read and the same on every machine; for exact counts of PTX, observe steps. */
uint64_t sim_budget_used(const Sim *sim);
double thread_cpu_seconds(void); /* the clock of cpu_seconds */
void sim_set_heap_limit(Sim *sim, size_t bytes);

#endif
