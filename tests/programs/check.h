// The error check that the programs share.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                    \
    do {                                                               \
        int status_ = (call);                                          \
        if (status_ != 0) {                                            \
            fprintf(stderr, "line %d: error %d\n", __LINE__, status_); \
            exit(1);                                                   \
        }                                                              \
    } while (0)
