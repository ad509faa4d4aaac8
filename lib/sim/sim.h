/* The simulated GPU: memory, loaded modules and launches. Nothing runs between calls; streams, and
 * the host's side of things, are lib/device's. */
#ifndef WARPSCHOOL_SIM_H
#define WARPSCHOOL_SIM_H

#include "gpu/gpu.h"
#include "ptx/ptx.h"
#include "sim/finding.h"
#include "sim/lanes.h"

/* Allocations get addresses in this range, which Linux leaves unmapped in a host program. Each is
 * aligned to 2 MiB and far from the next, and a freed address is not soon used again. */
#define SIM_ADDRESS_BASE UINT64_C(0x200000000000)
#define SIM_ADDRESS_SPAN UINT64_C(0x100000000000)

typedef struct Sim Sim;
typedef struct SimModule SimModule;
typedef struct SimKernel SimKernel;
typedef struct SimSite SimSite;
typedef struct SimObserver SimObserver;

typedef enum { SIM_FOLLOWS, SIM_TAGS, SIM_UNTAGS } SimTagging;

typedef struct {
    const Gpu *gpu;      /* NULL for the default */
    bool checks;         /* track undefined values and barriers; races are an observer's job */
    uint32_t threads;    /* host threads for one launch; 0 means 1 */
    size_t memory_limit; /* bytes of device memory */
    /* A C compiler for kernels that run long, and a folder for its builds; NULL only to interpret.
     */
    const char *compiler, *cache;
    /* A launch that passes either limit is a hang. Both add up over launches; 0 means none. */
    uint64_t instruction_budget; /* warp instructions */
    double cpu_seconds;
    /* Bytes that the host may write, fill and copy, in all; 0 means any number. Past that such work
     * is left undone, for a caller that would rather give up than wait: see sim_skipped_transfer.
     * Nor can more than this be allocated with a backing. */
    uint64_t transfer_budget;
    void (*print)(const char *text, size_t length, bool is_error, void *data); /* printf, assert */
    bool (*cancelled)(void *data); /* polled during a launch; may be NULL */
    /* Shows what an instruction's result really feeds. Results of the sites that tag picks are
     * followed like undefined values, through arithmetic, memory and the addresses of loads and
     * stores, but not through branches; see SIM_BYTE_TAGGED. A load or an arithmetic site may
     * instead remove the tag. Such a run has no uninitialized findings. May be NULL. */
    SimTagging (*tag)(const SimSite *site, void *data);
    /* The program's PTX as built with -G, up to a NULL; or NULL. Kernels then get dry runs of it,
     * which find what the optimiser hides. library_dirs is for ptx_parse. */
    const char *const *debug_ptx, *const *library_dirs;
    /* Paths, up to a NULL, of files that the programmer was given; or NULL. Only the last part of
     * each counts. Inline PTX in one of them stands at the programmer's call. */
    const char *const *given_files;
    GHashTable *ptxas_usage; /* from ptxas_read_usage, for the sizes of stack frames; or NULL */
    void *data;
} SimOptions;

Sim *sim_new(const SimOptions *options);
void sim_destroy(Sim *sim);
Findings *sim_findings(Sim *sim);
const Gpu *sim_gpu(const Sim *sim);

/* Before the first launch. The observer must outlive the Sim, whose end it is not told of. */
void sim_observe(Sim *sim, SimObserver *observer);

/* ---- Memory ---- */

/* One Sim holds the memory of all of a machine's GPUs. This has a bit for each, by its number. */
typedef uint32_t SimGpuSet;
#define SIM_ALL_GPUS UINT32_MAX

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
    size_t pitch;               /* from cudaMallocPitch, or 0; for advice */
    uint64_t host_address;      /* what a variable's name means in host code, or 0; for advice */
    bool is_grid_barrier;       /* each block of a cooperative launch adds to it once a phase */
    uint32_t gpu;               /* whose memory it is in */
    SimGpuSet barred;           /* whose kernels cannot reach it */
    bool is_pooled;             /* it was allocated in a stream; for advice */
    void *owner_data;
} SimObject;

/* Undefined bytes of global memory, or NULL past the limit. With a backing, the memory is the
 * caller's (pinned or managed), always counts as defined and is outside the limit. The object
 * stays valid, marked as freed, until sim_destroy. */
SimObject *sim_allocate(Sim *sim, size_t size, void *backing, const char *name);
/* With a backing that no transfer_budget limits. If is_anonymous, it is a private mapping of no
 * file, and to fill all of it with zeros costs nothing. */
