/* The host's clock, and the way out when a check fails. */
#include "warpschool.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double ws_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void ws_fail(const char *file, int line, const char *what, const char *why)
{
    fprintf(stderr, "%s:%d: error: %s: %s\n", file, line, what, why);
    exit(EXIT_FAILURE);
}
