// Arrays of small whole numbers, so that sums are exact in any order.
#pragma once

#include "../check.h"

#include <math.h>

enum { COUNT = 512 };

template <class T> T *numbers(int seed)
{
    T host[COUNT], *device;
    for (int i = 0; i < COUNT; i++)
        host[i] = (T)(float)((i * i * 5 + i * seed + seed) % 13 % 7 - 3);
    CHECK(cudaMalloc(&device, sizeof host));
    CHECK(cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice));
    return device;
}

// A sum that tells where each element is. The odd fraction keeps it clear of a rounding tie.
template <class T> void show(const char *name, const T *device)
{
    T host[COUNT];
    CHECK(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost));
    double sum = 0.01237;
    for (int i = 0; i < COUNT; i++)
        sum += (double)(float)host[i] * (i % 11 + 1);
    printf("%s %.1f\n", name, sum);
}
