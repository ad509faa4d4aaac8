/* TMA: a box of a tensor moves to or from shared memory, where its rows lie one after another,
 * perhaps swizzled. What hangs over the tensor's edge is filled in on a load, and left out on a
 * store. In im2col mode the rows are pixels, taken in reading order through a batch of images. */
#include "sim/exec/bulk.h"
#include "sim/exec/handlers.h"
#include "sim/tensor_map.h"

#include <string.h>

enum { BOX_ALIGNMENT = 128, MAP_ALIGNMENT = 64 };

/* Pieces of a box, waiting to move together. */
typedef struct {
    Transfer transfer;
    TensorMap map;
    bool is_load;
    uint32_t element;
    uint32_t count;
    uint64_t global[LANES], shared[LANES];
    uint32_t inside[LANES]; /* how many of each one's bytes are within the tensor */
} Pieces;

static const char map_fix[] =
    "Make it with cuTensorMapEncodeTiled, check what that returns, and pass it by value as a "
    "const __grid_constant__ parameter. A map for one rank serves no other.";

static bool is_valid(const TensorMap *map, uint32_t rank)
{
    return map->last_dimension + 1 == rank && map->type < TENSOR_TYPES && map->swizzle <= 3 &&
           map->box[0] * tensor_element_bytes(map->type) % PIECE_BYTES == 0 &&
           tensor_box_is_valid(map);
}

static bool read_map(Pieces *pieces, uint64_t address)
{
    const Transfer *transfer = &pieces->transfer;
    Place place;
    uint64_t base = 0;
    /* Under -G, CUDA 12.0 copies even a __grid_constant__ parameter to the stack. */
    bool may_be_local = transfer->warp->block->program->kernel->ptx->is_debug;
    bool is_found = place_near(transfer->warp, address, &place, &base) &&
                    (place.object->base.space != PTX_LOCAL || may_be_local) &&
                    place.object->base.space != PTX_SHARED && !place.object->base.freed &&
                    address - base < place.object->base.size &&
                    place.object->base.size - (address - base) >= sizeof pieces->map;
    bool is_aligned = address % MAP_ALIGNMENT == 0;
    if (is_found) {
        is_aligned |= place.object->base.space == PTX_LOCAL; /* only the original need be */
        place.offsets[transfer->lane] = (uint32_t)(address - base);
        memcpy(&pieces->map, place.region->bytes + place_offset(&place, transfer->lane),
               sizeof pieces->map);
    }
    return transfer_require(transfer, is_found, FINDING_INVALID_POINTER, map_fix,
                            "the tensor map is not in a __grid_constant__ parameter, nor in "
                            "constant or global memory") &&
           transfer_require(transfer, is_aligned, FINDING_MISALIGNED,
                            "Keep it in a CUtensorMap, or align it to 64 bytes.",
                            "the tensor map is not on a 64-byte boundary") &&
           transfer_require(transfer, is_valid(&pieces->map, transfer->form->rank),
                            FINDING_INVALID_POINTER, map_fix,
                            "this is no tensor map, or not one with as many dimensions") &&
           transfer_require(
               transfer, !pieces->map.is_im2col == !transfer->form->is_im2col,
               FINDING_INVALID_POINTER,
               "An im2col copy takes a map from cuTensorMapEncodeIm2col, and any other "
               "one from cuTensorMapEncodeTiled.",
               "the tensor map was made for the other mode of copying");
}

/* A piece that the edge cuts is loaded an element at a time. */
static void load_part(Pieces *pieces, uint32_t piece, Payload *whole)
{
    uint32_t size = pieces->element;
    uint32_t count = pieces->inside[piece] / size;
    uint64_t addresses[LANES];
    Payload parts = {.size = size};
    FOR_LANES (lane)
        addresses[lane] = pieces->global[piece] + (uint64_t)lane * size;
    transfer_read(&pieces->transfer, addresses, (LaneMask)low_bits(count), &parts);
    for (uint32_t i = 0; i < count; i++) {
        Taint taint;
        uint64_t value = payload_get(&parts, i, 0, size, &taint);
        payload_set(whole, piece, i * size, size, value, taint);
    }
}

