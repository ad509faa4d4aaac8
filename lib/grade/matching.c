#include "grade/matching.h"

#include "grade/text.h"

#include <math.h>

#define ADVICE "say whose work it is with --roster"

static const Enrolled *enrolled(const Sheet *sheet, guint index)
{
    return &g_array_index(sheet->students, Enrolled, index);
}

/* ---- Moodle's lateness ---- */

#define DAYS "day|tag|jour|d(?:i|í)a|giorn|dag|dn|dzie|gün|д[ен]|日|天"
#define LESS_THAN_DAYS "h|min|se[ck]|stund|or[ae]\\b|uur|uren|tim|godz|saat|час|мин|сек|時|小|分|秒"

double moodle_days_late(const char *status)
{
    /* It is the part with a length of time. An extension or an overdue notice has a colon. */
    g_auto(GStrv) parts = g_regex_split_simple(" (?:-|–|—) ", status, G_REGEX_RAW, 0);
    for (char **part = *parts ? parts + 1 : parts; *part; part++) {
        g_auto(GStrv) span = text_match("^[^:\\d]*(\\d{1,3}) ?([^:\\d]+)(\\d[^:]*)?$", *part);
        if (!span || text_matches("early", *part))
            continue;
        if (text_matches("^(" DAYS ")", span[2]))
            return g_ascii_strtod(span[1], NULL) + (*span[3] != '\0');
        return text_matches("^(" LESS_THAN_DAYS ")", span[2]) ? 1 : NAN;
    }
    return 0;
}

/* Where it is translated, it is the column before the grade whose cells come in parts. */
static char *moodle_status(const Sheet *sheet, guint row, int column)
{
    for (int i = sheet->id_column + 2; i < sheet->grade_column && column == NO_COLUMN; i++)
        if (text_matches(" (-|–|—) ", table_cell(sheet->table, row, i)))
            column = i;
    return id_clean(table_cell(sheet->table, row, column));
}

/* ---- Finding rows ---- */

static void give_row(Student *student, const Enrolled *row)
{
    student->row = row->row;
    identity_add_all(student->identity, row->identity);
}

static GPtrArray *rows_like(const Sheet *sheet, const Identity *wanted)
{
    GPtrArray *rows = g_ptr_array_new();
    Likeness best = ALIKE_BY_NAME;
    for (guint i = 0; i < sheet->students->len; i++) {
        Likeness likeness = identity_likeness(enrolled(sheet, i)->identity, wanted);
        if (likeness > best)
            g_ptr_array_set_size(rows, 0);
        if (likeness >= best)
            g_ptr_array_add(rows, (void *)enrolled(sheet, i));
        best = MAX(best, likeness);
    }
    return rows;
}

static GPtrArray *rows_with_id(const Sheet *sheet, const char *id)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < sheet->students->len; i++)
        if (g_ascii_strcasecmp(enrolled(sheet, i)->id, id) == 0)
            g_ptr_array_add(rows, (void *)enrolled(sheet, i));
    return rows;
}

static GPtrArray *rows_named(const Sheet *sheet, const char *text)
{
    g_autoptr(Identity) wanted = identity_of(text);
    return rows_like(sheet, wanted);
}

static void take_only_row(Student *student, const GPtrArray *rows)
{
    if (rows->len == 1)
        give_row(student, rows->pdata[0]);
    else if (rows->len > 1)
        student_doubt(student, "%u rows of the sheet could be this student's; " ADVICE, rows->len);
}

/* Brightspace's number is in no gradebook, but some sites put a login beside the name. */
static void match_by_name(const Sheet *sheet, Student *student)
{
    g_autoptr(GPtrArray) rows =
        rows_named(sheet, student->listed_as ? student->listed_as : student->spelling);
    g_auto(GStrv) words = g_strsplit(student->spelling, " ", -1);
    for (char **word = words; *word && student->site == SITE_BRIGHTSPACE && !rows->len; word++) {
        g_autoptr(GPtrArray) by_login = rows_named(sheet, *word);
        if (by_login->len == 1 &&
            names_agree(((Enrolled *)by_login->pdata[0])->name, student->spelling))
            g_ptr_array_add(rows, by_login->pdata[0]);
    }
    take_only_row(student, rows);
}

static bool is_same_person(const Sheet *sheet, const Student *student, const Enrolled *row)
{
    if (names_agree(student->spelling, row->name))
        return true;
    /* Under blind marking the name is "Participant"; and a Blackboard username may stand alone. */
    g_autofree char *anonymous = g_strconcat(student->spelling, student->id, NULL);
    return sheet->site == SITE_MOODLE
               ? names_agree(anonymous, table_cell(sheet->table, row->row, sheet->id_column))
               : !*row->name || g_str_equal(student->spelling, student->id);
}

static bool match_by_id(const Sheet *sheet, Student *student)
{
    g_autoptr(GPtrArray) rows = rows_with_id(sheet, student->id);
    if (rows->len == 0 || !is_same_person(sheet, student, rows->pdata[0]))
        return false;
    take_only_row(student, rows);
    return true;
}

static void explain_disagreement(const Sheet *sheet, Student *student)
{
    g_autoptr(GPtrArray) by_id = rows_with_id(sheet, student->id);
    g_autoptr(GPtrArray) by_name = rows_named(sheet, student->spelling);
    if (by_id->len)
        student_doubt(student, "in the sheet, id %s is %s; " ADVICE, student->id,
                      ((Enrolled *)by_id->pdata[0])->name);
    else if (by_name->len)
        student_doubt(student, "the download has id %s, but the sheet has %s; " ADVICE, student->id,
                      ((Enrolled *)by_name->pdata[0])->id);
}

