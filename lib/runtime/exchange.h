/* The stand-in's one call that is not CUDA's: a test harness talks to the device's owner. */
#ifndef WARPSCHOOL_RUNTIME_EXCHANGE_H
#define WARPSCHOOL_RUNTIME_EXCHANGE_H

#include <stddef.h>

/* Sends up to 64 MiB, which device_serve returns, and waits for device_answer. Stores at most
 * capacity bytes of the answer, and returns its full size. The real runtime lacks this symbol. */
size_t warpschool_exchange(const void *message, size_t size, void *answer, size_t capacity);

#endif
