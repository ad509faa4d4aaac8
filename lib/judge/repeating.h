/* Gigabytes of data for the price of megabytes: one period of it, mapped over and over. */
#ifndef WARPSCHOOL_JUDGE_REPEATING_H
#define WARPSCHOOL_JUDGE_REPEATING_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t size;   /* of each view */
    size_t period; /* in bytes; 0 if it is all zeros, and does not repeat */
    int file;      /* holds one period */
} Repeating;

/* An element size of 0 asks for zeros. */
Repeating repeating_new(size_t size, size_t element_size);
void repeating_clear(Repeating *repeating);

/* What is written to the original shows in each period of every view. What is written to a copy
 * stays where it was put. Both are NULL, with errno set, if the system refuses. */
uint8_t *repeating_original(const Repeating *repeating);
uint8_t *repeating_copy(const Repeating *repeating);
void repeating_unmap(const Repeating *repeating, uint8_t *view);

#endif
