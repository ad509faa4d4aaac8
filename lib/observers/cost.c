/* The rules of the memory system. They give what Nsight Compute counts on an H100 for every
 * pattern in tests/unit/access_patterns_h100.tsv. */
#include "observers/cost.h"

enum { WAVEFRONT_BYTES = BANKS * BANK_BYTES };

static uint32_t divide_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

void request_add(Request *request, const SimAccess *access)
{
    request->space = access->object->space;
    request->kind = access->kind;
    request->size = access->size;
    request->lanes |= access->lanes;
    FOR_LANES_IN (lane, access->lanes)
        request->addresses[lane] = access->object->address + access->offsets[lane];
}

/* The different addresses of some lanes, in rising order, which they mostly come in. */
static uint32_t distinct_addresses(const Request *request, LaneMask lanes, uint64_t *sorted)
{
    uint32_t count = 0;
    FOR_LANES_IN (lane, lanes) {
        uint64_t address = request->addresses[lane];
        uint32_t at = count;
        while (at > 0 && sorted[at - 1] > address)
            at--;
        if (at > 0 && sorted[at - 1] == address)
            continue;
        for (uint32_t i = count++; i > at; i--)
            sorted[i] = sorted[i - 1];
        sorted[at] = address;
    }
    return count;
}

/* How many aligned pieces of memory, of unit bytes each, these accesses touch. */
static uint32_t pieces_touched(const uint64_t *sorted, uint32_t count, uint32_t size, uint32_t unit)
{
    uint64_t pieces = 0;
    uint64_t next = 0; /* the first piece not yet counted */
    for (uint32_t i = 0; i < count; i++) {
        uint64_t end = (sorted[i] + size - 1) / unit + 1;
        pieces += end - MAX(next, sorted[i] / unit);
        next = end;
    }
    return (uint32_t)pieces;
}

static Cost global_cost(const Request *request)
{
    uint64_t sorted[LANES];
    uint32_t count = distinct_addresses(request, request->lanes, sorted);
    return (Cost){.actual = pieces_touched(sorted, count, request->size, SECTOR_BYTES),
                  .ideal = divide_up(count * request->size, SECTOR_BYTES)};
}

/* Local memory interleaves the lanes' words, so eight neighbours that use the same word of their
 * own share a sector. */
static Cost local_cost(const Request *request)
{
    enum { NEIGHBOURS = SECTOR_BYTES / BANK_BYTES };
    uint32_t words = divide_up(request->size, BANK_BYTES);
    Cost cost = {0};
    for (uint32_t first = 0; first < LANES; first += NEIGHBOURS) {
        uint64_t sorted[LANES];
        LaneMask lanes = request->lanes & ((1U << NEIGHBOURS) - 1) << first;
        uint32_t count = distinct_addresses(request, lanes, sorted);
        cost.actual += pieces_touched(sorted, count, request->size, BANK_BYTES);
        cost.ideal += lanes ? words : 0;
    }
    return cost;
}

static bool partners_agree(const Request *request, uint32_t distance)
{
    FOR_LANES_IN (lane, request->lanes) {
        uint32_t partner = lane ^ distance;
        if (request->lanes >> partner & 1 &&
            request->addresses[partner] != request->addresses[lane])
            return false;
    }
    return true;
}

/* A wavefront carries 128 bytes, so 8-byte accesses go by half-warps and 16-byte ones by quarters.
 * Groups are twice that size for a load whose lanes, in pairs, all want the same. */
uint32_t request_group_size(const Request *request)
{
    if (request->size <= BANK_BYTES)
        return LANES;
    uint32_t lanes = MAX(WAVEFRONT_BYTES / request->size, 1);
    bool paired =
        request->kind == SIM_LOAD && (partners_agree(request, 1) || partners_agree(request, 2));
    return paired ? 2 * lanes : lanes;
}

/* A bank yields one word per wavefront, to every lane that wants it. */
static uint32_t wavefronts(const Request *request, LaneMask lanes)
{
    uint64_t sorted[LANES];
    uint32_t count = distinct_addresses(request, lanes, sorted);
    uint32_t words_in_bank[BANKS] = {0};
    uint32_t most = 0;
    uint64_t word = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t last = (sorted[i] + request->size - 1) / BANK_BYTES;
        for (word = MAX(word, sorted[i] / BANK_BYTES); word <= last; word++) {
            uint32_t words = ++words_in_bank[word % BANKS];
            most = MAX(most, words);
        }
    }
    return most;
}

static Cost shared_cost(const Request *request)
{
    uint32_t group_size = request_group_size(request);
    Cost cost = {0};
    for (uint32_t first = 0; first < LANES; first += group_size) {
        LaneMask lanes = request->lanes & (ALL_LANES >> (LANES - group_size)) << first;
        cost.actual += wavefronts(request, lanes);
        cost.ideal += lanes != 0;
    }
    return cost;
}

Cost request_cost(const Request *request)
{
    uint64_t sorted[LANES];
    Cost cost;
    if (request->space == PTX_SHARED)
        cost = shared_cost(request);
    else if (request->space == PTX_LOCAL)
        cost = local_cost(request);
    else if (request->space == PTX_CONST)
        cost = (Cost){.actual = distinct_addresses(request, request->lanes, sorted), .ideal = 1};
    else
        cost = global_cost(request);
    if (request->kind == SIM_UPDATE)
        cost.collisions = (uint32_t)__builtin_popcount(request->lanes) -
                          distinct_addresses(request, request->lanes, sorted);
    return cost;
}

Cost dense_cost(const SimAccess *access)
{
    uint64_t start = access->object->address + access->offsets[0];
    uint32_t bytes = LANES * access->size;
    if (access->object->space == PTX_SHARED) {
        uint32_t groups = divide_up(bytes, WAVEFRONT_BYTES);
        return (Cost){.actual = groups, .ideal = groups};
    }
    if (access->object->space == PTX_GLOBAL)
        return (Cost){.actual = pieces_touched(&start, 1, bytes, SECTOR_BYTES),
                      .ideal = bytes / SECTOR_BYTES};
    Request request = {0};
    request_add(&request, access);
    return request_cost(&request);
}
