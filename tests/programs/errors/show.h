// Prints a call and its code.
#pragma once

#include <stdio.h>

static void show(const char *what, cudaError_t status)
{
    printf("%s: %s\n", what, cudaGetErrorName(status));
    cudaGetLastError();
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
