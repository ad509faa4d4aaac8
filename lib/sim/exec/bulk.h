/* What one thread asks of the copy engine. It moves in pieces, as ordinary accesses whose lanes
 * stand for no thread, so bounds, undefined bytes and races are dealt with as for any other. */
#ifndef WARPSCHOOL_SIM_EXEC_BULK_H
#define WARPSCHOOL_SIM_EXEC_BULK_H

#include "sim/exec/access.h"
#include "sim/exec/mbarrier.h"
#include "sim/isa/isa.h"

enum { PIECE_BYTES = 16 };

/* The data of a bulk operation. Each has all these operands, then any coordinates or values. */
enum { BULK_TO, BULK_FROM, BULK_SIZE, BULK_MBARRIER, BULK_BLOCKS, BULK_REST };

typedef struct {
    PtxSpace to_space, from_space, mbarrier_space;
    int64_t offsets[BULK_BLOCKS];
    bool has_mbarrier, is_multicast;
    uint32_t rank;  /* of the tensor, if one side is a tensor map's address; or 0 */
    bool is_im2col; /* then an offset for each dimension of the image follows the coordinates */
    bool reduces;
} BulkForm;

typedef struct {
    Warp *warp;
    const Op *op;
    const BulkForm *form;
    uint32_t lane;
    SimPending reading;
    uint32_t target_count;
    struct {
        uint32_t rank;
        SimPending writing;
        MbarrierPlace mbarrier;
    } targets[GPU_MAX_CLUSTER];
    const IsaAtomic *reduce; /* NULL for a plain copy */
    uint32_t element;        /* bytes that it combines at a time */
} Transfer;

uint64_t transfer_operand(const Transfer *transfer, uint32_t operand);

/* False after a finding. */
bool transfer_begin(Transfer *transfer, Warp *warp, const Op *op, uint32_t lane);
bool transfer_reduce_as(Transfer *transfer, PtxType type, bool keeps_subnormals);
bool transfer_require(const Transfer *transfer, bool holds, FindingKind kind, const char *fix,
                      const char *message);

void transfer_read(Transfer *transfer, const uint64_t from[LANES], LaneMask lanes,
                   Payload *payload);
void transfer_write(Transfer *transfer, const uint64_t to[LANES], LaneMask lanes,
                    const Payload *payload);
void transfer_end(Transfer *transfer, uint32_t bytes);

#endif