/* ---- Moodle's groups ---- */

/* The download leaves a group's punctuation out, so "Team 1/2" and "Team 12" look alike. */
static GPtrArray *rows_in_group(const Sheet *sheet, int column, Student *group)
{
    g_autofree char *wanted = name_key(group->spelling);
    GPtrArray *exact = g_ptr_array_new();
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    bool is_one_group = true;
    for (guint i = 0; i < sheet->students->len; i++) {
        g_autofree char *name = table_text(sheet->table, enrolled(sheet, i)->row, column);
        g_autofree char *key = name_key(name);
        if (!*name || !g_str_equal(key, wanted))
            continue;
        g_ptr_array_add(alike, (void *)enrolled(sheet, i));
        g_autofree char *first =
            table_text(sheet->table, ((Enrolled *)alike->pdata[0])->row, column);
        is_one_group &= g_str_equal(name, first);
        if (g_str_equal(name, group->spelling))
            g_ptr_array_add(exact, (void *)enrolled(sheet, i));
    }
    if (exact->len == 0 && is_one_group)
        g_ptr_array_extend(exact, alike, NULL, NULL);
    else if (exact->len == 0)
        student_doubt(group, "several groups of the sheet have a name like this; " ADVICE);
    return exact;
}

static GPtrArray *members_of(const Sheet *sheet, Student *group)
{
    int named = table_column(sheet->table, WORDS("Group"));
    bool is_translated = table_column(sheet->table, WORDS("Grade")) == NO_COLUMN;
    GPtrArray *members = g_ptr_array_new();
    for (int column = 0; column < table_width(sheet->table) && !members->len; column++) {
        if (is_translated ? column < sheet->id_column + 2 || column >= sheet->grade_column
                          : column != named)
            continue;
        g_autoptr(GPtrArray) rows = rows_in_group(sheet, column, group);
        for (guint i = 0; i < rows->len; i++) {
            const Enrolled *row = rows->pdata[i];
            Student *member = student_new_member(group, row->name, row->id);
            give_row(member, row);
            g_ptr_array_add(members, member);
        }
    }
    return members;
}

/* ---- The class ---- */

/* Returns how many students now stand in this one's place. */
static guint match(const Sheet *sheet, Roster *roster, guint index)
{
    Student *student = roster->students->pdata[index];
    g_autoptr(GPtrArray) listed = rows_with_id(sheet, student->listed_as ? student->listed_as : "");
    if (listed->len) {
        take_only_row(student, listed);
    } else if (student->listed_as || student->site != sheet->site ||
               sheet->site == SITE_BRIGHTSPACE) {
        match_by_name(sheet, student);
    } else if (!match_by_id(sheet, student)) {
        g_autoptr(GPtrArray) members =
            sheet->site == SITE_MOODLE ? members_of(sheet, student) : g_ptr_array_new();
        if (members->len) {
            roster_split_group(roster, index, members);
            return members->len;
        }
        explain_disagreement(sheet, student);
    }
    return 1;
}

/* Returns the student of each row that has any. */
static GHashTable *refuse_shared_rows(const Roster *roster)
{
    GHashTable *owners = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < roster->students->len; i++) {
        Student *student = roster->students->pdata[i];
        Student *rival = g_hash_table_lookup(owners, GUINT_TO_POINTER(student->row));
        if (student->row && rival) {
            const Student *pair[] = {rival->group ? rival->group : rival,
                                     student->group ? student->group : student};
            for (int side = 0; side < 2; side++)
                student_doubt(side ? student : rival,
                              "%s and %s are both work for one row of the sheet; remove one",
                              pair[0]->name, pair[1]->name);
            rival->row = student->row = 0;
        } else if (student->row) {
            g_hash_table_insert(owners, GUINT_TO_POINTER(student->row), student);
        }
    }
    return owners;
}

/* The sheet's class replaces the roster's, which lends it what else each student goes by. */
static void add_absent(const Sheet *sheet, Roster *roster, GHashTable *owners)
{
    g_autoptr(GPtrArray) listed = roster->absent;
    roster->absent = g_ptr_array_new_with_free_func(student_free);
    for (guint i = 0; i < sheet->students->len; i++) {
        const Enrolled *row = enrolled(sheet, i);
        if (g_hash_table_contains(owners, GUINT_TO_POINTER(row->row)))
            continue;
        Student *student = student_new(*row->name ? row->name : row->id, row->id, SITE_NONE);
        give_row(student, row);
        for (guint j = 0; j < listed->len; j++)
            if (identity_likeness(((Student *)listed->pdata[j])->identity, row->identity))
                identity_add_all(student->identity, ((Student *)listed->pdata[j])->identity);
        g_ptr_array_add(roster->absent, student);
    }
}

void match_rows(const Sheet *sheet, Roster *roster)
{
    for (guint i = 0; i < roster->students->len;)
        i += match(sheet, roster, i);
    g_autoptr(GHashTable) owners = refuse_shared_rows(roster);
    add_absent(sheet, roster, owners);

    int status = table_column(sheet->table, WORDS("Status"));
    for (guint i = 0; i < roster->students->len && sheet->site == SITE_MOODLE; i++) {
        Student *student = roster->students->pdata[i];
        g_autofree char *text = moodle_status(sheet, student->row, status);
        if (student->row)
            student->late_days = moodle_days_late(text);
    }
}
