/* Atomics and printf must take effect in the order of the blocks, whichever thread gets to them
 * first. So a worker puts off what it can until all earlier batches have ended, and waits for that
 * only if it needs an atomic's result. */
#include "sim/bet/bet.h"
#include "sim/exec/access.h"
#include "sim/exec/handlers.h"
#include "sim/exec/warp.h"

#include <string.h>

enum { MOST_DEFERRED = 1 << 15, MOST_OUTPUT = 16 << 20, SPINS = 2000 };

/* One warp's atomic. */
typedef struct {
    const Op *op;
    uint8_t *bytes;
    LaneMask lanes;
    uint32_t offsets[LANES];
    uint64_t operands[LANES];
} DeferredUpdate;

static bool is_due(const Worker *worker)
{
    return __atomic_load_n(&worker->bet->turn, __ATOMIC_ACQUIRE) == worker->batch ||
           g_atomic_int_get(&worker->bet->is_lost);
}

static void catch_up(Worker *worker)
{
    for (guint i = 0; worker->deferred && i < worker->deferred->len; i++) {
        const DeferredUpdate *update = &g_array_index(worker->deferred, DeferredUpdate, i);
        uint64_t unused[LANES];
        IsaUpdates updates = {
            update->bytes,    update->offsets,  update->lanes, update->op->element,
            update->operands, update->operands, unused};
        atomic_apply(((const Atomic *)update->op->data)->in_global, updates, worker->lane_order);
    }
    if (worker->deferred)
        g_array_set_size(worker->deferred, 0);
    if (worker->output) {
        g_string_append_len(worker->bet->output, worker->output->str, (gssize)worker->output->len);
        g_string_truncate(worker->output, 0);
    }
}

void turn_take(Worker *worker)
{
    Bet *bet = worker->bet;
    if (worker->has_turn)
        return;
    for (int spin = 0; spin < SPINS && !is_due(worker); spin++)
        continue;
    pthread_mutex_lock(&bet->lock);
    while (!is_due(worker))
        pthread_cond_wait(&bet->turn_passed, &bet->lock);
    pthread_mutex_unlock(&bet->lock);
    if (g_atomic_int_get(&bet->is_lost)) {
        bet_lose(worker);
        return;
    }
    worker->has_turn = true;
    catch_up(worker);
}

bool turn_defer_update(Warp *warp, const Op *op, const Place *place)
{
    Worker *worker = warp->worker;
    if (!worker->deferred)
        worker->deferred = g_array_new(FALSE, FALSE, sizeof(DeferredUpdate));
    GArray *deferred = worker->deferred;
    const Atomic *atomic = op->data;
    if (!(op->site->order & ORDER_BLIND) || atomic->compares || op->element < 4 || warp->tainted ||
        deferred->len == MOST_DEFERRED || is_due(worker) || !place_is_defined(place, op->element)) {
        turn_take(worker);
        return false;
    }
    g_array_set_size(deferred, deferred->len + 1);
    DeferredUpdate *update = &g_array_index(deferred, DeferredUpdate, deferred->len - 1);
    update->op = op;
    update->bytes = place->region->bytes;
    update->lanes = place->lanes;
    memcpy(update->offsets, place->offsets, sizeof update->offsets);
    memcpy(update->operands, atomic_updates(warp, op, place).b, (size_t)LANES * op->element);
    return true;
}

void turn_print(Worker *worker, const GString *text)
{
    if (!worker->output)
        worker->output = g_string_new(NULL);
    g_string_append_len(worker->output, text->str, (gssize)text->len);
    if (worker->output->len > MOST_OUTPUT)
        bet_lose(worker);
}

void turn_end_batch(Worker *worker)
{
    Bet *bet = worker->bet;
    if ((worker->deferred && worker->deferred->len) || (worker->output && worker->output->len)) {
        turn_take(worker);
        if (worker->has_turn)
            catch_up(worker);
        /* The limit on output is the owner's to apply, and the ordinary way lets it. */
        if (worker->has_turn && bet->output->len > MOST_OUTPUT)
            bet_lose(worker);
    }
    worker->has_turn = false;
    pthread_mutex_lock(&bet->lock);
    bet->has_ended[worker->batch] = true;
    uint64_t turn = bet->turn;
    while (turn < bet->batch_count && bet->has_ended[turn])
        turn++;
    __atomic_store_n(&bet->turn, turn, __ATOMIC_RELEASE);
    pthread_cond_broadcast(&bet->turn_passed);
    pthread_mutex_unlock(&bet->lock);
}
