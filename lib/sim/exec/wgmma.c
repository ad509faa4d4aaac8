/* The four warps wait for one another, which orders nothing, and the last works out the whole
 * product at once. Its reads of shared memory stay pending until any of them has waited. */
#include "sim/exec/wgmma.h"

#include "sim/exec/access.h"
#include "sim/exec/pending.h"
#include "sim/exec/undefined.h"
#include "sim/isa/fragment.h"
#include "sim/isa/sparse.h"
#include "sim/tensor_map.h"

#include <string.h>

enum { CHUNK = 16, PIECES_ALONG_K = 2, PIECES_AT_ONCE = 4, ADDRESS_BITS = 18 };

/* Rows of a factor in the form of registers, and where any undefined ones come from. */
typedef struct {
    _Alignas(64) uint32_t pieces[2][PIECES_ALONG_K][LANES];
    Origin origins[TILE_ROWS];
    bool has_undefined;
} Rows;

/* ---- Factors in shared memory ---- */

typedef struct {
    uint32_t start, leading, stride; /* in bytes */
    uint32_t span, first_line;       /* of the swizzle */
    bool is_transposed;
} Layout;

/* A descriptor has only an address's low bits, which tell a kernel's arrays apart all the same. */
static uint32_t full_address(const Warp *warp, uint32_t low)
{
    uint32_t nearest = 0;
    uint32_t least_distance = UINT32_MAX;
    for (uint32_t slot = 1; slot < warp->block->program->shared->len; slot++) {
        const SimObject *object = &worker_shared_object(warp->worker, slot)->base;
        uint32_t address = (uint32_t)(object->address - SHARED_WINDOW);
        uint32_t distance = low - (address & (uint32_t)low_bits(ADDRESS_BITS));
        if (object->size && distance < least_distance) {
            least_distance = distance;
            nearest = address + distance;
        }
    }
    return nearest;
}

static Layout layout_of(Warp *warp, uint32_t source, bool is_transposed)
{
    const Op *op = warp->product;
    uint64_t descriptor = operand_get(warp, op, op->destinations + source, 0);
    uint32_t swizzle = (uint32_t)(descriptor >> 62);
    return (Layout){full_address(warp, (descriptor & 0x3fff) * CHUNK),
                    (descriptor >> 16 & 0x3fff) * CHUNK,
                    (descriptor >> 32 & 0x3fff) * CHUNK,
                    swizzle ? 256U >> swizzle : CHUNK,
                    descriptor >> 49 & 7,
                    is_transposed};
}

/* Of one line of the piece that has rows from 8 * band and the given 16 bytes of k. A line is a
 * row, or if the factor is transposed, one k of all eight. */
static uint32_t line_address(const Layout *layout, uint32_t band, uint32_t piece, uint32_t line)
{
    uint32_t chunks = layout->span / CHUNK;
    uint32_t offset =
        layout->is_transposed && chunks > 1
            ? band / chunks * layout->leading + band % chunks * CHUNK + piece * layout->stride
            : band * layout->stride + piece / chunks * layout->leading + piece % chunks * CHUNK;
    return swizzled(layout->start + offset + line * layout->span, layout->span, layout->first_line);
}

static void note_undefined_rows(const Payload *lines, bool is_transposed, Rows *rows)
{
    rows->has_undefined = true;
    FOR_LANES_IN (line, lines->undefined) {
        for (uint32_t byte = 0; byte < CHUNK; byte++) {
            Origin *row = &rows->origins[line / 16 * 8 + (is_transposed ? byte / 2 : line % 8)];
            *row = origin_merge(*row, lines->origins[line * CHUNK + byte]);
        }
    }
}

