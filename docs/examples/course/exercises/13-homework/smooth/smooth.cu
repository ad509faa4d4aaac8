// Smooth a signal with a filter. The lesson is in README.md.
#include "numbers.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    std::vector<float> signal = read_numbers(fopen(argv[1], "r"));
    std::vector<float> filter = read_numbers(stdin);
    std::vector<float> smoothed(signal.size());

    // TODO: fill smoothed in on the device, and print its peak.

    write_numbers(argv[2], smoothed);
}