static void finish_loaded(const Pieces *pieces, uint32_t piece, Payload *payload)
{
    uint8_t *bytes = payload->bytes + (size_t)piece * PIECE_BYTES;
    uint32_t type = pieces->map.type;
    for (uint32_t at = 0; type >= TENSOR_TF32 && at < pieces->inside[piece]; at += 4) {
        uint32_t bits = 0;
        memcpy(&bits, bytes + at, sizeof bits);
        bool is_nan = (bits & INT32_MAX) > 0x7f800000;
        bits = is_nan ? 0x7fffe000 : (bits + 0xfff + (bits >> 13 & 1)) & 0xffffe000;
        memcpy(bytes + at, &bits, sizeof bits);
    }
    const uint16_t nan = 0x7ff7; /* in every float type, however many times it is repeated */
    for (uint32_t at = pieces->inside[piece]; pieces->map.fills_nan && at < PIECE_BYTES; at += 2)
        memcpy(bytes + at, &nan, sizeof nan);
}

static void move_pieces(Pieces *pieces)
{
    LaneMask all = (LaneMask)low_bits(pieces->count);
    LaneMask whole = 0;
    LaneMask cut = 0;
    FOR_LANES_IN (piece, all) {
        whole |= (LaneMask)(pieces->inside[piece] == PIECE_BYTES) << piece;
        cut |= (LaneMask)(pieces->inside[piece] % PIECE_BYTES != 0) << piece;
    }
    Payload payload;
    payload.size = PIECE_BYTES;
    if (pieces->is_load) {
        transfer_read(&pieces->transfer, pieces->global, whole, &payload);
        FOR_LANES_IN (piece, cut)
            load_part(pieces, piece, &payload);
        FOR_LANES_IN (piece, pieces->map.type >= TENSOR_TF32 ? all : all & ~whole)
            finish_loaded(pieces, piece, &payload);
        transfer_write(&pieces->transfer, pieces->shared, all, &payload);
    } else {
        /* The GPU stores such a piece whole, into the row's padding. */
        transfer_read(&pieces->transfer, pieces->shared, whole | cut, &payload);
        transfer_write(&pieces->transfer, pieces->global, whole | cut, &payload);
    }
    pieces->count = 0;
}

static int64_t coordinate(const Pieces *pieces, uint32_t dimension)
{
    return (int32_t)transfer_operand(&pieces->transfer, BULK_REST + dimension);
}

static uint32_t extent(const TensorMap *map, uint32_t dimension)
{
    return (map->box[dimension] + map->steps[dimension] - 1) / map->steps[dimension];
}

static uint64_t row_count(const TensorMap *map)
{
    uint64_t rows = 1;
    for (uint32_t d = 1; !map->is_im2col && d <= map->last_dimension; d++)
        rows *= extent(map, d);
    return map->is_im2col ? map->column.pixels : rows;
}

/* From one row's coordinates to the next's, as an odometer turns. */
static void advance(const Pieces *pieces, int64_t *at)
{
    const TensorMap *map = &pieces->map;
    for (uint32_t d = 1; d <= map->last_dimension; d++) {
        at[d] += map->steps[d];
        if (d == map->last_dimension)
            return;
        const Margins *margins = &map->column.margins[d - 1];
        int64_t first = map->is_im2col ? margins->lower : coordinate(pieces, d);
        if (at[d] <
            (map->is_im2col ? (int64_t)map->sizes[d] + margins->upper : first + map->box[d]))
            return;
        at[d] = first;
    }
}

/* Where a filter's tap lies from the pixel. */
static int64_t im2col_offset(const Pieces *pieces, uint32_t dimension)
{
    uint32_t last = pieces->map.last_dimension;
    return pieces->map.is_im2col && dimension < last
               ? (uint16_t)transfer_operand(&pieces->transfer, BULK_REST + last + dimension)
               : 0;
}

static void add_row(Pieces *pieces, const int64_t *place, uint32_t shared)
{
    const TensorMap *map = &pieces->map;
    uint64_t address = map->address;
    bool is_inside = true;
    for (uint32_t d = 1; d <= map->last_dimension; d++) {
        int64_t index = place[d] + im2col_offset(pieces, d);
        is_inside &= index >= 0 && index < map->sizes[d];
        address += (uint64_t)index * map->pitches[d - 1];
    }
    int64_t start = coordinate(pieces, 0) * pieces->element;
    int64_t end = is_inside ? (int64_t)map->sizes[0] * pieces->element : 0;
    for (uint32_t at = 0; at < map->box[0] * pieces->element; at += PIECE_BYTES) {
        int64_t byte = start + at;
        uint32_t piece = pieces->count++;
        pieces->global[piece] = address + (uint64_t)byte;
        pieces->shared[piece] = swizzled(shared + at, PIECE_BYTES << map->swizzle, 0);
        pieces->inside[piece] = byte < 0 ? 0 : (uint32_t)CLAMP(end - byte, 0, PIECE_BYTES);
        if (pieces->count == LANES)
            move_pieces(pieces);
    }
}