SimObject *sim_allocate_vast(Sim *sim, size_t size, void *backing, bool is_anonymous,
                             const char *name);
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

bool sim_skipped_transfer(const Sim *sim);

/* These bytes are a result, so a value made from an undefined one is now a finding. Padding and
 * bytes that nobody wrote are not. Call it for each copy to the host. */
void sim_check_result(Sim *sim, const SimObject *object, size_t offset, size_t size);

typedef enum {
    SIM_BYTE_DEFINED,
    SIM_BYTE_UNWRITTEN,
    SIM_BYTE_UNDEFINED,
    SIM_BYTE_TAGGED
} SimByteState;
SimByteState sim_byte_state(const Sim *sim, const SimObject *object, size_t offset);

/* ---- Virtual memory: addresses with no bytes, and bytes with any number of addresses ---- */

typedef struct {
    uint64_t address;
    SimGpuSet readers, writers;
} SimMapping;

/* An object of no bytes, which the addresses of the range name while nothing is mapped there. */
SimObject *sim_reserve(Sim *sim, size_t size, size_t alignment, const char *name);
/* As sim_allocate, but kernels reach it only by its mappings. */
SimObject *sim_allocate_unmapped(Sim *sim, size_t size, const char *name);

/* Maps all of the memory, or changes the access to it, at an address that the caller has checked.
 * The object's own address is that of one of its mappings. */
void sim_map(Sim *sim, SimObject *memory, SimMapping mapping);
void sim_unmap(Sim *sim, SimObject *memory, uint64_t address, SimObject *reservation);
const SimMapping *sim_mapping_at(const SimObject *object, uint64_t address); /* or NULL */

/* ---- Modules ---- */

/* Links the parts (several under -rdc) and takes them. Kernels are decoded when first launched.
 * NULL if their variables do not fit in memory. */
SimModule *sim_load(Sim *sim, PtxModule *const *parts, size_t part_count);
/* The same parts, for another GPU. Of the variables, the two share only the __managed__ ones. */
SimModule *sim_load_again(const SimModule *first, PtxModule *const *parts, size_t part_count);
SimKernel *sim_find_kernel(SimModule *module, const char *name);
SimObject *sim_find_variable(SimModule *module, const char *name);

/* Moves a __managed__ variable, with its value, into memory that the host shares. */
void sim_rebind(Sim *sim, SimObject *object, void *backing);

const PtxFunction *sim_kernel_function(const SimKernel *kernel);
const PtxModule *sim_kernel_ptx(const SimKernel *kernel);
size_t sim_kernel_static_shared(SimKernel *kernel);
bool sim_kernel_is_librarys(const SimKernel *kernel); /* Thrust's or CUB's */
bool sim_kernel_may_wait(SimKernel *kernel); /* it has a loop that waits for memory to change */

/* Parameters lie in order, each at its own alignment. The index param_count gives their end. */
size_t sim_kernel_param_offset(const SimKernel *kernel, uint32_t index);

/* ---- Launches ---- */

typedef struct {
    uint32_t x, y, z;
} SimDim;

/* The cycles from a warp's start, or its last reading of the clock, to a reading at one site. */
typedef struct {
    uint32_t cycles_after[2]; /* [1] if the last reading was at the same site */
} SimReading;

/* What clock64 and %globaltimer show in a launch. With all zeros they merely go forward. */
typedef struct {
    uint64_t first_cycle, cycles_in_wave;
    uint32_t blocks_in_wave;
    uint32_t site_count;
    const SimReading *readings; /* by SimSite.index; they must outlive the launch */
} SimClocks;

/* The caller has checked the configuration against the device's limits. */
typedef struct {
    SimKernel *kernel;
    SimDim grid, block;
    SimDim cluster; /* blocks that run together; zeros for none */
    size_t dynamic_shared;
    uint32_t registers; /* of a thread, by ptxas; 0 if unknown */
    SimClocks clocks;
    const void *params;
    bool cooperative;         /* all blocks are resident, and may use grid.sync() */
    SourceLine at;            /* the host's line: stands in where a kernel is all library code */
    const char *library_call; /* "thrust::sort", if that made the launch; or NULL */
    uint32_t gpu;
    /* The simulator fills these in, in the copy that it keeps and shows to observers. */
    uint64_t id;          /* from 1, in the order in which launches began */
    uint64_t block_count; /* that run: fewer than the grid's if it is sampled */
} SimLaunch;

static inline uint64_t sim_dim_volume(SimDim dim)
{
    return (uint64_t)dim.x * dim.y * dim.z;
}

