/* What reads a student's bytes before and after the compiler: slips, notebooks, and outputs. */
#include "judge/notebook.h"
#include "judge/output.h"
#include "judge/program_run.h"
#include "judge/slips.h"
#include "judge/terms.h"
#include "unit.h"

#include <string.h>

#define NBSP "\xC2\xA0"

START_TEST(slips_are_mended_and_all_else_is_kept)
{
    static const char *const pairs[][2] = {
        {"%%writefile x.cu\nint a;", "\nint a;"},
        {"\xEF\xBB\xBF\n!nvcc x.cu\n```cpp\nint a;\n```\n", "\n\n\nint a;\n\n"},
        {"int" NBSP "a\xA0=\xE2\x80\x8B 1 \xE2\x80\x93 2;", "int a = 1 - 2;"},
        {"extern \xE2\x80\x9C"
         "C\xE2\x80\x9D",
         "extern \"C\""},
        {"int a = 1'000," NBSP "b = '\"'," NBSP "c;", "int a = 1'000, b = '\"', c;"},
        {"a = b\n% c ||\n!d;", NULL},
        {"s = \"" NBSP "\\\"" NBSP "\"; // " NBSP "\n/*\n%%" NBSP "*/", NULL},
        {"asm(R\"x(\n%%tid.x \" " NBSP ")x\");", NULL},
        {"int gr\xC3\xB6\xC3\x9F"
         "e;",
         NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *mended = without_slips(pairs[i][0]);
        ck_assert_str_eq(mended, pairs[i][pairs[i][1] != NULL]);
    }
}
END_TEST

START_TEST(a_notebook_leaves_the_files_that_running_it_would)
{
    g_autoptr(GPtrArray) cells = notebook_cells(
        "{\"cells\": [{\"cell_type\": \"code\", \"source\": \"%%writefile a.cu\\nold\"},"
        "{\"cell_type\": \"code\", \"source\": [\"%%writefile a.cu\\n\", \"new\"]},"
        "{\"cell_type\": \"code\", \"source\": \"%%writefile -a a.cu\\nmore\"},"
        "{\"cell_type\": \"markdown\", \"source\": \"%%writefile b.cu\\n\"},"
        "{\"cell_type\": \"code\", \"source\": \"%%bash\\necho __global__\"},"
        "{\"cell_type\": \"code\", \"source\": \"%%cuda_group_save -g x -n 'c d.h'\\n\"},"
        "{\"cell_type\": \"code\", \"source\": \"%%cu\\n\"}, 7]}",
        NULL);
    ck_assert_uint_eq(cells->len, 3);
    const Cell *const *cell = (const Cell *const *)cells->pdata;
    g_autofree char *code = without_space_and_comments(cell[0]->text);
    ck_assert_str_eq(code, "newmore");
    ck_assert_str_eq(cell[1]->name, "c d.h");
    ck_assert_str_eq(cell[2]->name, "cell 7");
    ck_assert_ptr_null(notebook_cells("[]", NULL));
}
END_TEST

/* ---- Outputs ---- */

static const OutputRules usual = {.tolerance = 1e-4};

static bool bytes_agree(const void *expected, const void *got, size_t size, size_t got_size,
                        const OutputRules *rules)
{
    g_autoptr(GBytes) a = g_bytes_new(expected, size), b = g_bytes_new(got, got_size);
    g_autofree char *difference = output_difference(a, b, rules);
    return !difference;
}

static bool agree(const char *expected, const char *got, const OutputRules *rules)
{
    return bytes_agree(expected, got, strlen(expected), strlen(got), rules);
}

START_TEST(right_text_agrees)
{
    static const char *const pairs[][2] = {
        {"a = 1, b = 2\n", "\n a=1,b =  2\r\n\n"},
        {"1000.5 0.00 3 1e-3", "1000.55 -0.00 3.0 0.00100001"},
        {"0.012 0.250", "0.013 0.250"},
        {"sum 7 in <any> ms", "sum 7 in 12.5 ms"},
        {"done", "Elapsed time: 0.5\ncopy: 3.2 GB/s\ndone\n[7 ms]"},
        {"at <any>", "at 0x7ffc10"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        ck_assert_msg(agree(pairs[i][0], pairs[i][1], &usual), "%s", pairs[i][1]);
}
END_TEST

START_TEST(wrong_text_differs)
{
    static const char *const pairs[][2] = {
        {"1000001", "1000002"},
        {"9007199254740993", "9007199254740992"},
        {"0.5", "0.6"},
        {"1.0", "1.1"},
        {"1e6 -1e6 0.5", "1e6 -1e6 0.51"},
        {"1.5", "nan"},
        {"1.5", "1e999"},
        {"1 2", "12"},
        {"1 2", "1\n2"},
        {"1 2", "1"},
        {"a", "a\na"},
        {"a\nb", "b\na"},
        {"a", ""},
        {"1", "<any>"},
        {"0xffff0000", "0xffff0001"},
        {"hash 12e4ab", "hash 120000ab"},
        {"sum 7 in <any> ms", "sum 8 in 12.5 ms"},
        {"PASSED in <any> ms", "FAILED in 1 ms"},
        {"done", "FAILED in 1 ms\ndone"},
        {"time step 3: energy 1.25", "time step 3: energy 1.75"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        ck_assert_msg(!agree(pairs[i][0], pairs[i][1], &usual), "%s", pairs[i][1]);
}
END_TEST

START_TEST(the_rules_can_be_changed)
{
    g_autoptr(GRegex) ignored = g_regex_new("^Device", G_REGEX_RAW, 0, NULL);
    ck_assert(agree("Device A\n1", "1\nDevice B", &(OutputRules){.ignored = ignored}));
    ck_assert(agree("t 10\nt 9.5", "t 9.50\nt 10", &(OutputRules){.in_any_order = true}));
    ck_assert(!agree("1\n1\n2", "1\n2\n2", &(OutputRules){.in_any_order = true}));
    ck_assert(!agree("1.2340", "1.2341", &(OutputRules){0}));
    ck_assert(agree("1e2", "109", &(OutputRules){.tolerance = 0.1}));
}
END_TEST

START_TEST(a_sum_near_0_is_judged_beside_its_neighbours)
{
    g_autoptr(GString) others = g_string_new(NULL);
    for (int i = 0; i < 40; i++)
        g_string_append(others, i % 2 ? "25.5 " : "-31.5 ");
    g_autofree char *expected = g_strconcat(others->str, "2e-5", NULL);
    g_autofree char *near = g_strconcat(others->str, "-1e-5", NULL),
                    *far = g_strconcat(others->str, "0.01", NULL);
    ck_assert(agree(expected, near, &usual));
    ck_assert(!agree(expected, far, &usual));
}
END_TEST

START_TEST(only_floats_and_images_may_differ_in_binary_files)
{
    struct {
        int count;
        float values[3];
    } file = {3, {1.5F, -200, 0}}, near = {3, {1.50001F, -200, 0}}, far = {3, {1.51F, -200, 0}},
      longer = {4, {1.5F, -200, 0}};
    ck_assert(bytes_agree(&file, &near, sizeof file, sizeof file, &usual));
    ck_assert(!bytes_agree(&file, &far, sizeof file, sizeof file, &usual));
    ck_assert(!bytes_agree(&file, &longer, sizeof file, sizeof file, &usual));
    ck_assert(!bytes_agree(&file, &file, sizeof file, sizeof file - 4, &usual));
    ck_assert(bytes_agree((double[]){0.1, 0.7}, (double[]){0.1 + 1e-9, 0.7}, 16, 16, &usual));
    ck_assert(!bytes_agree((int[]){1000000, -5}, (int[]){1000001, -5}, 8, 8, &usual));
    ck_assert(agree("P5\n2 1\n255\nAB", "P5 # mine\n2 1 255\nBA", &usual));
    ck_assert(!agree("P5\n2 1\n255\nAB", "P5\n2 1\n255\nCB", &usual));
    ck_assert(!agree("P5\n2 1\n255\nAB", "P5\n1 2\n255\nAB", &usual));
}
END_TEST

START_TEST(timings_and_unsteady_numbers_are_not_expected)
{
    const char *runs[] = {
        "Kernel time: 1.5 ms\nn = 8: 2.5 GFLOPS\nOK in 3 s\nmax error 1e-7 at 0x10\nsum 4.5\n",
        "Kernel time: 9.5 ms\nn = 8: 0.5 GFLOPS\nOK in 3 s\nmax error 3e-7 at 0x20\nsum 4.5\n",
        "Kernel time: 0.1 ms\nn = 8: 9.5 GFLOPS\nOK in 3 s\nmax error 4.5 at 0x30\nsum 0\n"};
    g_autoptr(GBytes) first = g_bytes_new(runs[0], strlen(runs[0]));
    g_autoptr(GBytes) second = g_bytes_new(runs[1], strlen(runs[1]));
    g_autoptr(GBytes) idle = g_bytes_new(runs[2], strlen(runs[2]));
    g_autoptr(GBytes) expected = output_expectation(first, second, idle, &usual);
    ck_assert_str_eq(g_bytes_get_data(expected, NULL),
                     "n = 8: <any> GFLOPS\nOK in <any> s\nmax error <any> at <any>\nsum 4.5\n");
}
END_TEST

/* ---- What an instructor writes ---- */

START_TEST(a_command_is_arguments_and_an_input)
{
    g_auto(ProgramCase) parsed = {0}, refused = {0};
    ck_assert(program_case_parse(&parsed, "\xEF\xBB\xBF-n 'a b' <in.txt $HOME\r\n", NULL));
    ck_assert(g_strv_equal((const char *const *)parsed.arguments, WORDS("-n", "a b", "$HOME")));
    ck_assert_str_eq(parsed.input, "in.txt");
    for (const char *const *command = WORDS("a > b", "a <", "'a", "a | b"); *command; command++)
        ck_assert(!program_case_parse(&refused, *command, NULL));
}
END_TEST

static char *objection_to(const char *terms)
{
    Exercise exercise = {.name = "x",
                         .root = "/nowhere",
                         .folder = "/nowhere",
                         .reference = "/nowhere",
                         .file = "/nowhere/x.cu",
                         .entry = "x"};
    g_autoptr(GKeyFile) ini = g_key_file_new();
    g_autofree char *text = g_strconcat("[exercise]\n", terms, NULL);
    g_autoptr(GError) error = NULL;
    ck_assert(g_key_file_load_from_data(ini, text, (gsize)-1, G_KEY_FILE_NONE, NULL));
    terms_read(&exercise, ini, &error);
    terms_free(&exercise);
    return g_strdup(error ? error->message : "none");
}

START_TEST(terms_that_make_no_sense_are_refused)
{
    static const char *const pairs[][2] = {
        {"points=2.5\n[notes]\nby=me\n[budgets]\nregisters=at most 32", "none"},
        {"kind=programme", "one of function, program"},
        {"allow=cudnn", "not 'cudnn'"},
        {"files=../x.cu", "plain name"},
        {"[Part a]\npoints=1", "should be [part NAME]"},
        {"[parts]\na=1", "should be [part NAME]"},
        {"[part a]\nhidden=yes", "has no points"},
        {"[part a]\npoints=1\nhiden=yes", "unknown key, 'hiden'"},
        {"points=3\n[part a]\npoints=1", "add up to 1"},
        {"[part a]\npoints=1\nspeed=launches", "both speed and tiers"},
        {"[part a]\npoints=1\nspeed=launches\ntiers=2x:100 1x:50", "both speed and tiers"},
        {"[budgets]\nlaunches=few", "at most 1.5x"},
        {"[output]\ntolerance=nan", "must be a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *objection = objection_to(pairs[i][0]);
        ck_assert_msg(strstr(objection, pairs[i][1]), "%s: %s", pairs[i][0], objection);
    }
}
END_TEST

UNIT_SUITE("answers", slips_are_mended_and_all_else_is_kept,
           a_notebook_leaves_the_files_that_running_it_would, right_text_agrees, wrong_text_differs,
           the_rules_can_be_changed, a_sum_near_0_is_judged_beside_its_neighbours,
           only_floats_and_images_may_differ_in_binary_files,
           timings_and_unsteady_numbers_are_not_expected, a_command_is_arguments_and_an_input,
           terms_that_make_no_sense_are_refused)
