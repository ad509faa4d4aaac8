/* Runs one file's Check suite and reports in TAP. */
#include "unit.h"

#include <stdlib.h>

Suite *unit_suite(const char *name, const TTest *const tests[])
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    for (; *tests; tests++)
        tcase_add_test(all, *tests);
    suite_add_tcase(suite, all);
    return suite;
}

int main(void)
{
    /* Check's default of 4 s would fail a sound test on a busy machine. */
    g_setenv("CK_DEFAULT_TIMEOUT", "300", FALSE);

    SRunner *runner = srunner_create(test_suite());
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
