#include <stddef.h>

static double gigabytes_per_second(size_t bytes, double milliseconds)
{
    return (double)bytes / 1e9 / (milliseconds / 1e3);
}