static bool check_box(Pieces *pieces, uint32_t shared, uint64_t bytes)
{
    static const PtxType types[TENSOR_TYPES] = {PTX_U8,   PTX_U16, PTX_U32, PTX_S32, PTX_U64,
                                                PTX_S64,  PTX_F16, PTX_F32, PTX_F32, PTX_F64,
                                                PTX_BF16, PTX_F32, PTX_F32};
    Transfer *transfer = &pieces->transfer;
    uint32_t type = pieces->map.type;
    bool is_negative = false;
    for (uint32_t d = 0; d <= pieces->map.last_dimension; d++)
        is_negative |= coordinate(pieces, d) < 0;
    return transfer_require(transfer, shared % BOX_ALIGNMENT == 0, FINDING_MISALIGNED,
                            "Declare the tile __align__(128), or 1024 if it is swizzled, and keep "
                            "each stage's size a multiple of that.",
                            "a box in shared memory does not start on a 128-byte boundary") &&
           transfer_require(transfer, coordinate(pieces, 0) * pieces->element % PIECE_BYTES == 0,
                            FINDING_MISALIGNED,
                            "The first coordinate is the column, in elements. Round it down to a "
                            "multiple of 16 bytes, and take a wider box.",
                            "a box's rows do not start on 16-byte boundaries of the tensor") &&
           transfer_require(transfer, pieces->is_load || !is_negative, FINDING_OUT_OF_BOUNDS,
                            "Only a load may start before the tensor. Store the inner part alone.",
                            "a box is stored at a negative coordinate") &&
           transfer_require(transfer, bytes <= sim_gpu(transfer->warp->worker->sim)->shared_per_sm,
                            FINDING_OUT_OF_BOUNDS, "Make the tensor map with a smaller box.",
                            "a box is larger than all of shared memory") &&
           (!transfer->form->reduces ||
            transfer_reduce_as(transfer, types[type], type == TENSOR_F32 || type == TENSOR_TF32));
}

static void move_box(Pieces *pieces)
{
    Transfer *transfer = &pieces->transfer;
    const TensorMap *map = &pieces->map;
    pieces->is_load = transfer->form->to_space == PTX_SHARED;
    if (!read_map(pieces, transfer_operand(transfer, pieces->is_load ? BULK_FROM : BULK_TO)))
        return;
    if (map->interleave) {
        warp_unsupported(transfer->warp, transfer->op, "interleaved tensor maps");
        return;
    }
    pieces->element = tensor_element_bytes(map->type);
    uint32_t shared = (uint32_t)transfer_operand(transfer, pieces->is_load ? BULK_TO : BULK_FROM);
    uint32_t row_bytes = map->box[0] * pieces->element;
    uint32_t pitch = MAX(row_bytes, (uint32_t)PIECE_BYTES << map->swizzle);
    uint64_t rows = row_count(map);
    if (!check_box(pieces, shared, rows * pitch))
        return;
    int64_t place[TENSOR_MAX_RANK];
    for (uint32_t d = 0; d <= map->last_dimension; d++)
        place[d] = coordinate(pieces, d);
    for (uint32_t row = 0; row < rows; row++, advance(pieces, place))
        add_row(pieces, place, shared + row * pitch);
    move_pieces(pieces);
    transfer_end(transfer, (uint32_t)rows * row_bytes);
}

void run_tensor_copy(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    FOR_LANES_IN (lane, lanes->active) {
        Pieces pieces = {0};
        if (!warp->worker->ended && transfer_begin(&pieces.transfer, warp, OP_OF(operands), lane))
            move_box(&pieces);
    }
}

/* Each lane moves a word. */
void run_tensor_map_copy(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    const BulkForm *form = op->data;
    uint64_t addresses[2][LANES];
    for (uint32_t side = BULK_TO; side <= BULK_FROM; side++)
        FOR_LANES_IN (lane, ALL_LANES)
            addresses[side][lane] = operand_get(warp, op, side, lane) +
                                    (uint64_t)form->offsets[side] + lane * sizeof(uint32_t);
    Payload words;
    words.size = sizeof(uint32_t);
    warp_sync(warp, op, SIM_SYNC_WARP, ALL_LANES, 0);
    access_load(warp, op, form->from_space, addresses[BULK_FROM], ALL_LANES, &words);
    access_store(warp, op, form->to_space, addresses[BULK_TO], ALL_LANES, &words);
    warp_sync(warp, op, SIM_SYNC_WARP, ALL_LANES, 0);
}
