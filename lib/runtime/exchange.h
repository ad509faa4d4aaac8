/* The stand-in's calls that are not CUDA's: for the test harness, and for the hooks in python/. */
#ifndef WARPSCHOOL_RUNTIME_EXCHANGE_H
#define WARPSCHOOL_RUNTIME_EXCHANGE_H

#include <stddef.h>
#include <stdint.h>

/* Sends up to 64 MiB, which device_serve returns, and waits for device_answer. Stores at most
 * capacity bytes of the answer, and returns its full size. The real runtime lacks this symbol. */
size_t warpschool_exchange(const void *message, size_t size, void *answer, size_t capacity);

/* Names the allocation at this address in findings, unless it has the name of a variable. */
void warpschool_name_memory(uint64_t address, const char *name);

/* Nanoseconds to add to a real clock, for the time that it would show beside a real GPU. */
int64_t warpschool_clock_offset(void);

#endif
