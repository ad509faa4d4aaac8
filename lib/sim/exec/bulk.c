/* cp.async.bulk and cp.reduce.async.bulk of plain bytes; st.async and red.async. */
#include "sim/exec/bulk.h"

#include "sim/exec/cluster.h"
#include "sim/exec/handlers.h"
#include "sim/exec/pending.h"
#include "sim/exec/undefined.h"

uint64_t transfer_operand(const Transfer *transfer, uint32_t operand)
{
    uint64_t value = operand_get(transfer->warp, transfer->op, operand, transfer->lane);
    value += operand < BULK_BLOCKS ? (uint64_t)transfer->form->offsets[operand] : 0;
    return value & low_bits(transfer->op->bits[operand]);
}

bool transfer_require(const Transfer *transfer, bool holds, FindingKind kind, const char *fix,
                      const char *message)
{
    if (holds)
        return true;
    warp_report(transfer->warp, 1U << transfer->lane,
                finding_new(kind, transfer->op->site->line, fix, "%s", message));
    warp_halt(transfer->warp,
              kind == FINDING_MISALIGNED ? SIM_MISALIGNED_ADDRESS : SIM_ILLEGAL_ADDRESS);
    return false;
}

static bool add_target(Transfer *transfer, uint32_t rank)
{
    uint64_t address = transfer_operand(transfer, BULK_MBARRIER);
    if (transfer->form->is_multicast)
        address = cluster_address(transfer->warp->block, (uint32_t)address, rank);
    uint32_t index = transfer->target_count++;
    MbarrierPlace *mbarrier = &transfer->targets[index].mbarrier;
    if (!mbarrier_find(transfer->warp, transfer->op, transfer->form->mbarrier_space, address,
                       transfer->lane, mbarrier))
        return false;
    transfer->targets[index].rank = rank;
    transfer->targets[index].writing = transfer->reading = (SimPending){
        SIM_QUEUE_MBARRIER, transfer->warp->base.index, transfer->lane, .barrier = mbarrier->key};
    return true;
}

bool transfer_begin(Transfer *transfer, Warp *warp, const Op *op, uint32_t lane)
{
    const BulkForm *form = op->data;
    *transfer = (Transfer){.warp = warp, .op = op, .form = form, .lane = lane};
    if (!form->has_mbarrier) {
        transfer->reading = pending_issue(warp, SIM_QUEUE_BULK_READS, lane);
        transfer->targets[transfer->target_count++].writing = transfer->reading;
        transfer->targets->writing.queue = SIM_QUEUE_BULK_WRITES;
        return true;
    }
    uint32_t ranks = form->is_multicast ? (uint16_t)transfer_operand(transfer, BULK_BLOCKS) : 1;
    FOR_LANES_IN (rank, ranks)
        if (!add_target(transfer, rank))
            return false;
    return ranks != 0;
}

bool transfer_reduce_as(Transfer *transfer, PtxType type, bool keeps_subnormals)
{
    PtxInstruction typed = *transfer->op->site->instruction;
    typed.types[0] = type;
    /* As shared memory's adders do. */
    transfer->reduce =
        isa_select_atomic(&typed, keeps_subnormals ? PTX_SHARED : transfer->form->to_space);
    transfer->element = ptx_type_bits(type) / 8;
    return transfer_require(transfer, transfer->reduce, FINDING_API_MISUSE,
                            "PTX lists the element types that each reduction takes.",
                            "this reduction does not exist for the tensor's type of element");
}

void transfer_read(Transfer *transfer, const uint64_t from[LANES], LaneMask lanes, Payload *payload)
{
    transfer->warp->issuing = &transfer->reading;
    access_load(transfer->warp, transfer->op, transfer->form->from_space, from, lanes, payload);
    transfer->warp->issuing = NULL;
}

static void reduce_lane(const Transfer *transfer, const Place *place, uint32_t lane,
                        const Payload *payload)
{
    Payload sums;
    sums.size = payload->size;
    sums.undefined = 0;
    place_read(transfer->warp, transfer->op, place, lane, &sums);
    for (uint32_t at = 0; at < payload->size; at += transfer->element) {
        Taint old;
        Taint more;
        uint64_t sum =
            transfer->reduce->one(payload_get(&sums, lane, at, transfer->element, &old),
                                  payload_get(payload, lane, at, transfer->element, &more), 0);
        Origin origin = origin_merge(old.origin, more.origin);
        payload_set(&sums, lane, at, transfer->element, sum,
                    origin ? (Taint){UINT64_MAX, origin | ORIGIN_COMPUTED} : (Taint){0});
    }
    place_write(transfer->warp, transfer->op, place, lane, &sums);
}

