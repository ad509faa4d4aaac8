/* A fragment moves in pieces: a lane's whole run where that is contiguous in memory, and otherwise
 * an element at a time. Each piece is an ordinary access by all 32 lanes. */
#include "sim/exec/fragments.h"

#include "sim/exec/access.h"
#include "sim/exec/undefined.h"

#include <string.h>

enum { ROW_BYTES = 16 };

typedef struct {
    const Fragment *fragment;
    bool across;
    uint32_t step; /* elements in a piece */
    uint64_t bases[LANES];
    const uint32_t *strides;
} Matrix;

/* The hardware lets some misaligned matrices pass, depending on the memory that they are in. */
static void check_alignment(Warp *warp, const Op *op, const Matrix *matrix)
{
    uint64_t stride_bits = (uint64_t)matrix->strides[0] * matrix->fragment->element_bits;
    bool start_is_off = matrix->bases[0] % ROW_BYTES;

    if ((start_is_off || stride_bits % (8 * (uint64_t)ROW_BYTES)) &&
        warp_first_at(warp, op->site, FINDING_MISALIGNED))
        warp_report(warp, 1,
                    finding_new(FINDING_MISALIGNED, op->site->line,
                                "Start each tile on a 32-byte boundary, and pad the leading "
                                "dimension to a multiple of 16 bytes: 8 halves or 4 floats.",
                                start_is_off
                                    ? "the matrix does not start on a 16-byte boundary"
                                    : "the matrix's rows are not a multiple of 16 bytes apart"));
}

static void check_uniform(Warp *warp, const Op *op, const Matrix *matrix)
{
    LaneMask odd = 0;
    for (uint32_t lane = 1; lane < LANES; lane++)
        odd |= (LaneMask)(matrix->bases[lane] != matrix->bases[0] ||
                          matrix->strides[lane] != matrix->strides[0])
               << lane;
    if (odd && warp_first_at(warp, op->site, FINDING_WARP_MASK))
        warp_report(warp, odd,
                    finding_new(FINDING_WARP_MASK, op->site->line,
                                "A warp loads or stores one matrix together. Find its tile from "
                                "the warp's number, threadIdx.x / 32, and not from the thread's.",
                                "the lanes give different pointers or leading dimensions"));
}

/* CUDA asks for 32 bytes, which today's GPUs do not insist on. Tiles 8 wide cannot all have it. */
static void check_start(Warp *warp, const Op *op, const Matrix *matrix)
{
    enum { DOCUMENTED_ALIGNMENT = 32 };
    if (matrix->bases[0] % DOCUMENTED_ALIGNMENT != ROW_BYTES ||
        !ptx_has_modifier(op->site->instruction, "m16n16k16") ||
        matrix->fragment->element_bits < 16 || !warp_first_at(warp, op->site, FINDING_MISALIGNED))
        return;
    Finding *finding = finding_new(FINDING_MISALIGNED, op->site->line,
                                   "Start each tile on a 32-byte boundary: a multiple of 16 halves "
                                   "or 8 floats.",
                                   "the matrix does not start on the 32-byte boundary that wmma "
                                   "requires");
    finding->is_warning = true;
    warp_report(warp, 1, finding);
}

static void find_matrix(Warp *warp, const Op *op, Matrix *matrix)
{
    matrix->fragment = op->data;
    matrix->across = op->operands.mode;
    matrix->step = matrix->across ? 1 : matrix->fragment->run;
    matrix->strides = lanes32(&warp->lanes, op->operands.at[op->destinations + 1]);
    access_addresses(warp, op, op->destinations, matrix->bases);
    check_alignment(warp, op, matrix);
    check_start(warp, op, matrix);
    check_uniform(warp, op, matrix);
}

static void piece_addresses(const Matrix *matrix, uint32_t element, uint64_t *addresses)
{
    FragmentPlace first = fragment_place(matrix->fragment, element, 0);
    uint32_t run = matrix->fragment->run, bits = matrix->fragment->element_bits;

    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint64_t row = first.row + lane / 4, column = first.column + lane % 4 * run;
        uint64_t index = matrix->across ? column * matrix->strides[lane] + row
                                        : row * matrix->strides[lane] + column;
        addresses[lane] = matrix->bases[lane] + index * bits / 8;
    }
}

/* Sets size bytes of one lane's result, from its byte `at` up, out of a lane's share of a payload.
 * The bytes below must be set first. */
ALWAYS_INLINE void deliver(Warp *warp, const Op *op, uint32_t result, uint32_t lane, uint32_t at,
                           const Payload *payload, uint32_t from, uint32_t position, uint32_t size)
{
    uint32_t reg = op->operands.at[result];
    uint8_t *to = (uint8_t *)lanes32(&warp->lanes, reg) + (size_t)lane * MAX(size, 4) + at;

    memcpy(to, payload->bytes + (size_t)from * payload->size + position, size);
    if (payload->undefined >> from & 1) {
        Taint taint, below = taint_get(warp, reg, lane);
        payload_get(payload, from, position, size, &taint);
        if (taint.bits)
            taint_set(warp, reg, lane,
                      (Taint){below.bits | taint.bits << 8 * at,
                              origin_merge(below.origin, taint.origin)});
    }
}

