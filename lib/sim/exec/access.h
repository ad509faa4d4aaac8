/* Memory accesses, in their general form: any space, any lanes, any number of objects. Bounds,
 * alignment, definedness and observers are all dealt with here. */
#ifndef WARPSCHOOL_SIM_EXEC_ACCESS_H
#define WARPSCHOOL_SIM_EXEC_ACCESS_H

#include "sim/exec/machine.h"

enum { MAX_ACCESS_BYTES = 32 };

/* The data of one access: size bytes for each lane. */
typedef struct {
    _Alignas(8) uint8_t bytes[LANES * MAX_ACCESS_BYTES];
    uint32_t size;                            /* a power of two */
    LaneMask undefined;                       /* the lanes for which origins is filled in */
    Origin origins[LANES * MAX_ACCESS_BYTES]; /* ORIGIN_NONE for a defined byte */
} Payload;

/* Where a group of lanes' addresses lie, all within one object. */
struct Place {
    _Alignas(64) uint32_t offsets[LANES]; /* from the object's start */
    Object *object;
    Region *region;
    Block *owner;   /* NULL unless it is another block's shared memory */
    bool continues; /* apart from is_dense: a load of both would wait for the stores of each */
    uint32_t start, lane_stride; /* of local memory, where each lane has its own copy */
    LaneMask lanes;
    uint32_t step; /* between neighbouring lanes in each half of the warp, or UNEVEN */
    bool is_dense;
};

static inline size_t place_offset(const Place *place, uint32_t lane)
{
    return (size_t)place->start + (size_t)lane * place->lane_stride + place->offsets[lane];
}

/* For evenly spaced lanes: the offset that the first of a half has, or would have if it took part.
 */
static inline int64_t place_half_start(const Place *place, uint32_t half)
{
    uint32_t first = first_lane(place->lanes >> half * HALF | 1U << (HALF - 1));
    return (int64_t)place->offsets[half * HALF + first] - (int64_t)first * place->step;
}

/* Defines the bytes of some lanes of half a warp, which lie side by side. */
ALWAYS_INLINE void define_half(Region *region, int64_t start, LaneMask lanes, uint32_t size,
                               bool concurrent)
{
    enum { WORD = 64 }; /* bytes that one word of the bitmap stands for */
    if (lanes == low_bits(HALF) && (start | (int64_t)size * HALF) % WORD == 0) {
        for (uint32_t word = 0; word < size * HALF / WORD; word++)
            region->defined[start / WORD + word] = UINT64_MAX;
        return;
    }
    while (lanes) {
        LaneMask later = lanes & (lanes + (lanes & -lanes));
        region_define(region, (size_t)(start + (int64_t)first_lane(lanes) * size),
                      (size_t)__builtin_popcount(lanes ^ later) * size, concurrent);
        lanes = later;
    }
}

/* Whether an instruction for one space can reach an object in another. Only shared addresses
 * differ from generic ones, and a parameter whose address is taken is in local memory. */
static inline bool space_admits(PtxSpace instruction, PtxSpace object)
{
    return instruction == object || instruction == PTX_GENERIC ||
           (instruction == PTX_PARAM && object == PTX_LOCAL) ||
           (instruction == PTX_GLOBAL && (object == PTX_CONST || object == PTX_PARAM));
}

/* barred.c: for an object that is barred to the warp's GPU. Whether a mapping lets it in. */
bool mapping_admits(const Warp *warp, const Object *object, uint64_t address, SimAccessKind kind,
                    uint64_t *base);

/* mirrors.c: place_near, for registered memory that is up to date; and for any. */
bool place_in_mirror(const Warp *warp, uint64_t address, Place *place, uint64_t *base);
bool place_in_fetched_mirror(Warp *warp, uint64_t address, Place *place, uint64_t *base);

/* Sets the object that a generic address lies near, and its address in *base. False if there is
 * none, or the warp may not both read and write there. */
ALWAYS_INLINE bool place_near(Warp *warp, uint64_t address, Place *place, uint64_t *base)
{
    const Program *program = warp->block->program;
    place->start = place->lane_stride = 0;
    place->owner = NULL;
    if (is_shared_address(address)) {
        uint32_t slot = (uint32_t)(address - SHARED_WINDOW) >> SHARED_SLOT_SHIFT;
        if (slot == 0 || slot >= program->shared->len)
            return false;
        place->object = worker_shared_object(warp->worker, slot);
        place->region = &warp->block->shared[slot];
        *base = place->object->base.address;
    } else if (is_local_address(address)) {
        uint64_t index = (address - LOCAL_TAG) >> LOCAL_OBJECT_SHIFT;
        if (index >= program->locals->len)
            return false;
        place->object = program->locals->pdata[index];
        place->region = &warp->local;
        place->start = place->object->frame_start +
                       (uint32_t)((address & LOCAL_FRAME_MASK) >> LOCAL_FRAME_SHIFT);
        place->lane_stride = warp->worker->local_stride;
        *base = place->object->base.address | (address & LOCAL_FRAME_MASK);
        return place->start + place->object->base.size <= place->lane_stride;
    } else {
        place->object = memory_object_near(&warp->worker->sim->memory, address);
        if (G_UNLIKELY(!place->object))
            return place_in_mirror(warp, address, place, base);
        place->region = &place->object->region;
        *base = place->object->base.address;
        if (G_UNLIKELY(place->object->base.barred))
            return !(place->object->base.barred >> warp->worker->launch->gpu & 1) ||
                   mapping_admits(warp, place->object, address, SIM_STORE, base);
    }
    return true;
}