static inline uint64_t sim_warps_per_block(const SimLaunch *launch)
{
    return (sim_dim_volume(launch->block) + LANES - 1) / LANES;
}

/* The coordinates of a number that counts x fastest. */
static inline SimDim sim_dim_index(SimDim shape, uint64_t number)
{
    return (SimDim){(uint32_t)(number % shape.x), (uint32_t)(number / shape.x % shape.y),
                    (uint32_t)(number / shape.x / shape.y)};
}

static inline SimDim sim_cluster_shape(const SimLaunch *launch)
{
    return launch->cluster.x ? launch->cluster : (SimDim){1, 1, 1};
}

/* Of a block's cluster, x fastest like the block's own. */
static inline uint64_t sim_cluster_number(const SimLaunch *launch, uint64_t block)
{
    SimDim grid = launch->grid;
    SimDim shape = sim_cluster_shape(launch);
    uint64_t y = block / grid.x % grid.y / shape.y;
    uint64_t z = block / grid.x / grid.y / shape.z;
    return (z * (grid.y / shape.y) + y) * (grid.x / shape.x) + block % grid.x / shape.x;
}

/* The kernel, for a sentence: "kernel scale<float>", or "a kernel of thrust::sort". */
char *sim_describe_kernel(const SimLaunch *launch);

/* Who goes first wherever CUDA does not say: among blocks, the warps of a block, the sides of a
 * branch, and the lanes of an atomic or of stores to one address. Blocks that may wait for one
 * another change places only with those that can be resident beside them. */
typedef enum { SIM_IN_ORDER, SIM_REVERSED, SIM_SHUFFLED } SimOrder;

typedef struct {
    SimOrder order;
    uint64_t seed; /* for SIM_SHUFFLED */
    /* Samples a launch: returns a new array of the uint64_t numbers (x fastest, ascending) of the
     * only blocks to run, or NULL for all. May be NULL. A block that waits for one
     * which is left out hangs. */
    GArray *(*choose_blocks)(const SimLaunch *launch, void *data);
    void *data;
} SimSchedule;

/* A choice for choose_blocks: the grid's corners, and a seeded spread of other blocks. NULL if the
 * grid has no more than `most`. */
GArray *sim_spread_blocks(SimDim grid, uint64_t most, uint64_t seed);

/* For the launches that begin from now on. At first, all blocks run, in order. */
void sim_set_schedule(Sim *sim, SimSchedule schedule);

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

/* A launch that has begun. Any number can be alive at once, and each runs only when resumed. */
typedef struct SimRun SimRun;

typedef enum {
    SIM_PAUSED,  /* it has used its slice */
    SIM_WAITING, /* it cannot go on until something else changes memory as this call found it */
    SIM_FINISHED,
} SimRunState;

#define SIM_WHOLE_LAUNCH UINT64_MAX

/* Copies the launch and its parameters, and runs nothing. */
SimRun *sim_begin(Sim *sim, const SimLaunch *asked);

/* Runs about this many warp instructions, the same on every machine. A kernel that has no way to
 * wait for another takes no notice of the slice, so that it can use several host threads. */
SimRunState sim_resume(SimRun *run, uint64_t slice);

/* Frees the run. One that was last SIM_WAITING is reported
 * as a hang; one that was paused, or never resumed, is cancelled. */
SimOutcome sim_end(SimRun *run);

/* All three, for a launch that nothing else runs beside. */
SimOutcome sim_launch(Sim *sim, const SimLaunch *launch);

typedef struct {
    const SimKernel *kernel; /* NULL until something has run */
    SourceLine line;         /* of the outermost busy loop, if there is one */
    double fraction;         /* of its blocks that have started */
} SimProgress;

/* Where the simulator was when it last polled SimOptions.cancelled, which may itself ask. */
SimProgress sim_progress(const Sim *sim);

/* Cheap to read and the same on every machine; for exact counts of PTX, observe steps. */
uint64_t sim_budget_used(const Sim *sim);
uint64_t sim_changes(const Sim *sim); /* it grows whenever a kernel changes memory */
void sim_set_instruction_budget(Sim *sim, uint64_t budget); /* between launches */
double thread_cpu_seconds(void);                            /* the clock of cpu_seconds */

/* Each GPU has limits of its own. The heap's is refused once a kernel has used the heap. */
void sim_reset_limits(Sim *sim, uint32_t gpu);
bool sim_set_heap_limit(Sim *sim, uint32_t gpu, size_t bytes);
void sim_set_stack_limit(Sim *sim, uint32_t gpu, size_t bytes); /* of a thread */

#endif