void run_wmma_load(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Matrix matrix;
    Payload payload;
    uint32_t strides[LANES];

    find_matrix(warp, op, &matrix);
    /* A destination may be the stride's own register. */
    matrix.strides = memcpy(strides, matrix.strides, sizeof strides);
    const Fragment *fragment = matrix.fragment;
    uint32_t bits = fragment->element_bits, per_register = fragment->per_register;
    uint32_t part = MIN(matrix.step, per_register), size = part * bits / 8;
    payload.size = matrix.step * bits / 8;

    for (uint32_t first = 0; first < fragment->elements; first += matrix.step) {
        uint64_t addresses[LANES];
        piece_addresses(&matrix, first, addresses);
        access_load(warp, op, op->space, addresses, ALL_LANES, &payload);
        for (uint32_t i = 0; i < matrix.step; i += part) {
            uint32_t at = (first + i) % per_register * bits / 8, position = i * bits / 8;
            for (uint32_t result = (first + i) / per_register; result < op->destinations;
                 result += fragment->elements / per_register) {
                if (!payload.undefined && size == payload.size && size >= 4) {
                    memcpy(lanes32(lanes, operands->at[result]), payload.bytes,
                           (size_t)LANES * size);
                    continue;
                }
                for (uint32_t lane = 0; size == 4 && lane < LANES; lane++)
                    deliver(warp, op, result, lane, 0, &payload, lane, position, 4);
                for (uint32_t lane = 0; size == 2 && lane < LANES; lane++)
                    deliver(warp, op, result, lane, at, &payload, lane, position, 2);
                for (uint32_t lane = 0; size != 4 && size != 2 && lane < LANES; lane++)
                    deliver(warp, op, result, lane, at, &payload, lane, position, size);
            }
        }
    }
    access_finish_load(warp, op);
}

void run_wmma_store(Lanes *lanes, const Operands *operands)
{
    enum { FIRST_VALUE = 2 };
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Matrix matrix;
    Payload payload;

    find_matrix(warp, op, &matrix);
    const Fragment *fragment = matrix.fragment;
    uint32_t size = fragment->element_bits / 8;
    payload.size = matrix.step * size;

    for (uint32_t first = 0; first < fragment->elements; first += matrix.step) {
        uint64_t addresses[LANES];
        payload.undefined = 0;
        for (uint32_t i = 0; i < matrix.step; i++) {
            uint32_t source = FIRST_VALUE + (first + i) / fragment->per_register;
            uint32_t shift = (first + i) % fragment->per_register * fragment->element_bits;
            for (uint32_t lane = 0; lane < LANES; lane++) {
                Taint taint = warp->tainted ? taint_of_operand(warp, op, source, lane) : (Taint){0};
                taint.bits = taint.bits >> shift & low_bits(fragment->element_bits);
                payload_set(&payload, lane, i * size, size,
                            operand_get(warp, op, source, lane) >> shift, taint);
            }
        }
        piece_addresses(&matrix, first, addresses);
        access_store(warp, op, op->space, addresses, ALL_LANES, &payload);
    }
}

/* Lanes 8i to 8i + 7 give the addresses of the rows of tile i. */
void run_ldmatrix(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint64_t addresses[LANES];
    Payload rows;

    rows.size = ROW_BYTES;
    access_addresses(warp, op, op->destinations, addresses);
    access_load(warp, op, op->space, addresses, (LaneMask)low_bits(8U * op->destinations), &rows);
    for (uint32_t tile = 0; tile < op->destinations; tile++) {
        if (!rows.undefined) {
            copy_tile(lanes32(lanes, operands->at[tile]), rows.bytes + tile * REGISTER_BYTES,
                      operands->mode);
            continue;
        }
        for (uint32_t lane = 0; lane < LANES; lane++) {
            if (!operands->mode) {
                deliver(warp, op, tile, lane, 0, &rows, 8 * tile + lane / 4, lane % 4 * 4, 4);
                continue;
            }
            for (uint32_t half = 0; half < 2; half++)
                deliver(warp, op, tile, lane, 2 * half, &rows, 8 * tile + lane % 4 * 2 + half,
                        lane / 4 * 2, 2);
        }
    }
    if (warp->suspect)
        warp->suspect = ALL_LANES;
    access_finish_load(warp, op);
}

void run_stmatrix(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    uint32_t tiles = op->count - 1U;
    uint64_t addresses[LANES];
    Payload rows;
    rows.size = ROW_BYTES;
    rows.undefined = 0;
    for (uint32_t tile = 0; tile < tiles; tile++) {
        uint32_t at = operands->at[1 + tile];
        copy_tile(rows.bytes + tile * REGISTER_BYTES, lanes32(lanes, at), operands->mode);
        FOR_LANES_IN (lane, warp->undefined[at / REGISTER_BYTES]) {
            for (uint32_t half = 0; half < 2; half++) {
                uint32_t row = lane / 4, column = lane % 4 * 2 + half;
                Taint taint = taint_of_operand(warp, op, 1 + tile, lane);
                taint.bits = taint.bits >> 16 * half & UINT16_MAX;
                payload_set(&rows, 8 * tile + (operands->mode ? column : row),
                            2 * (operands->mode ? row : column), 2,
                            operand_get(warp, op, 1 + tile, lane) >> 16 * half, taint);
            }
        }
    }
    access_addresses(warp, op, 0, addresses);
    access_store(warp, op, op->space, addresses, (LaneMask)low_bits(8 * tiles), &rows);
}
