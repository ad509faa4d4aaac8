// Many small cases in one program, so that nvcc runs once. The argument names the case.
// "// <- KIND" or "// <- warning KIND" marks its one finding, and a case with no mark has none.
// A mark in a kernel belongs to the case after it.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct Case {
    const char *name;
    void (*run)();
} cases[64], *next_case = cases;

#define CASE(name)                                               \
    static void name();                                          \
    static Case name##_entry = *next_case++ = Case{#name, name}; \
    static void name()

// For a case that its script runs in a way of its own.
#define SPECIAL_CASE CASE

int main(int argc, char **argv)
{
    for (const Case *c = cases; argc > 1 && c < next_case; c++)
        if (strcmp(c->name, argv[1]) == 0)
            return c->run(), EXIT_SUCCESS;
    return EXIT_FAILURE;
}
