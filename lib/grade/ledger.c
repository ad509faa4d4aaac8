/* The file is {"id" and "filled": the headers of the ids and the grades, "open": the headers that
 * people may type under, "cells": {HEADER: {ID: entry}}}. An entry has "ours", what we have written
 * there, oldest first; "typed", what a person wrote in our output; and "export", what the site held
 * at the time. A comment's has "texts", whose keys are our comments in full. "stale" lasts for one
 * run: an older mark of ours that came back in our output. */
#include "grade/ledger.h"

#include "base/text.h"
#include "grade/marks.h"
#include "grade/overrides.h"
#include "grade/text.h"

#include <string.h>

struct Ledger {
    const Sheet *sheet;
    json_t *file;
};

/* ---- Cells ---- */

/* Blackboard exports an attempt's state in place of a mark, or round it. */
static char *mark_in(const char *cell)
{
    g_autofree char *line = id_clean(cell);
    return text_replace(
        line, "(?i)^-$|^(?:needs (?:grading|marking)|in progress|ready to post) ?(?:\\((.*)\\))?$",
        "\\1");
}

static bool is_blank(const char *cell)
{
    g_autofree char *mark = mark_in(cell);
    return !*mark;
}

/* Sites give a comment back with its markup changed or gone. */
static char *cell_key(const char *cell)
{
    g_autofree char *mark = mark_in(cell);
    double number;
    if (text_to_number(mark, &number))
        return g_strdup_printf(POINTS, number);
    if (!strchr(mark, ' '))
        return g_steal_pointer(&mark);
    g_autofree char *bare = text_replace(mark, "(?i)</?(br|p|div|span)\\b[^<>]*>|&#?\\w+;", "");
    g_autofree char *key = name_key(bare);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
}

bool cells_agree(const char *a, const char *b)
{
    if (g_str_equal(a, b))
        return true;
    g_autofree char *key_a = cell_key(a), *key_b = cell_key(b);
    return g_str_equal(key_a, key_b);
}

/* ---- Entries ---- */

static json_t *child(json_t *object, const char *key, json_t *(*make)(void))
{
    json_t *fresh = make(), *found = json_object_get(object, key);
    if (found && json_typeof(found) == json_typeof(fresh)) {
        json_decref(fresh);
        return found;
    }
    json_object_set_new(object, key, fresh);
    return fresh;
}

static json_t *entry_at(const Ledger *ledger, const Table *table, int column, const char *id)
{
    g_autofree char *header = table_text(table, 0, column);
    return child(child(child(ledger->file, "cells", json_object), header, json_object), id,
                 json_object);
}

/* From 1, or 0 if we never wrote it. */
static size_t place_among_ours(const json_t *entry, const char *cell)
{
    g_autofree char *key = cell_key(cell);
    const json_t *ours = json_object_get(entry, "ours");
    for (size_t i = json_array_size(ours); i > 0; i--)
        if (g_strcmp0(json_string_value(json_array_get(ours, i - 1)), key) == 0)
            return i;
    return 0;
}

void ledger_note_ours(Ledger *ledger, const Enrolled *student, int column, const char *text)
{
    json_t *entry = entry_at(ledger, ledger->sheet->table, column, student->id);
    json_t *ours = child(entry, "ours", json_array);
    g_autofree char *key = cell_key(text);
    size_t place = place_among_ours(entry, text);
    if (place)
        json_array_remove(ours, place - 1);
    json_array_append_new(ours, json_string(key));
    if (column == ledger->sheet->comment_column)
        json_object_set_new(child(entry, "texts", json_object), text, json_true());
}

bool ledger_refresh_comment(Ledger *ledger, Table *copy, const Enrolled *student,
                            const char *comment)
{
    int column = ledger->sheet->comment_column;
    json_t *entry = entry_at(ledger, copy, column, student->id), *unused;
    g_autoptr(GString) cell = g_string_new(table_cell(copy, student->row, column));
    const char *text, *longest = "";
    json_object_foreach (json_object_get(entry, "texts"), text, unused)
        if (strlen(text) > strlen(longest) && strstr(cell->str, text))
            longest = text;
    if (!*longest)
        return false;
    g_string_replace(cell, longest, comment, 1);
    table_set(copy, student->row, column, cell->str);
    if (json_object_get(entry, "typed"))
        json_object_set_new(entry, "typed", json_string(cell->str));
    ledger_note_ours(ledger, student, column, comment);
    return true;
}