/* One or two bands of eight rows, from this piece of k on. */
static void load_rows(Warp *warp, const Layout *layout, uint32_t band, uint32_t bands,
                      uint32_t first, Rows *rows)
{
    uint64_t addresses[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        addresses[lane] = line_address(layout, band + lane / 16, first + lane / 8 % 2, lane % 8);
    Payload lines;
    lines.size = CHUNK;
    access_load(warp, warp->product, PTX_SHARED, addresses, (LaneMask)low_bits(16 * bands), &lines);
    for (size_t piece = 0; piece < PIECES_AT_ONCE; piece++)
        copy_tile(rows->pieces[piece / 2][piece % 2], lines.bytes + piece * REGISTER_BYTES,
                  layout->is_transposed);
    if (lines.undefined)
        note_undefined_rows(&lines, layout->is_transposed, rows);
}

static void take_registers(Warp *warp, Rows *rows)
{
    const Op *op = warp->product;
    for (uint32_t i = 0; i < PIECES_AT_ONCE; i++) {
        uint32_t operand = op->destinations + WGMMA_A + i;
        memcpy(rows->pieces[i % 2][i / 2], lanes32(&warp->lanes, op->operands.at[operand]),
               REGISTER_BYTES);
        FOR_LANES_IN (lane, warp->undefined[op->operands.at[operand] / REGISTER_BYTES]) {
            Origin *row = &rows->origins[i % 2 * 8 + lane / 4];
            *row = origin_merge(*row, taint_of_operand(warp, op, operand, lane).origin);
            rows->has_undefined = true;
        }
    }
}

/* ---- Sums ---- */

/* One warp's 16 rows. */
typedef struct {
    Warp *warp;
    Rows a;
    TallFactor unpacked;
    uint32_t first_sum; /* among the operands */
    bool keeps_sums;
    SparseFactor sparse;
} Share;

static uint32_t *sum_register(const Share *share, uint32_t index)
{
    return lanes32(&share->warp->lanes, share->warp->product->operands.at[index]);
}

/* Afterwards the results hold the addends. The two differ only where a copy has been optimised
 * away, and then an addend may be a result that comes before it. */
static void prepare_sums(const Share *share)
{
    Warp *warp = share->warp;
    const Op *op = warp->product;
    const uint32_t *at = op->operands.at;
    for (uint32_t i = 0; !share->keeps_sums && i < op->destinations; i++) {
        memset(sum_register(share, i), 0, REGISTER_BYTES);
        taint_clear(warp, at[i], ALL_LANES);
    }
    if (!share->keeps_sums || memcmp(at, at + share->first_sum, op->destinations * sizeof *at) == 0)
        return;
    typedef struct {
        uint32_t bits[LANES];
        Taint taints[LANES];
    } Saved;
    g_autofree Saved *saved = g_new(Saved, op->destinations);
    for (uint32_t i = 0; i < op->destinations; i++) {
        memcpy(saved[i].bits, sum_register(share, share->first_sum + i), REGISTER_BYTES);
        FOR_LANES_IN (lane, warp->tainted ? ALL_LANES : 0)
            saved[i].taints[lane] = taint_get(warp, at[share->first_sum + i], lane);
    }
    bool was_tainted = warp->tainted;
    for (uint32_t i = 0; i < op->destinations; i++) {
        memcpy(sum_register(share, i), saved[i].bits, REGISTER_BYTES);
        FOR_LANES_IN (lane, was_tainted ? ALL_LANES : 0)
            taint_set(warp, at[i], lane, saved[i].taints[lane]);
    }
}

static void spread_undefined(const Share *share, uint32_t first, uint32_t count,
                             const Origin *columns)
{
    Warp *warp = share->warp;
    const Op *op = warp->product;
    for (uint32_t i = 0; i < count; i++) {
        FOR_LANES_IN (lane, ALL_LANES) {
            const Origin *pair = &columns[lane % 4 * 2];
            Origin origin = count == 2 ? origin_merge(pair[0], pair[1]) : pair[i % 2];
            origin = origin_merge(origin, share->a.origins[2 * i / count * 8 + lane / 4]);
            origin = origin_merge(taint_of_operand(warp, op, first + i, lane).origin, origin);
            if (op->flags & OP_TAGS)
                origin = op->flags & OP_UNTAGS ? 0 : ORIGIN_TAG;
            if (origin)
                taint_set(warp, op->operands.at[first + i], lane,
                          (Taint){UINT32_MAX, origin | ORIGIN_COMPUTED});
        }
    }
}

static void count_common_bits(const Rows *a, const uint32_t (*b)[LANES], uint32_t *const *sums)
{
    for (uint32_t i = 0; i < 4; i++)
        for (uint32_t lane = 0; lane < LANES; lane++)
            for (uint32_t k = 0; k < PIECES_ALONG_K * PIECE_WORDS; k++)
                sums[i][lane] +=
                    (uint32_t)__builtin_popcount(a->pieces[i / 2][k / 4][lane / 4 * 4 + k % 4] &
                                                 b[k / 4][(lane % 4 * 2 + i % 2) * 4 + k % 4]);
}

/* A sparse product's B is twice as deep, and b is then its two halves. */
static void multiply_band(const TensorCore *core, const Share *shares, uint32_t band, const Rows *b)
{
    const WgmmaForm *form = shares->warp->product->data;
    const uint32_t(*pieces)[LANES] = b->pieces[band % 2];
    const Rows *last = b + form->is_sparse;
    const uint32_t *const all[] = {pieces[0], pieces[1], last->pieces[band % 2][0],
                                   last->pieces[band % 2][1]};
    uint32_t count = sum_registers(form->sum.result);
    NarrowFactor unpacked;
    if (form->b.type != PTX_B1)
        core->unpack_narrow(&unpacked, &form->b, all);
    for (const Share *share = shares; share < shares + WARPGROUP; share++) {
        uint32_t *sums[4];
        for (uint32_t i = 0; i < 4; i++)
            sums[i] = sum_register(share, band * count + i % count);
        const uint32_t *const *addends = (const uint32_t *const *)sums;
        if (form->b.type == PTX_B1)
            count_common_bits(&share->a, pieces, sums);
        else if (form->is_sparse)
            sparse_multiply(core, &form->sum, &share->sparse, &form->b, all, addends, sums);
        else
            core->multiply(&form->sum, &share->unpacked, &unpacked, addends, sums);
        for (const Rows *half = b; half <= last; half++)
            if (half->has_undefined || share->a.has_undefined || share->warp->tainted ||
                share->warp->product->flags & OP_TAGS)
                spread_undefined(share, band * count, count, half->origins + (size_t)band % 2 * 8);
    }
}

static void begin_share(const TensorCore *core, Share *share, Warp *warp)
{
    const Op *op = warp->product;
    const WgmmaForm *form = op->data;
    share->warp = warp;
    share->first_sum = op->destinations + WGMMA_A + (form->is_a_in_registers ? PIECES_AT_ONCE : 1U);
    share->keeps_sums = operand_get(warp, op, op->destinations + WGMMA_KEEPS_SUMS, 0);
    share->a = (Rows){0};
    if (form->is_a_in_registers) {
        take_registers(warp, &share->a);
    } else {
        Layout layout = layout_of(warp, WGMMA_A, form->is_a_transposed);
        load_rows(warp, &layout, warp->base.index % WARPGROUP * 2, 2, 0, &share->a);
    }
    const Rows *a = &share->a;
    if (form->a.type != PTX_B1)
        core->unpack_tall(&share->unpacked, &form->a,
                          (const uint32_t *[]){a->pieces[0][0], a->pieces[1][0], a->pieces[0][1],
                                               a->pieces[1][1]});
    if (form->is_sparse) {
        uint32_t metadata = op->operands.at[share->first_sum + op->destinations];
        share->sparse =
            (SparseFactor){&share->unpacked, lanes32(&warp->lanes, metadata), form->selector};
    }
    prepare_sums(share);
}

static void multiply(Warp *const *warps)
{
    const TensorCore core = tensor_core(warps[0]->worker->sim->level);
    const WgmmaForm *form = warps[0]->product->data;
    Share shares[WARPGROUP];
    SimPending pendings[WARPGROUP];
    for (uint32_t w = 0; w < WARPGROUP; w++) {
        pendings[w] = pending_issue(warps[w], SIM_QUEUE_PRODUCTS, 0);
        warps[w]->issuing = &pendings[w];
        const WgmmaForm *own = warps[w]->product->data;
        for (uint64_t sets = own->sum_sets; sets; sets &= sets - 1)
            pending_sums(warps[w])[__builtin_ctzll(sets)] =
                (SumsInFlight){warps[w]->product, pendings[w].number};
        begin_share(&core, &shares[w], warps[w]);
    }
    /* The warps take turns to read B, so that it is read once and yet each must have waited. */
    Layout layout = layout_of(warps[0], WGMMA_B, form->is_b_transposed);
    uint32_t bands = form->columns / TILE_COLUMNS;
    /* A rehearsal has to see the reads, but nothing in it depends on the sums. */
    bool wants_sums = !warps[0]->worker->sim->stage;
    for (uint32_t band = 0; band < bands; band += 2) {
        Rows b[2];
        for (uint32_t half = 0; half <= form->is_sparse; half++) {
            b[half] = (Rows){0};
            load_rows(warps[band / 2 % WARPGROUP], &layout, band, MIN(bands - band, 2),
                      half * PIECES_ALONG_K, &b[half]);
        }
        for (uint32_t next = band; wants_sums && next < MIN(band + 2, bands); next++)
            multiply_band(&core, shares, next, b);
    }
    for (uint32_t w = 0; w < WARPGROUP; w++) {
        warps[w]->issuing = NULL;
        warps[w]->product = NULL;
    }
}

/* ---- Meeting ---- */

static void report_partial_group(Warp *warp, const Op *op)
{
    warp_report(warp, ALL_LANES,
                finding_new(FINDING_WARP_MASK, op->site->line,
                            "Threads 0 to 127 must all run the same wgmma, as must 128 to 255, and "
                            "so on. Keep it out of branches that differ within such a group.",
                            "wgmma needs all four warps of a warpgroup"));
    warp_halt(warp, SIM_HUNG);
}

void run_wgmma_fence(Lanes *lanes, const Operands *operands)
{
    (void)operands;
    pending_fence_products(WARP_OF(lanes));
}

/* Only the first fence is asked for: the compiler moves uses of registers across the later ones. */
static void check_fenced(Warp *warp, const Op *op)
{
    if (pending_has_fenced_products(warp) || !warp_first_at(warp, op->site, FINDING_RACE))
        return;
    warp_report(warp, ALL_LANES,
                finding_new(FINDING_RACE, op->site->line,
                            "Begin each batch of products with wgmma.fence, which orders it after "
                            "the threads' own use of its registers.",
                            "starts a wgmma with no wgmma.fence before it"));
}

void run_wgmma(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    Block *block = warp->block;
    uint32_t first = warp->base.index - warp->base.index % WARPGROUP;
    uint32_t group = (uint32_t)low_bits(WARPGROUP) << first;
    bool is_whole = (block->live & group) == group;
    bool is_last = true;
    check_fenced(warp, op);
    warp->product = warp->barrier = op;
    FOR_LANES_IN (index, block->live & group) {
        const Op *other = block->warps[index]->product;
        is_last &= other != NULL;
        is_whole &=
            !other || (other->count == op->count && strcmp(other->site->instruction->mnemonic,
                                                           op->site->instruction->mnemonic) == 0);
    }
    if (!is_whole) {
        report_partial_group(warp, op);
    } else if (is_last) {
        multiply(block->warps + first);
        block->runnable |= group;
    } else {
        block->runnable &= ~(1U << warp->base.index);
        warp->state = WARP_BLOCKED;
    }
}

void run_use_sums(Lanes *lanes, const Operands *operands)
{
    Warp *warp = WARP_OF(lanes);
    const Op *op = OP_OF(operands);
    for (uint64_t sets = operands->mode; sets; sets &= sets - 1) {
        SumsInFlight sums = pending_sums(warp)[__builtin_ctzll(sets)];
        if (!sums.product || pending_is_done(warp, SIM_QUEUE_PRODUCTS, sums.number) ||
            !warp_first_at(warp, op->site, FINDING_RACE))
            continue;
        Finding *finding = finding_new(
            FINDING_RACE, op->site->line,
            "After the last wgmma, run wgmma.commit_group and then wgmma.wait_group with a count "
            "that leaves none of these products pending, usually 0.",
            "uses wgmma's accumulators before waiting for it");
        finding->other = sums.product->site->line;
        finding->note = g_strdup("the product starts here, and may still be running");
        finding->subject = (uintptr_t)sums.product->site->function;
        warp_report(warp, lanes->active, finding);
    }
}
