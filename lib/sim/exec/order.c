#include "sim/exec/order.h"

#include <string.h>

enum { SHUFFLE_ROUNDS = 4 };

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const uint8_t *)bytes + at, MIN(sizeof word, size - at));
        hash = hash_mix(hash, word);
    }
    return hash;
}

/* Each step maps numbers of this many bits one to one. */
static uint64_t scramble(uint64_t number, uint32_t bits, uint64_t seed)
{
    for (uint64_t round = 1; round <= SHUFFLE_ROUNDS; round++) {
        seed = hash_mix(seed, round);
        number = (number * (seed >> 32 | 1) + seed) & low_bits(bits);
        number ^= number >> (bits + 1) / 2;
    }
    return number;
}

uint64_t order_pick(SimOrder order, uint64_t seed, uint64_t count, uint64_t position)
{
    if (order == SIM_IN_ORDER)
        return position;
    if (order == SIM_REVERSED)
        return count - 1 - position;
    /* Walking on until the number is in range again keeps the map one to one, with no table. */
    do
        position = scramble(position, g_bit_storage(count), seed);
    while (position >= count);
    return position;
}

const MaskOrder *mask_order_init(MaskOrder *storage, SimOrder order, uint64_t seed)
{
    if (order == SIM_IN_ORDER)
        return NULL;
    for (uint32_t position = 0; position < LANES; position++) {
        uint8_t member = (uint8_t)order_pick(order, seed, LANES, position);
        storage->member[position] = member;
        storage->position[member] = (uint8_t)position;
    }
    return storage;
}

uint32_t mask_order_positions(const MaskOrder *order, uint32_t mask)
{
    uint32_t positions = 0;
    FOR_LANES_IN (member, mask)
        positions |= 1U << order->position[member];
    return positions;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

GArray *blocks_corners_first(SimDim grid, uint64_t most, uint64_t seed)
{
    enum { CORNERS = 8 };
    uint64_t count = sim_dim_volume(grid);
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint64_t i = 0; chosen->len < most; i++) {
        uint64_t x = i & 1 ? 0 : grid.x - 1;
        uint64_t y = i & 2 ? 0 : grid.y - 1;
        uint64_t z = i & 4 ? 0 : grid.z - 1;
        uint64_t number = i < CORNERS ? (z * grid.y + y) * grid.x + x
                                      : order_pick(SIM_SHUFFLED, seed, count, i - CORNERS);
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(number)))
            g_array_append_val(chosen, number);
    }
    return chosen;
}

GArray *sim_spread_blocks(SimDim grid, uint64_t most, uint64_t seed)
{
    if (sim_dim_volume(grid) <= most)
        return NULL;
    GArray *chosen = blocks_corners_first(grid, most, seed);
    g_array_sort(chosen, compare_numbers);
    return chosen;
}
