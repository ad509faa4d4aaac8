/* Memory that nothing wrote, on the host's side. To copy it there is no mistake, so such words are
 * given a poison, and the stand-in watches for the host to compute with that (runtime/watch.c).
 * New managed memory is poisoned too: what is no longer poison, the host has set. */
#ifndef WARPSCHOOL_DEVICE_UNWRITTEN_H
#define WARPSCHOOL_DEVICE_UNWRITTEN_H

#include "device/work.h"

struct Allocation;

typedef struct {
    bool can_watch;
    GArray *origins;    /* where each poison came from */
    GArray *to_watch;   /* poisoned memory that the host has not waited for */
    GPtrArray *managed; /* of Allocation: those that are not wholly set */
} Unwritten;

void unwritten_init(Unwritten *unwritten);
void unwritten_clear(Unwritten *unwritten);

/* A row of a copy to the host has been put in `bytes`, from this offset in the source, and will be
 * at `address` for the host. */
void unwritten_poison(const Work *work, size_t offset, uint8_t *bytes, size_t size,
                      uint64_t address);

void unwritten_begin_managed(struct Allocation *allocation);
void unwritten_end_managed(struct Allocation *allocation);
void unwritten_take_from_host(struct Client *client);       /* before each piece of work */
void unwritten_give_to_host(struct Allocation *allocation); /* after work has used it */

void unwritten_send_watches(struct Client *client); /* before a reply */
void unwritten_report(struct Client *client, uint32_t poison, SourceLine used_at);

#endif
