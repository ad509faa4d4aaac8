/* Most of nvcc's time on a small file goes on headers that it includes unasked. A first attempt
 * leaves out those that the sources show no sign of using. If it fails, the second has them all. */
#ifndef WARPSCHOOL_JUDGE_TRIMMING_H
#define WARPSCHOOL_JUDGE_TRIMMING_H

#include "judge/nvcc.h"

/* Appends nvcc's flags for that. */
void add_trimming(GPtrArray *arguments, const Library *library);

#endif
