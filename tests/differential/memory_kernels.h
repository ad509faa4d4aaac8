/* Seeded random kernels that use memory as programs do, and now and then make a mistake. */
#ifndef WARPSCHOOL_DIFFERENTIAL_MEMORY_KERNELS_H
#define WARPSCHOOL_DIFFERENTIAL_MEMORY_KERNELS_H

#include <glib.h>
#include <stdint.h>

/* The kernel `test` takes these arrays, of ARRAY_BYTES each. Only WRITTEN starts undefined. */
enum { READ, WRITTEN, REWRITTEN, UPDATED, ARRAYS };
enum { ARRAY_BYTES = 1 << 20, MOST_THREADS = 4096, MOST_BLOCK_THREADS = 256 };

char *memory_kernel(uint32_t seed);

#endif
