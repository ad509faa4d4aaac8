/* Loaded PTX: its variables in memory, and its names linked. */
#ifndef WARPSCHOOL_SIM_MODULE_H
#define WARPSCHOOL_SIM_MODULE_H

#include "sim/state.h"

typedef struct Program Program;
typedef struct Block Block;
typedef struct DryRun DryRun;

/* A function that has a body. */
struct SimKernel {
    SimModule *module;
    const PtxModule *ptx;
    const PtxFunction *function;
    uint64_t address; /* what a pointer to it holds */
    bool address_taken;
    Program *program; /* decoded on first use */
    /* Kept from one launch to the next. */
    GHashTable *dynamic_arrays; /* bytes -> Object: its extern __shared__ array at that size */
    SourceLine library_line;    /* what its sites with no line of their own now show */
    Block *spare_block;
    SimKernel *stepped; /* its copy for an observer of steps that declines some launches */
    bool is_stepped;
    Stage *stage;          /* where it is rehearsed */
    struct Native *native; /* how far it has got with being compiled; may be NULL */
    double work_per_warp;  /* instructions, in the last bet that it won */
    uint64_t next_bet;     /* the first launch that may be one, after a loss */
    uint32_t bets_lost;
    uint32_t kinds_found; /* a bit for each FindingKind that its launches have reported */
    /* For dry runs. */
    int64_t allowance;
    uint64_t last_arguments;
    uint32_t argument_sets;
};

struct SimModule {
    Sim *sim;
    GPtrArray *parts;          /* of PtxModule */
    GPtrArray *functions;      /* of SimKernel */
    GHashTable *by_name;       /* name -> SimKernel; a visible one wins */
    GHashTable *bodies;        /* PtxFunction -> SimKernel */
    GHashTable *variables;     /* PtxVariable -> Object, for global and constant ones */
    GHashTable *exported;      /* name -> PtxVariable */
    const SimModule *original; /* that this is the unoptimised counterpart of, or NULL */
    SimModule *as_written;     /* that counterpart, or NULL */
    bool has_sought_as_written;
    const SimModule *first; /* see sim_load_again; or NULL */
};

/* sim_load. With an original, what has the same name there is the same variable, or has the same
 * address. */
SimModule *module_load(Sim *sim, PtxModule *const *parts, size_t part_count,
                       const SimModule *original);
void kernel_clear(SimKernel *kernel);
void module_free(SimModule *module);

/* What a name means within one part: its own definition, or else another part's. */
SimKernel *module_function(const SimModule *module, const PtxModule *part, const char *name);
const PtxVariable *module_definition(const SimModule *module, const PtxVariable *variable);
Object *module_object(const SimModule *module, const PtxVariable *variable);

/* "'tile'", as a finding puts it. */
char *variable_name(const PtxVariable *variable);

const Program *kernel_program(SimKernel *kernel);

#endif
