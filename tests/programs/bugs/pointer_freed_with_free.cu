// expect: invalid-pointer
// A device pointer is given to the C library's free.
#include <stdlib.h>

int main()
{
    float *d;
    cudaMalloc(&d, 1024);
    free(d); // <- here
    return 0;
}
