#pragma once

constexpr int BLOCK = 256;

inline int blocks_for(int n)
{
    return (n + BLOCK - 1) / BLOCK;
}

// out may be in.
void exclusive_scan(const int *in, int *out, int n);

void find_repeats(const int *in, int *out, int *count, int n);
