/* Who wrote it: remembers the last thread and line to store to each element of chosen objects. */
#ifndef WARPSCHOOL_OBSERVERS_WRITERS_H
#define WARPSCHOOL_OBSERVERS_WRITERS_H

#include "sim/observer.h"

typedef struct Writers Writers;

Writers *writers_new(void);
void writers_free(Writers *writers);
SimObserver *writers_observer(Writers *writers);

/* Until the object is released. */
void writers_watch(Writers *writers, const SimObject *object, size_t element_size);

/* Describes the thread that last wrote the element at this offset, and gives its line. NULL if no
 * kernel did. */
char *writers_describe(const Writers *writers, const SimObject *object, size_t offset,
                       SourceLine *at);

#endif