bool ledger_has_filled(const Ledger *ledger)
{
    g_autofree char *header = table_text(ledger->sheet->table, 0, ledger->sheet->grade_column);
    return g_str_equal(json_text(ledger->file, "filled"), header);
}

bool ledger_is_theirs(const Ledger *ledger, const Table *copy, const Enrolled *student, int column)
{
    const json_t *entry = entry_at(ledger, copy, column, student->id);
    const char *cell = table_cell(copy, student->row, column);
    return !is_blank(cell) && (json_object_get(entry, "typed") || !place_among_ours(entry, cell));
}

/* ---- What was typed into the last output ---- */

static char *id_key(const Table *table, guint row, int column)
{
    g_autofree char *id = id_clean(table_cell(table, row, column));
    return text_replace(id, "^#?0*", "");
}

static const Enrolled *student_with(const Sheet *sheet, const char *key, GHashTable **index)
{
    if (!*index) {
        *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < sheet->students->len; i++) {
            Enrolled *student = &g_array_index(sheet->students, Enrolled, i);
            g_hash_table_insert(*index, id_key(sheet->table, student->row, sheet->id_column),
                                student);
        }
    }
    return g_hash_table_lookup(*index, key);
}

static GHashTable *rows_by_id(const Table *table, const char *id_header)
{
    GHashTable *rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int column = table_column(table, WORDS(id_header));
    for (guint row = 1; row < table->rows->len; row++)
        g_hash_table_insert(rows, id_key(table, row, column), GUINT_TO_POINTER(row));
    return rows;
}

static bool is_open(const Ledger *ledger, const char *header)
{
    return json_object_get(json_object_get(ledger->file, "open"), header);
}

static void take_edit(json_t *entry, const char *was, const char *now)
{
    bool was_ours =
        !json_object_get(entry, "typed") && (is_blank(was) || place_among_ours(entry, was));
    if (was_ours && place_among_ours(entry, now)) {
        json_object_set_new(entry, "stale", json_string(now));
        return;
    }
    json_object_set_new(entry, "typed", json_string(now));
    if (!json_object_get(entry, "export"))
        json_object_set_new(entry, "export", json_string(was));
}

static void take_edits(Ledger *ledger, const Table *edited, const Table *written)
{
    const char *id_header = json_text(ledger->file, "id");
    g_autoptr(GHashTable) rows = rows_by_id(written, id_header), index = NULL;
    int id_column = table_column(edited, WORDS(id_header));
    g_autoptr(GPtrArray) ids = words_new(NULL, NULL);
    for (guint row = 0; row < edited->rows->len; row++)
        g_ptr_array_add(ids, id_key(edited, row, id_column));
    for (int column = 0; column < table_width(edited); column++) {
        g_autofree char *header = table_text(edited, 0, column);
        int before = table_column(written, WORDS(header));
        g_autofree char *ours = before == NO_COLUMN ? NULL : table_text(written, 0, before);
        for (guint row = 1; row < edited->rows->len && *header && (!ours || is_open(ledger, ours));
             row++) {
            const char *id = ids->pdata[row];
            guint old_row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, id));
            const char *was = old_row ? table_cell(written, old_row, before) : "";
            const char *now = table_cell(edited, row, column);
            if (!*id || cells_agree(was, now))
                continue;
            const Enrolled *student = student_with(ledger->sheet, id, &index);
            json_t *entry = entry_at(ledger, ours ? written : edited, ours ? before : column,
                                     student ? student->id : id);
            take_edit(entry, was, now);
        }
    }
}

/* ---- Release 1's output: its grades tell what it wrote ---- */

static char *release_1_comment(const json_t *student, double full_marks)
{
    GString *comment = g_string_new(NULL);
    double score = json_number_value(json_object_get(student, "score")), sum = 0;
    const json_t *marks = json_object_get(student, "exercises");
    for (size_t i = 0; i < json_array_size(marks); i++) {
        const json_t *mark = json_array_get(marks, i);
        g_autofree char *summary = g_markup_escape_text(json_text(mark, "summary"), -1);
        sum += json_number_value(json_object_get(mark, "score"));
        g_string_append_printf(
            comment, "<br>%s: " POINTS " of " POINTS ", %s: %s", json_text(mark, "name"),
            json_number_value(json_object_get(mark, "score")),
            json_number_value(json_object_get(mark, "points")), json_text(mark, "status"), summary);
    }
    g_autofree char *late =
        g_strdup_printf(", after " POINTS " off for being late", round_points(sum - score));
    g_autofree char *total = g_strdup_printf("Score: " POINTS " of " POINTS "%s", score, full_marks,
                                             round_points(sum - score) > 0 ? late : "");
    return g_string_free(g_string_prepend(comment, total), false);
}

