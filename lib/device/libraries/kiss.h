/* KISS FFT has doubles only as a C++ template. So it is built into a module of its own, kiss.so,
 * which is loaded for a program that needs it. The module is empty if KISS FFT was not installed.
 */
#ifndef WARPSCHOOL_DEVICE_LIBRARIES_KISS_H
#define WARPSCHOOL_DEVICE_LIBRARIES_KISS_H

#include <stdbool.h>
#include <stddef.h>

/* Transforms, in place, each line along the middle dimension of complex[outer][length][inner]. */
typedef void KissTransform(double *numbers, size_t outer, size_t length, size_t inner,
                           bool is_inverse);

#define KISS_TRANSFORM "kiss_transform"

#endif
