/* What every unit test includes. main.c runs the suite that the test's file defines. */
#pragma once

#include <check.h>
#include <glib.h>

Suite *test_suite(void);

/* A suite of the tests listed, up to a NULL. */
Suite *unit_suite(const char *name, const TTest *const tests[]);

/* Defines test_suite() for a file that needs no fixtures or loops: UNIT_SUITE("ptx", a, b) */
#define UNIT_SUITE(name, ...)                                               \
    Suite *test_suite(void)                                                 \
    {                                                                       \
        return unit_suite(name, (const TTest *const[]){__VA_ARGS__, NULL}); \
    }