static void reduce(const Transfer *transfer, const uint64_t to[LANES], LaneMask lanes,
                   const Payload *payload)
{
    Warp *warp = transfer->warp;
    const Op *op = transfer->op;
    AccessRequest request = {op,    SIM_UPDATE, transfer->form->to_space, to, payload->size,
                             lanes, false};
    Place place;
    warp->worker->changes++;
    while (request_next(warp, &request, &place) &&
           place_prepare_write(warp, op, &place, payload->size)) {
        place_announce(warp, op, &place, SIM_UPDATE, payload->size, NULL);
        FOR_LANES_IN (lane, place.lanes)
            reduce_lane(transfer, &place, lane, payload);
    }
}

void transfer_write(Transfer *transfer, const uint64_t to[LANES], LaneMask lanes,
                    const Payload *payload)
{
    Warp *warp = transfer->warp;
    for (uint32_t i = 0; i < transfer->target_count; i++) {
        uint64_t mapped[LANES];
        FOR_LANES (lane)
            mapped[lane] =
                transfer->form->is_multicast
                    ? cluster_address(warp->block, (uint32_t)to[lane], transfer->targets[i].rank)
                    : to[lane];
        warp->issuing = &transfer->targets[i].writing;
        if (transfer->reduce)
            reduce(transfer, mapped, lanes, payload);
        else
            access_store(warp, transfer->op, transfer->form->to_space, mapped, lanes, payload);
    }
    warp->issuing = NULL;
}

void transfer_end(Transfer *transfer, uint32_t bytes)
{
    for (uint32_t i = 0; transfer->form->has_mbarrier && i < transfer->target_count; i++)
        mbarrier_deliver(transfer->warp, transfer->op, &transfer->targets[i].mbarrier,
                         transfer->lane, bytes);
}

static bool begin_typed(Transfer *transfer, Warp *warp, const Op *op, uint32_t lane)
{
    return !warp->worker->ended && transfer_begin(transfer, warp, op, lane) &&
           (!transfer->form->reduces ||
            transfer_reduce_as(transfer, op->site->instruction->types[0], false));
}

static void copy_bytes(Transfer *transfer)
{
    uint64_t size = transfer_operand(transfer, BULK_SIZE);
    uint64_t to = transfer_operand(transfer, BULK_TO);
    uint64_t from = transfer_operand(transfer, BULK_FROM);
    if (!transfer_require(transfer, (size | to | from) % PIECE_BYTES == 0, FINDING_MISALIGNED,
                          "Align both arrays to 16 bytes, and copy any odd bytes at the end with "
                          "ordinary loads and stores.",
                          size % PIECE_BYTES
                              ? "a bulk copy's size is not a multiple of 16 bytes"
                              : "a bulk copy does not start on a 16-byte boundary") ||
        !transfer_require(transfer, size <= sim_gpu(transfer->warp->worker->sim)->shared_per_sm,
                          FINDING_OUT_OF_BOUNDS, "Its size is in bytes, and is not negative.",
                          "a bulk copy is larger than all of shared memory"))
        return;
    Payload payload;
    payload.size = PIECE_BYTES;
    for (uint64_t done = 0; done < size; done += (uint64_t)LANES * PIECE_BYTES) {
        uint64_t sources[LANES];
        uint64_t destinations[LANES];
        FOR_LANES (lane) {
            sources[lane] = from + done + (uint64_t)lane * PIECE_BYTES;
            destinations[lane] = to + done + (uint64_t)lane * PIECE_BYTES;
        }
        LaneMask lanes = (LaneMask)low_bits((uint32_t)(size - done) / PIECE_BYTES);
        transfer_read(transfer, sources, lanes, &payload);
        transfer_write(transfer, destinations, lanes, &payload);
    }
    transfer_end(transfer, (uint32_t)size);
}

void run_bulk_copy(Lanes *lanes, const Operands *operands)
{
    Transfer transfer;
    FOR_LANES_IN (lane, lanes->active)
        if (begin_typed(&transfer, WARP_OF(lanes), OP_OF(operands), lane))
            copy_bytes(&transfer);
}

void run_async_store(Lanes *lanes, const Operands *operands)
{
    Transfer transfer;
    Payload payload;
    payload_from_sources(WARP_OF(lanes), OP_OF(operands), BULK_REST, &payload);
    FOR_LANES_IN (lane, lanes->active) {
        if (!begin_typed(&transfer, WARP_OF(lanes), OP_OF(operands), lane))
            continue;
        uint64_t to[LANES] = {0};
        to[lane] = transfer_operand(&transfer, BULK_TO);
        transfer_write(&transfer, to, 1U << lane, &payload);
        transfer_end(&transfer, payload.size);
    }
}