static void recall_release_1(Ledger *ledger, const char *path)
{
    const Sheet *sheet = ledger->sheet;
    g_autoptr(json_t) file = json_load_file(path, 0, NULL);
    double full_marks = json_number_value(json_object_get(file, "max_score"));
    const json_t *students = json_object_get(file, "students");
    for (size_t i = 0; i < json_array_size(students) && full_marks > 0; i++) {
        const json_t *student = json_array_get(students, i),
                     *score = json_object_get(student, "score");
        const char *id = json_text(student, "id");
        g_autoptr(Identity) name = identity_of(json_text(student, "student"));
        g_autofree char *mark = g_strdup_printf(
            POINTS, round_points(json_number_value(score) * sheet->maximum / full_marks));
        g_autofree char *comment = release_1_comment(student, full_marks);
        for (guint j = 0; j < sheet->students->len && json_is_number(score); j++) {
            const Enrolled *row = &g_array_index(sheet->students, Enrolled, j);
            if (*id ? !g_str_equal(id, row->id) : !identity_likeness(name, row->identity))
                continue;
            ledger_note_ours(ledger, row, sheet->grade_column, mark);
            if (sheet->comment_column != NO_COLUMN)
                ledger_note_ours(ledger, row, sheet->comment_column, comment);
        }
    }
}

/* With no copy to compare, whatever is neither ours nor the site's was typed. */
static void take_unknown_edits(Ledger *ledger, const Table *edited)
{
    const Sheet *sheet = ledger->sheet;
    g_autoptr(GHashTable) rows = rows_by_id(edited, table_cell(sheet->table, 0, sheet->id_column));
    for (int column = 0; column < table_width(sheet->table); column++) {
        if (column != sheet->grade_column && column != sheet->comment_column)
            continue;
        int there = table_column(edited, WORDS(table_cell(sheet->table, 0, column)));
        for (guint i = 0; i < sheet->students->len; i++) {
            const Enrolled *student = &g_array_index(sheet->students, Enrolled, i);
            g_autofree char *id = id_key(sheet->table, student->row, sheet->id_column);
            guint row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, id));
            const char *cell = row ? table_cell(edited, row, there) : "";
            json_t *entry = entry_at(ledger, sheet->table, column, student->id);
            if (!is_blank(cell) && !place_among_ours(entry, cell))
                json_object_set_new(entry, "typed", json_string(cell));
        }
    }
}

static bool read_last_output(Ledger *ledger, const char *folder, GError **error)
{
    g_autofree char *current = g_build_filename(folder, GRADEBOOK_FILE, NULL);
    g_autofree char *aside = g_build_filename(folder, GRADEBOOK_SET_ASIDE, NULL);
    g_autofree char *copy = g_build_filename(folder, GRADEBOOK_AS_WRITTEN, NULL);
    const char *path = g_file_test(current, G_FILE_TEST_EXISTS) ? current : aside;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(Table) edited = table_load(path, error), written = table_load(copy, NULL);
    if (!edited)
        return false;
    const Sheet *sheet = ledger->sheet;
    const char *id_header =
        written ? json_text(ledger->file, "id") : table_cell(sheet->table, 0, sheet->id_column);
    if (!table_start_at_header(edited, WORDS(id_header)))
        return setup_error(error,
                           "%s has no column '%s', so edits to it cannot be kept; move it away",
                           path, id_header);
    if (written)
        take_edits(ledger, edited, written);
    else
        take_unknown_edits(ledger, edited);
    return true;
}

Ledger *ledger_open(const Sheet *sheet, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LEDGER_FILE, NULL);
    g_autofree char *release_1 = g_build_filename(folder, GRADES_BEFORE_LEDGER, NULL);
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    bool is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    *ledger = (Ledger){sheet, is_new ? json_object() : json_load_file(path, 0, NULL)};
    if (!json_is_object(ledger->file)) {
        setup_error(error, "%s is damaged", path);
        return NULL;
    }
    if (is_new)
        recall_release_1(ledger, release_1);
    return read_last_output(ledger, folder, error) ? g_steal_pointer(&ledger) : NULL;
}

void ledger_free(Ledger *ledger)
{
    json_decref(ledger->file);
    g_free(ledger);
}

/* ---- This run's output ---- */

