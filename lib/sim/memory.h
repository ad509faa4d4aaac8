/* The address space. Every object has wide empty margins, so an address names its object even when
 * it is out of bounds: that is how an overrun into a neighbour is caught, and named. */
#ifndef WARPSCHOOL_SIM_MEMORY_H
#define WARPSCHOOL_SIM_MEMORY_H

#include "sim/region.h"
#include "sim/sim.h"

enum {
    PAGE_SHIFT = 21, /* global addresses are looked up by 2 MiB page */
    WIDE_MARGIN_PAGES = 16,
    SHARED_SLOT_SHIFT = 19, /* a shared address is slot:offset, with offset 0 mid-slot */
    SHARED_SLOTS = 1 << (31 - SHARED_SLOT_SHIFT),
    RANK_SHIFT = 26,        /* see exec/cluster.c */
    LOCAL_FRAME_SHIFT = 24, /* a local address is 1:object:frame:offset, likewise */
    LOCAL_OBJECT_SHIFT = 44,
    LOCAL_OBJECTS = 1 << 18,
    LOCAL_MAX_BYTES = 512 * 1024,
    /* An object's size is fixed, so memory from alloca is the far end of one this large. */
    ALLOCA_WINDOW = 128 * 1024,
};

/* Its low half is not zero, so a generic pointer that is merely truncated is no shared address. */
#define SHARED_WINDOW UINT64_C(0x1f0080000000)
#define REACHABLE_BYTES (UINT64_C(1) << 32) /* of an object, by a kernel: offsets have 32 bits */
#define FUNCTION_WINDOW UINT64_C(0x1e0000000000)
#define LOCAL_TAG (UINT64_C(1) << 62)
#define LOCAL_FRAME_MASK ((UINT64_C(1) << LOCAL_OBJECT_SHIFT) - (UINT64_C(1) << LOCAL_FRAME_SHIFT))

static inline bool is_shared_address(uint64_t generic)
{
    return (generic - SHARED_WINDOW) >> 31 == 0;
}

static inline bool is_local_address(uint64_t generic)
{
    return generic >> 62 == 1;
}

static inline uint32_t shared_slot_address(uint32_t slot)
{
    return slot << SHARED_SLOT_SHIFT | 1U << (SHARED_SLOT_SHIFT - 1);
}

static inline uint64_t local_object_address(uint32_t object, uint32_t start)
{
    return LOCAL_TAG | (uint64_t)object << LOCAL_OBJECT_SHIFT |
           ((UINT64_C(1) << (LOCAL_FRAME_SHIFT - 1)) + start);
}

typedef struct Undo Undo;
typedef struct MarkTable MarkTable;

typedef struct {
    SimObject base;
    Region region;        /* a shared object's is in its block, a local one's in its warp */
    uint32_t frame_start; /* local objects: where it lies in its frame */
    uint32_t scope;       /* local objects: which call it lives for, from 1; or 0 */
    uint32_t element;     /* bytes per element, if known */
    uint64_t writable_in; /* the last launch whose stores can reach it */
    uint64_t readable_in; /* likewise, for its loads */
    bool is_anonymous;    /* see sim_allocate_vast */
    bool is_variable, on_heap, is_alloca;
    bool is_unshared; /* a variable that only the unoptimised build has */
    GArray *mappings; /* of SimMapping; NULL unless it is from sim_allocate_unmapped */
    Undo *undo;       /* these two are for bets */
    MarkTable *marks;
} Object;

typedef struct {
    Object **pages;
    size_t next_page;
    GPtrArray *objects;     /* all that there have been, by id - 1 */
    GHashTable *incomplete; /* those that may hold undefined bytes */
    GArray *mirrors;        /* see exec/mirrors.c; may be NULL */
    size_t in_use;
    uint64_t releases; /* how often an object has lost its bytes */
} Memory;

void memory_init(Memory *memory);
void memory_clear(Memory *memory);

static inline Object *memory_object_near(const Memory *memory, uint64_t address)
{
    uint64_t offset = address - SIM_ADDRESS_BASE;
    return offset < SIM_ADDRESS_SPAN ? memory->pages[offset >> PAGE_SHIFT] : NULL;
}

/* The margin is in pages, on each side. */
Object *memory_allocate(Sim *sim, size_t size, void *backing, const char *name, size_t margin);

/* Likewise, for an address in registered memory. */
Object *memory_mirror_near(const Memory *memory, uint64_t address);

/* With narrow margins, for variables and the device's heap, of which there may be very many. */
Object *memory_allocate_small(Sim *sim, size_t size, const char *name);

/* Before a launch: notes how much of each object has become defined. */
void memory_note_defined(Memory *memory);

#endif
