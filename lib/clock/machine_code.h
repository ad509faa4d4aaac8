/* PTX is not what runs. This is a guess at what ptxas makes of each of a kernel's instructions,
 * once it has fused, merged, predicated and unrolled them. */
#ifndef WARPSCHOOL_CLOCK_MACHINE_CODE_H
#define WARPSCHOOL_CLOCK_MACHINE_CODE_H

#include "clock/resources.h"
#include "sim/observer.h"

enum { MOST_SOURCES = 6, MOST_RESULTS = 4, NO_REGISTER = 0 };

typedef enum {
    ROLE_COMPUTES,
    ROLE_LOADS,
    ROLE_STORES,
    ROLE_UPDATES,
    ROLE_BRANCHES,
    ROLE_BARRIER,
    ROLE_FENCE,
    ROLE_COPIES, /* without waiting */
    ROLE_COMMITS_COPIES,
    ROLE_AWAITS_COPIES,
    ROLE_READS_CLOCK,
    ROLE_SLEEPS,
} Role;

typedef enum {
    ON_LANE = 1 << 0,
    ON_BLOCK_X = 1 << 1,
    ON_BLOCK_YZ = 1 << 2,
    ON_MEMORY = 1 << 3,
    ON_ATOMIC = 1 << 4,
} Dependence;

typedef struct {
    const SimSite *site;
    Role role;
    float cycles[SM_RESOURCES]; /* of its multiprocessor, apart from what its addresses add */
    float own_cycles;           /* for which it keeps its warp from issuing another */
    float latency;
    float flops, matrix_flops; /* for each lane, and for the warp */
    float matrix_cost;         /* the operations on halves that would take as long */
    uint32_t sources[MOST_SOURCES], results[MOST_RESULTS]; /* registers, numbered for the kernel */
    uint32_t result_words;
    uint32_t copies_left; /* the groups that a wait leaves in flight */
    Dependence address_depends_on;
    bool is_read_only; /* a load that no store can affect */
    bool is_unrolled;  /* a branch that ptxas keeps for only one pass in UNROLLING */
    bool adds_one;     /* an atomic */
    bool retries;      /* an atomic, until no other thread has come between */
    bool fences;       /* a store or an atomic that waits for the writes before it */
    bool is_float;
    /* Neighbouring accesses to shared memory become one, if their addresses are aligned. */
    uint32_t merged_into;                 /* the site that stands for them, or 0 */
    uint32_t merged_bytes, merged_offset; /* of that site: the whole, and its own place in it */
} Machine;

/* Whether ptxas can tell that all lanes have one address. */
static inline bool is_uniform(const Machine *machine)
{
    return !(machine->address_depends_on & ON_LANE);
}

/* Places that an atomic hands out are different in each block, which a rehearsal cannot show. */
static inline bool is_handed_out(const Machine *machine)
{
    return machine->address_depends_on & ON_ATOMIC;
}

enum { UNROLLING = 4 };

typedef struct {
    Machine *sites; /* by SimSite.index */
    uint32_t site_count, register_count;
    bool reads_clock;
    bool depends_on_data; /* for its branches or its addresses */
} MachineCode;

MachineCode *machine_code_new(const SimKernel *kernel, const Gpu *gpu);
void machine_code_free(MachineCode *code);

#endif
