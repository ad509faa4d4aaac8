#include "grade/cohort.h"

#include "grade/classlist.h"
#include "grade/earlier.h"
#include "grade/matching.h"
#include "grade/overrides.h"
#include "grade/text.h"

#include <stdlib.h>

static bool apply_class_list(const char *path, Roster *roster, GError **error)
{
    g_autoptr(Table) list = table_load(path, error);
    if (!list || classlist_apply(list, roster, error))
        return list;
    g_prefix_error(error, "%s: ", path);
    return false;
}

/* Release 1 kept no copy of its own. */
static bool load_earlier(Cohort *cohort, const char *folder, GError **error)
{
    g_autofree char *copy = g_build_filename(folder, GRADES_AS_WRITTEN, NULL);
    g_autofree char *shown = g_build_filename(folder, "grades.json", NULL);
    g_autofree char *kept = g_build_filename(folder, GRADES_BEFORE_LEDGER, NULL);
    bool is_release_1 =
        !g_file_test(copy, G_FILE_TEST_EXISTS) && g_file_test(shown, G_FILE_TEST_EXISTS);
    cohort->earlier = earlier_load(is_release_1 ? shown : copy);
    return !is_release_1 || files_copy(shown, kept, error);
}

static bool load_overrides(Cohort *cohort, const Store *store, GError **error)
{
    g_autofree char *path = g_build_filename(store->folder, OVERRIDES_FILE, NULL);
    g_autofree char *real =
        realpath(path, NULL); /* it may be a link into the course's repository */
    g_autoptr(Table) table = overrides_table(path, error);
    g_autoptr(GBytes) before = table ? table_bytes(table) : NULL;
    if (!table ||
        !earlier_adopt_edits(cohort->earlier, store->folder, table, cohort->attention, error))
        return false;
    if (!(cohort->overrides = overrides_read(table, store->assignment, error))) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autoptr(GBytes) bytes = table_bytes(table);
    return (real && g_bytes_equal(bytes, before)) ||
           write_bytes_in("", real ? real : path, bytes, error);
}

static void warn_of_unknown_lateness(const Cohort *cohort, const Assignment *assignment)
{
    const Student *first = cohort->roster->students->pdata[0];
    bool has_worksheet = cohort->gradebook && cohort->gradebook->sheet->site == SITE_MOODLE;
    if (assignment->late_penalty > 0 && first->site == SITE_MOODLE && !has_worksheet)
        attend(cohort->attention, TO_CHECK, "late_penalty",
               "only Moodle's worksheet says who was late; pass it as --sheet");
    if (assignment->late_penalty > 0 && first->time && !assignment->due)
        attend(cohort->attention, TO_CHECK, "late_penalty",
               "to find who was late, the course file needs `due`");
    if (assignment->due && !first->time)
        attend(cohort->attention, TO_CHECK, "due", "not used, since this download has no times");
}

Cohort *cohort_new(Roster *roster, const char *class_list, const Sheet *sheet, const Store *store,
                   GError **error)
{
    g_autoptr(Cohort) cohort = g_new(Cohort, 1);
    *cohort = (Cohort){.roster = roster, .attention = attention_new()};
    if ((class_list && !apply_class_list(class_list, roster, error)) ||
        !load_earlier(cohort, store->folder, error) || !load_overrides(cohort, store, error) ||
        (sheet &&
         !(cohort->gradebook = gradebook_open(sheet, store->folder, cohort->attention, error))))
        return NULL;
    if (sheet)
        match_rows(sheet, roster);
    roster_make_names_unique(roster);
    warn_of_unknown_lateness(cohort, store->assignment);
    overrides_assign(cohort->overrides, store->assignment, roster, cohort->attention);
    if (sheet)
        gradebook_check_absent(cohort->gradebook, roster->absent, cohort->attention);
    return g_steal_pointer(&cohort);
}

void cohort_free(Cohort *cohort)
{
    g_clear_pointer(&cohort->gradebook, gradebook_free);
    g_clear_pointer(&cohort->overrides, g_ptr_array_unref);
    json_decref(cohort->earlier);
    attention_free(cohort->attention);
    roster_free(cohort->roster);
    g_free(cohort);
}