/* What was typed stands until somebody enters something else on the site. A cell that was cleared
 * is ours to fill, until the site has our mark. */
static void restore(json_t *entry, Table *copy, const Enrolled *student, int column,
                    Attention *attention)
{
    const char *exported = table_cell(copy, student->row, column),
               *typed = json_text(entry, "typed");
    size_t place = place_among_ours(entry, exported);
    bool is_by_hand = !is_blank(exported) && !place;
    /* The site has moved on from our older marks: if one comes back, a person chose it. */
    for (size_t i = 1; i < place; i++)
        json_array_remove(json_object_get(entry, "ours"), 0);

    bool is_overtaken = is_by_hand && !cells_agree(exported, typed) &&
                        !cells_agree(exported, json_text(entry, "export"));
    if (is_overtaken && *typed)
        attend(attention, TO_CHECK, student->name,
               "kept the site's '%s' under %s, not the '%s' typed into " GRADEBOOK_FILE, exported,
               table_cell(copy, 0, column), typed);
    if (is_overtaken || (is_blank(typed) && !is_by_hand))
        json_object_del(entry, "typed");
    if (!json_object_get(entry, "typed") || cells_agree(exported, typed))
        json_object_set_new(entry, "export", json_string(exported));
    if (json_object_get(entry, "typed"))
        table_set(copy, student->row, column, json_text(entry, "typed"));
}

static void restore_column(const Ledger *ledger, const char *header, json_t *entries, Table *copy,
                           Attention *attention)
{
    const Sheet *sheet = ledger->sheet;
    int column = table_column(copy, WORDS(header));
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sheet->students->len && column != NO_COLUMN; i++) {
        const Enrolled *student = &g_array_index(sheet->students, Enrolled, i);
        json_t *entry = json_object_get(entries, student->id);
        if (column == sheet->grade_column && json_object_get(entry, "stale"))
            attend(attention, TO_CHECK, student->name,
                   "ignored '%s' in " GRADEBOOK_FILE
                   ": an earlier run wrote that, so an old copy may "
                   "have been saved; if you mean it, add a row to " OVERRIDES_FILE,
                   json_text(entry, "stale"));
        json_object_del(entry, "stale");
        if (json_is_object(entry) && g_hash_table_add(placed, entry))
            restore(entry, copy, student, column, attention);
    }
    const char *id;
    json_t *entry;
    json_object_foreach (entries, id, entry)
        if (*json_text(entry, "typed") && !g_hash_table_contains(placed, entry))
            attend(attention, TO_CHECK, id,
                   "'%s' was typed under %s in " GRADEBOOK_FILE ", and the sheet has no such cell",
                   json_text(entry, "typed"), header);
}

void ledger_restore_typed(Ledger *ledger, Table *copy, Attention *attention)
{
    const Sheet *sheet = ledger->sheet;
    for (guint i = 0; i < sheet->students->len; i++) {
        const char *id = g_array_index(sheet->students, Enrolled, i).id;
        entry_at(ledger, copy, sheet->grade_column, id);
        if (sheet->comment_column != NO_COLUMN)
            entry_at(ledger, copy, sheet->comment_column, id);
    }
    const char *header;
    json_t *entries;
    json_object_foreach (json_object_get(ledger->file, "cells"), header, entries)
        restore_column(ledger, header, entries, copy, attention);
}

bool ledger_save(Ledger *ledger, const Table *copy, const char *folder, GError **error)
{
    json_t *open = json_object();
    for (int column = 0; column < table_width(copy); column++) {
        g_autofree char *header = table_text(copy, 0, column);
        if (sheet_is_for_markers(ledger->sheet, column))
            json_object_set_new(open, header, json_true());
    }
    g_autofree char *filled = table_text(copy, 0, ledger->sheet->grade_column);
    json_object_set_new(ledger->file, "filled", json_string(filled));
    json_object_set_new(ledger->file, "open", open);
    json_object_set_new(ledger->file, "id",
                        json_string(table_cell(copy, 0, ledger->sheet->id_column)));
    g_autofree char *text = json_dumps(ledger->file, JSON_INDENT(1));
    g_autoptr(GBytes) whole = g_bytes_new(text, strlen(text)), table = table_bytes(copy);
    return write_bytes_in(folder, GRADEBOOK_FILE, table, error) &&
           write_bytes_in(folder, GRADEBOOK_AS_WRITTEN, table, error) &&
           write_bytes_in(folder, LEDGER_FILE, whole, error);
}
