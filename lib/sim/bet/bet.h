/* A large launch is first run as a bet: that its blocks are independent, and that there is nothing
 * to report. Then it can use several host threads, and a cheap screen can stand in for the race
 * detector. At any finding or doubt memory is put back, and the launch runs in the ordinary way. So
 * results, findings and counters never depend on the bet, or on the number of threads. */
#ifndef WARPSCHOOL_SIM_BET_BET_H
#define WARPSCHOOL_SIM_BET_BET_H

#include "sim/bet/marks.h"
#include "sim/exec/machine.h"

#include <pthread.h>

/* What its workers share. They take the blocks in order, a batch at a time. */
struct Bet {
    uint64_t id;
    uint32_t worker_count;
    bool screens_races;
    uint64_t batch_size, batch_count;
    Mark floor;
    int is_lost;
    _Alignas(128) uint64_t next_batch;
    uint64_t turn; /* the first batch that has not ended */
    /* For all that follows, and for changes to turn. ThreadSanitizer cannot see a GMutex. */
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    bool *has_ended;           /* per batch */
    GPtrArray *saved, *marked; /* of Object: those with an undo, and a table, in use */
    GString *output;           /* of printf */
    Mark weight;               /* see mark_weight */
    bool is_unlucky;           /* it was lost only because there were several threads */
};

/* ---- bet.c ---- */

/* False if the launch has to run in the ordinary way; nothing has then changed. */
bool bet_run(Worker *main);
void bet_lose(Worker *worker);
void bet_forget(Object *object); /* before its bytes go */

/* ---- turns.c: what blocks do that depends on their order ---- */

/* Waits until all earlier blocks have ended, and does what was put off. */
void turn_take(Worker *worker);

/* False if this update cannot be put off until the worker's turn, which it has then taken. */
bool turn_defer_update(Warp *warp, const Op *op, const Place *place);
void turn_print(Worker *worker, const GString *text);
void turn_end_batch(Worker *worker);

/* ---- undo.c ---- */

enum { CHUNK_BYTES = 8 * 1024 };
typedef enum { CHUNK_UNSAVED, CHUNK_BEING_SAVED, CHUNK_SAVED, CHUNK_WAS_UNWRITTEN } ChunkState;

/* Returns the ChunkStates of a global object. */
const int *undo_open(Bet *bet, Object *object);
void undo_save_chunk(const Object *object, size_t chunk);

/* Before a byte changes. */
static inline void undo_save(const Object *object, const int *states, size_t offset)
{
    if (G_UNLIKELY(__atomic_load_n(&states[offset / CHUNK_BYTES], __ATOMIC_ACQUIRE) < CHUNK_SAVED))
        undo_save_chunk(object, offset / CHUNK_BYTES);
}

void undo_finish(Object *object, bool keep);
void undo_free(Object *object);

/* ---- screen.c ---- */

Screen *screen_new(Worker *worker);
void screen_free(Screen *screen); /* adds its changes to the bet's weight */
SimObserver *screen_observer(Screen *screen);
void screen_review(Screen *screen); /* loses the bet if there has been a doubt */

/* Raises the floor for a new bet. */
void screen_begin(Sim *sim, Bet *bet, const SimLaunch *launch);

/* Whether no mark was lost between threads. */
bool screen_end(const Bet *bet);

#endif
