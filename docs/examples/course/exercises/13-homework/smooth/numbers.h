// Reads and writes lists of numbers: a count, and then so many values.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

inline std::vector<float> read_numbers(FILE *file)
{
    size_t count;
    if (!file || fscanf(file, "%zu", &count) != 1)
        exit(2);
    std::vector<float> numbers(count);
    for (float &number : numbers)
        if (fscanf(file, "%f", &number) != 1)
            exit(2);
    return numbers;
}

inline void write_numbers(const char *path, const std::vector<float> &numbers)
{
    FILE *file = fopen(path, "w");
    if (!file)
        exit(2);
    fprintf(file, "%zu\n", numbers.size());
    for (size_t i = 0; i < numbers.size(); i++)
        fprintf(file, "%.5f%c", numbers[i], i % 10 == 9 ? '\n' : ' ');
    fclose(file);
}
