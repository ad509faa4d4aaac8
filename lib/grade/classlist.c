#include "grade/classlist.h"

#include "base/process.h"
#include "base/text.h"
#include "grade/text.h"

#include <string.h>

#define IDENTIFIERS WORDS("identifier", "roster_identifier", "canvas_user_id")
#define OWN_WORK WORDS("submission", "student_repository_name", "github_username")

typedef struct {
    char *identifier, *name;
    char *own, *group; /* as slugs; either may be empty */
    bool has_work;
} Line;

static void line_clear(void *data)
{
    Line *line = data;
    g_free(line->identifier);
    g_free(line->name);
    g_free(line->own);
    g_free(line->group);
}

/* "Team Rocket!" is team-rocket in a repository's name. */
static char *slug(const char *text)
{
    g_autofree char *folded = text_folded(text);
    g_autofree char *inner = text_replace(folded, "^[[:punct:] ]+|[[:punct:] ]+$", "");
    return text_replace(inner, "[[:punct:] ]+", "-");
}

static GArray *read_lines(const Table *list)
{
    int identifier = table_column(list, IDENTIFIERS), own = table_column(list, OWN_WORK);
    int group = table_column(list, WORDS("group_name"));
    /* GitHub's own column of names holds whatever students put in their profiles. */
    int name =
        table_column(list, WORDS("identifier", "roster_identifier", "name", "canvas_user_id"));
    GArray *lines = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(lines, line_clear);
    for (guint row = 1; row < list->rows->len; row++) {
        Line line = {id_clean(table_cell(list, row, identifier)),
                     id_clean(table_cell(list, row, name)), slug(table_cell(list, row, own)),
                     slug(table_cell(list, row, group)), false};
        if (*line.identifier)
            g_array_append_val(lines, line);
        else
            line_clear(&line);
    }
    return lines;
}

static void vote(GHashTable *votes, const char *repository, const char *ending)
{
    if (!*ending || !g_str_has_suffix(repository, ending))
        return;
    size_t length = strlen(repository) - strlen(ending);
    if (length == 0 || repository[length - 1] == '-')
        g_hash_table_add(votes, g_strndup(repository, length));
}

/* Repositories are ASSIGNMENT-USERNAME, and both may have hyphens: hw2-ann-lee is not lee's. The
 * assignment is the prefix that accounts for most of them. */
static char *find_prefix(const Roster *roster, const GArray *lines)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *best = g_strdup("");
    unsigned most = 0;
    for (guint i = 0; i < roster->students->len; i++) {
        g_autofree char *repository = slug(((Student *)roster->students->pdata[i])->spelling);
        g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint j = 0; j < lines->len; j++) {
            vote(votes, repository, g_array_index(lines, Line, j).own);
            vote(votes, repository, g_array_index(lines, Line, j).group);
        }
        g_autofree char **prefixes = (char **)g_hash_table_get_keys_as_array(votes, NULL);
        for (char **prefix = prefixes; *prefix; prefix++) {
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, *prefix)) + 1;
            g_hash_table_insert(counts, g_strdup(*prefix), GUINT_TO_POINTER(count));
            if (count > most || (count == most && strlen(*prefix) < strlen(best))) {
                g_free(best);
                best = g_strdup(*prefix);
                most = count;
            }
        }
    }
    return best;
}

/* A site's download has no prefix, and Canvas's has no spaces either. */
static bool is_called(const Student *student, const char *work, const char *prefix,
                      const char *name)
{
    if (!*name)
        return false;
    if (student->site == SITE_NONE)
        return g_str_has_prefix(work, prefix) && g_str_equal(work + strlen(prefix), name);
    g_autofree char *key = name_key(name), *own_key = name_key(work);
    g_autofree char *label = student_label(student->name, student->id), *in_full = slug(label);
    return g_str_equal(key, own_key) || g_str_equal(name, in_full);
}

static void enlist(Student *student, Line *line)
{
    line->has_work = true;
    student->listed_as = g_strdup(line->identifier);
    identity_add_handle(student->identity, line->identifier);
    identity_add_handle(student->identity, line->own);
}

/* Returns how many students now stand in this one's place. */
static guint place(Roster *roster, guint index, GArray *lines, const char *prefix)
{
    Student *student = roster->students->pdata[index];
    g_autofree char *work = slug(student->spelling);
    g_autoptr(GPtrArray) owners = g_ptr_array_new(), members = g_ptr_array_new();
    bool is_group = false;
    for (guint i = 0; i < lines->len; i++) {
        Line *line = &g_array_index(lines, Line, i);
        bool is_member = is_called(student, work, prefix, line->group);
        is_group |= is_member;
        if (is_member || is_called(student, work, prefix, line->own))
            g_ptr_array_add(owners, line);
    }
    if (owners->len == 0 && student->site == SITE_NONE)
        student->warning = g_strdup("is in no row of the roster");
    if (owners->len == 1 && !is_group) {
        enlist(student, owners->pdata[0]);
        if (student->site == SITE_NONE)
            student_rename(student, ((Line *)owners->pdata[0])->name);
    }
    if (owners->len > 1 && !is_group)
        student_doubt(student, "the roster gives this work to %u students, and to no group",
                      owners->len);
    if (!is_group)
        return 1;
    for (guint i = 0; i < owners->len; i++) {
        Line *line = owners->pdata[i];
        Student *member = student_new_member(
            student, line->name, g_str_equal(line->name, line->identifier) ? "" : line->identifier);
        enlist(member, line);
        g_ptr_array_add(members, member);
    }
    roster_split_group(roster, index, members);
    return members->len;
}

bool classlist_apply(Table *list, Roster *roster, GError **error)
{
    if (!table_start_at_header(list, IDENTIFIERS) ||
        (table_column(list, OWN_WORK) == NO_COLUMN &&
         table_column(list, WORDS("group_name")) == NO_COLUMN))
        return setup_error(error, "a roster needs the column identifier, and one of "
                                  "github_username, group_name and submission");
    g_autoptr(GArray) lines = read_lines(list);
    g_autofree char *prefix = find_prefix(roster, lines);
    for (guint i = 0; i < roster->students->len;)
        i += place(roster, i, lines, prefix);
    for (guint i = 0; i < lines->len; i++) {
        Line *line = &g_array_index(lines, Line, i);
        if (line->has_work)
            continue;
        Student *absent = student_new(line->name, "", SITE_NONE);
        enlist(absent, line);
        g_ptr_array_add(roster->absent, absent);
    }
    return true;
}