ALWAYS_INLINE void place_from_survey(const Lanes *lanes, const Survey *survey, const Op *op,
                                     uint32_t size, Place *place)
{
    uint32_t lowest = survey_offset(survey, op);
    FOR_LANES (lane)
        place->offsets[lane] = lowest + survey->distances[lane];
    place->object = survey->object;
    place->region = survey->region;
    place->owner = NULL;
    place->start = survey->start;
    place->lane_stride = survey->lane_stride;
    place->lanes = lanes->active;
    place->continues = false;
    place->is_dense = survey->dense_step == size;
    place->step = place->is_dense ? size : survey->step;
    if (place->is_dense && !(lanes->active & 1)) {
        uint32_t first = first_lane(lanes->active);
        place->offsets[0] = lowest + survey->distances[first] - first * size;
    }
}

/* A request being split into places. */
typedef struct {
    const Op *op;
    SimAccessKind kind;
    PtxSpace space;            /* of the addresses */
    const uint64_t *addresses; /* LANES of them */
    uint32_t size;
    LaneMask remaining;
    bool started;
} AccessRequest;

/* The next group of valid lanes. Invalid ones are reported and left out. */
bool request_next(Warp *warp, AccessRequest *request, Place *place);

/* operand + op->offset, for every lane. */
void access_addresses(Warp *warp, const Op *op, uint32_t operand, uint64_t addresses[LANES]);

ALWAYS_INLINE SimAccess place_access(const Warp *warp, const Op *op, const Place *place,
                                     SimAccessKind kind, uint32_t size, const uint8_t *stored)
{
    return (SimAccess){.site = op->site,
                       .warp = &warp->base,
                       .object = &place->object->base,
                       .kind = kind,
                       .lanes = place->lanes,
                       .size = size,
                       .offsets = place->offsets,
                       .is_dense = place->is_dense,
                       .continues = place->continues,
                       .memory = place->lane_stride ? NULL : place->region->bytes,
                       .stored = stored,
                       .pending = warp->issuing,
                       .owner = place->owner ? &place->owner->base : NULL};
}

ALWAYS_INLINE void place_screen(Warp *warp, const Op *op, const Place *place, SimAccessKind kind,
                                uint32_t size, const uint8_t *stored)
{
    if (warp->worker->screen)
        warp->worker->screen_access[kind](warp, op, place, size, stored);
}

ALWAYS_INLINE void place_tell_observers(Warp *warp, const Op *op, const Place *place,
                                        SimAccessKind kind, uint32_t size, const uint8_t *stored)
{
    const Observers *watching = &warp->worker->watching[place->object->base.space];
    if (watching->count) {
        SimAccess access = place_access(warp, op, place, kind, size, stored);
        NOTIFY(watching, access, &access);
    }
}

ALWAYS_INLINE void place_announce(Warp *warp, const Op *op, const Place *place, SimAccessKind kind,
                                  uint32_t size, const uint8_t *stored)
{
    place_screen(warp, op, place, kind, size, stored);
    place_tell_observers(warp, op, place, kind, size, stored);
}

/* Before the bytes change. False if they must not, because the launch has ended. */
bool place_prepare_write(Warp *warp, const Op *op, Place *place, uint32_t size);
bool place_is_defined(const Place *place, uint32_t size);
void place_define(const Warp *warp, const Place *place, uint32_t size);

/* One lane's bytes and their definedness, with no announcement. */
void place_read(Warp *warp, const Op *op, const Place *place, uint32_t lane, Payload *payload);
void place_write(Warp *warp, const Op *op, const Place *place, uint32_t lane,
                 const Payload *payload);

/* payload->size says how much. An invalid lane loads zeros and stores nothing. */
void access_load(Warp *warp, const Op *op, PtxSpace space, const uint64_t addresses[LANES],
                 LaneMask lanes, Payload *payload);
void access_store(Warp *warp, const Op *op, PtxSpace space, const uint64_t addresses[LANES],
                  LaneMask lanes, const Payload *payload);

/* size bytes at a position in one lane's share, as a number. */
uint64_t payload_get(const Payload *payload, uint32_t lane, uint32_t position, uint32_t size,
                     Taint *taint);
void payload_set(Payload *payload, uint32_t lane, uint32_t position, uint32_t size, uint64_t value,
                 Taint taint);

/* The modes of OP_LOAD. */
enum { LOAD_SIGNED = 1 };

/* load_store.c: the best handler for the operation's shape. */
Handler access_handler(const Op *op, const Sim *sim);
bool uses_survey(const Op *op);

/* Between a payload and registers, op->element bytes to each. */
void payload_to_results(Warp *warp, const Op *op, const Payload *payload, bool is_signed);
void payload_from_sources(Warp *warp, const Op *op, uint32_t first, Payload *payload);

/* Once the results are set: taints those of lanes whose load is a finding if it is used. */
void access_finish_load(Warp *warp, const Op *op);

/* barred.c: place_near, for a load from a mapping that is only for reading. */
bool place_read_only(const Warp *warp, uint64_t address, Place *place, uint64_t *base);
/* NULL unless that is why the address cannot be used. */
Finding *describe_barred(const Warp *warp, const AccessRequest *request, uint64_t address);

/* faults.c */
void fault_no_object(Warp *warp, const AccessRequest *request, uint32_t lane);
void fault_in_object(Warp *warp, const AccessRequest *request, uint32_t lane, const Object *object,
                     int64_t offset);
Finding *describe_freed(const AccessRequest *request, const SimObject *object);
const char *access_verb(SimAccessKind kind);

#endif
