// The lesson is in README.md.
#include <cstdio>

int main(int argc, char **argv)
{
    // TODO: read the input, launch your kernels, and give the results.
    return 0;
}
