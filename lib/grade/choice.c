#include "grade/choice.h"

#include "grade/text.h"
#include "judge/given.h"
#include "judge/notebook.h"
#include "judge/slips.h"
#include "judge/terms.h"

#include <string.h>

enum { MOST_NAMED = 5, MOST_CANDIDATES = 50 };

typedef struct {
    const Exercise *exercise;
    const Course *course;
    GPtrArray *files; /* of Found: the student's own work */
    GPtrArray *taken; /* those of them that are in the answer */
    Choice choice;
} Chooser;

static void add_note(Chooser *chooser, bool is_doubt, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The first doubt replaces all else. */
static void add_note(Chooser *chooser, bool is_doubt, const char *format, ...)
{
    Choice *choice = &chooser->choice;
    if (choice->is_in_doubt)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments), *earlier = choice->note;
    va_end(arguments);
    choice->note = earlier && !is_doubt ? g_strconcat(earlier, "; ", note, NULL) : g_strdup(note);
    choice->is_in_doubt = is_doubt;
}

/* ---- Names ---- */

/* "X-2.cu", "x (2).cu" and "x (1)-2.cu" are version 2 of "x.cu", and so with "attempt-2". */
static char *first_name(const char *name, guint64 *version)
{
    g_autofree char *folded = text_folded(name);
    g_auto(GStrv) parts =
        text_match("^(.+?)(?:(?:-| ?\\()(\\d+)\\)?)+((?:\\.tar)?\\.\\w+)$", folded);
    if (!parts)
        parts = text_match("^(attempt)-(\\d+)()$", folded);
    *version = parts ? g_ascii_strtoull(parts[2], NULL, 10) : 0;
    return parts ? g_strconcat(parts[1], parts[3], NULL) : g_steal_pointer(&folded);
}

/* Whether the paths part at two versions of one file or archive, and the first is the later. */
static bool replaces(const Found *later, const Found *earlier)
{
    g_auto(GStrv) a = g_strsplit(later->path, "/", -1), b = g_strsplit(earlier->path, "/", -1);
    size_t i = 0;
    while (a[i] && b[i] && g_str_equal(a[i], b[i]))
        i++;
    if (!a[i] || !b[i])
        return false;
    guint64 version_a, version_b;
    g_autofree char *name_a = first_name(a[i], &version_a), *name_b = first_name(b[i], &version_b);
    return g_str_equal(name_a, name_b) && version_a > version_b;
}

static char *base_name(const Found *file)
{
    guint64 version;
    g_autofree char *name = g_path_get_basename(file->path);
    return first_name(name, &version);
}

static char *list_paths(const GPtrArray *files)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(files->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", ((Found *)files->pdata[i])->path);
    return g_string_free(g_string_append(list, files->len > MOST_NAMED ? ", ..." : ""), false);
}

static bool is_called(const Found *file, const char *name)
{
    g_autofree char *own = base_name(file), *last = g_path_get_basename(name);
    g_autofree char *wanted = text_folded(last), *whole = g_path_get_basename(file->path);
    return g_str_equal(own, wanted) || g_str_equal(whole, last);
}

static bool is_called_any(const Found *file, const char *const *names)
{
    while (*names && !is_called(file, *names))
        names++;
    return *names;
}

static const char *text_of(const Found *file)
{
    return g_bytes_get_data(file->source, NULL);
}

static bool has_folder(const Found *file, const char *name)
{
    g_autofree char *path = g_strconcat("/", file->path, NULL), *folded = text_folded(path);
    g_autofree char *folder = g_strconcat("/", name, "/", NULL), *wanted = text_folded(folder);
    return strstr(folded, wanted);
}

/* ---- The student's own work ---- */

/* A student may hand in the whole course, whose programs and solutions are no attempts. */
static GPtrArray *without_course(const GPtrArray *found)
{
    const char *landmark = "lib/judge/suite.h";
    g_autoptr(GString) pattern = g_string_new("(^|/)(tests/bench/gpu|reference/\\d\\d-[^/]+)/");
    for (guint i = 0, copies = 0; i < found->len && copies < MOST_NAMED; i++) {
        const char *path = ((const Found *)found->pdata[i])->path;
        if (!g_str_has_suffix(path, landmark))
            continue;
        g_autofree char *root = g_regex_escape_string(path, (int)(strlen(path) - strlen(landmark)));
        g_string_append_printf(
            pattern,
            "|^%s((lib|src|docs|tests|reference|templates)/|config(ured)?\\.h$|report_page\\.h$)",
            root);
        copies++;
    }
    g_autoptr(GRegex) course = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++)
        if (!course || !g_regex_match(course, ((const Found *)found->pdata[i])->path, 0, NULL))
            g_ptr_array_add(files, found->pdata[i]);
    return files;
}

/* It has the name of another exercise, or of one of that one's files, or lies in its folder. */
static bool is_for_another(const Chooser *chooser, const Found *file)
{
    g_autofree char *name = base_name(file);
    for (guint i = 0; i < chooser->course->exercises->len; i++) {
        const Exercise *other = chooser->course->exercises->pdata[i];
        if (other != chooser->exercise &&
            (has_folder(file, other->name) ||
             (g_str_has_prefix(name, other->name) &&
              !g_str_has_prefix(name, chooser->exercise->name)) ||
             (other->files[1] && is_called_any(file, (const char *const *)other->files))))
            return true;
    }
    return false;
}

/* ---- One file, by its name ---- */

static const Found *choose_among(Chooser *chooser, const GPtrArray *candidates, const char *name)
{
    g_autoptr(GPtrArray) replaced = g_ptr_array_new(), attempts = g_ptr_array_new();
    const Found *untouched = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        Found *file = candidates->pdata[i];
        bool is_replaced = false;
        for (guint j = 0; j < candidates->len; j++)
            is_replaced |= replaces(candidates->pdata[j], file);

        g_ptr_array_add(chooser->taken, file);
        if (is_replaced)
            g_ptr_array_add(replaced, file);
        else if (!file->source)
            add_note(chooser, true, "cannot read %s: %s", file->path, file->trouble);
        else if (file_is_untouched(chooser->exercise, name, text_of(file)))
            untouched = file;
        else
            g_ptr_array_add(attempts, file);
    }

    const Found *chosen = attempts->len ? attempts->pdata[0] : untouched;
    g_autofree char *differing = list_paths(attempts), *earlier = list_paths(replaced);
    for (guint i = 1; i < attempts->len; i++)
        if (!have_same_code(text_of(attempts->pdata[i]), text_of(chosen)))
            add_note(chooser, true, "ambiguous: these differ: %s", differing);
    if (replaced->len && chosen)
        add_note(chooser, false, "graded %s, as later than %s", chosen->path, earlier);
    return chosen;
}

/* Keeps only those with the property, if any has it. */
static void prefer(GPtrArray *files, bool (*has)(const Found *file, const char *text),
                   const char *text)
{
    bool is_any = false;
    for (guint i = 0; i < files->len; i++)
        is_any |= has(files->pdata[i], text);
    for (guint i = files->len; is_any && i-- > 0;)
        if (!has(files->pdata[i], text) && !((const Found *)files->pdata[i])->is_container)
            g_ptr_array_remove_index(files, i);
}

static bool has_path(const Found *file, const char *path)
{
    g_autofree char *own = g_canonicalize_filename(file->path, "/");
    return g_str_equal(own, path);
}

static bool lies_in(const Found *file, const char *folder)
{
    g_autofree char *own = g_canonicalize_filename(file->path, "/"),
                    *parent = g_path_get_dirname(own);
    return g_str_equal(parent, folder);
}

static char *path_beside(const char *from, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(from),
                    *rooted = g_canonicalize_filename(folder, "/");
    return g_canonicalize_filename(name, rooted);
}

/* The file so named, or NULL. Of several, the one that the file at `from` would find, if not NULL.
 */
static const Found *choose_named(Chooser *chooser, const char *from, const char *name, Wanted how)
{
    const Exercise *exercise = chooser->exercise;
    g_autofree char *beside = from ? path_beside(from, name) : NULL;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < chooser->files->len; i++) {
        Found *file = chooser->files->pdata[i];
        if (how == WANTED_IN_BRACKETS ? has_path(file, beside)
                                      : file->is_container || is_called(file, name))
            g_ptr_array_add(candidates, file);
    }
    /* Several exercises may ask for a kernel.cu, but only one for NAME.cu. */
    if (how == WANTED_BY_EXERCISE && !g_str_has_prefix(name, exercise->name))
        prefer(candidates, has_folder, exercise->name);
    if (beside) {
        g_autofree char *folder = g_path_get_dirname(beside);
        prefer(candidates, lies_in, folder);
    }
    if (candidates->len <= MOST_CANDIDATES)
        return choose_among(chooser, candidates, name);
    add_note(chooser, true, "ambiguous: %u candidates", candidates->len);
    return NULL;
}

static char *find_upload(const char *from, const char *name, Wanted how, char **path, void *chooser)
{
    const Found *file = choose_named(chooser, from, name, how);
    if (!file && how == WANTED_BY_EXERCISE)
        add_note(chooser, false, "there is no %s, so its stub was used", name);
    *path = file ? g_strdup(file->path) : NULL;
    return file ? g_strdup(text_of(file)) : NULL;
}

/* ---- Other files that may be meant ---- */

static bool has_attempt(const Found *file, const Exercise *exercise)
{
    if (!file->source || !defines_entry(text_of(file), exercise))
        return false;
    for (char **name = exercise->files; *name; name++)
        if (file_is_untouched(exercise, *name, text_of(file)))
            return false;
    return true;
}

/* A notebook's cell needs no name, if it alone defines what the exercise calls. */
static const Found *choose_cell(Chooser *chooser)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (guint i = 0; i < chooser->files->len; i++) {
        Found *file = chooser->files->pdata[i];
        if (file->is_cell && has_attempt(file, chooser->exercise) && !is_for_another(chooser, file))
            g_ptr_array_add(cells, file);
    }
    g_ptr_array_set_size(cells, MIN((int)cells->len, MOST_CANDIDATES));
    return choose_among(chooser, cells, chooser->exercise->files[0]);
}

static bool is_given(Chooser *chooser, const Found *file, const GPtrArray *given)
{
    for (guint i = 0; i < given->len; i++) {
        if (!is_called(file, given->pdata[i]))
            continue;
        g_autofree char *ours = files_read_in(chooser->exercise->given_folder, given->pdata[i]);
        if (file->source && ours && !have_same_code(text_of(file), ours) &&
            !is_for_another(chooser, file))
            chooser->choice.edited = file->path;
        return true;
    }
    return false;
}

static bool defines_another(const Chooser *chooser, const Found *file)
{
    for (guint i = 0; i < chooser->course->exercises->len; i++) {
        const Exercise *other = chooser->course->exercises->pdata[i];
        if (other != chooser->exercise && !other->is_program && defines_entry(text_of(file), other))
            return true;
    }
    return false;
}

/* Notes the rival, the stray and the edited file. Returns a file that may be the answer, if those
 * that were taken are not: one that is misnamed, as x.cu.txt is, or that has the work in it. */
static const Found *survey_others(Chooser *chooser)
{
    const Exercise *exercise = chooser->exercise;
    g_autoptr(GPtrArray) given = given_sources(exercise);
    g_autofree char *stem = g_strndup(exercise->files[0], strcspn(exercise->files[0], ".") + 1);
    g_autofree char *prefix = text_folded(stem);
    const Found *meant = NULL;
    for (guint i = 0; i < chooser->files->len; i++) {
        const Found *file = chooser->files->pdata[i];
        if (g_ptr_array_find(chooser->taken, file, NULL) || is_given(chooser, file, given))
            continue;
        g_autofree char *name = base_name(file);
        bool is_spoken_for = is_for_another(chooser, file);
        bool is_rival = !(is_spoken_for && exercise->is_program) && has_attempt(file, exercise);
        bool is_stray =
            !is_spoken_for && file->source && is_unit_name(name) && !defines_another(chooser, file);
        if (is_rival && !chooser->choice.rival)
            chooser->choice.rival = (meant = file)->path;
        if (is_stray)
            chooser->choice.stray = file->path;
        if (!meant && ((g_str_has_prefix(name, prefix) && !is_header_name(name)) ||
                       (is_stray && strstr(text_of(file), "__global__"))))
            meant = file;
    }
    return meant;
}

/* ---- The answer ---- */

static Found *gather(Chooser *chooser)
{
    const Exercise *exercise = chooser->exercise;
    const char *name = exercise->files[0];
    const Found *first = choose_named(chooser, NULL, name, WANTED_BY_EXERCISE);
    const Found *cell =
        !first || file_is_untouched(exercise, name, text_of(first)) ? choose_cell(chooser) : NULL;
    first = cell ? cell : first;

    bool has_others = false;
    for (guint i = 0; i < chooser->files->len; i++)
        has_others |=
            is_called_any(chooser->files->pdata[i], (const char *const *)exercise->files + 1);
    g_autofree char *stub = NULL;
    if (!first && !(has_others && g_file_get_contents(exercise->pristine, &stub, NULL, NULL)))
        return NULL;
    if (!first)
        add_note(chooser, false, "there is no %s, so its stub was used", name);

    Found *answer = g_new0(Found, 1);
    answer->path = g_strdup(first ? first->path : name);
    answer->source =
        answer_gather(exercise, answer->path, first ? text_of(first) : stub, find_upload, chooser);
    return answer;
}

Choice choose_file(const GPtrArray *found, const Exercise *exercise, const Course *course)
{
    g_autoptr(GPtrArray) files = without_course(found), taken = g_ptr_array_new();
    Chooser chooser = {exercise, course, files, .taken = taken};
    Choice *choice = &chooser.choice;
    Found *answer = gather(&chooser);
    const Found *other = survey_others(&chooser);
    const char *meant = other ? other->path : answer ? choice->edited : NULL;

    if (meant && !answer)
        add_note(&chooser, true, "there is no %s, but %s may be meant for it", exercise->files[0],
                 meant);
    else if (meant && exercise_is_untouched(exercise, answer->source))
        add_note(&chooser, true, "%s is untouched, but %s may be meant for it", answer->path,
                 meant);
    else if (choice->rival)
        add_note(&chooser, false, "graded %s, not %s", answer->path, choice->rival);
    if (answer && choice->edited)
        add_note(&chooser, false, "graded with the given file, not the edited %s", choice->edited);

    if (choice->is_in_doubt)
        g_clear_pointer(&answer, found_free);
    choice->file = answer;
    return *choice;
}

void choice_clear(Choice *choice)
{
    g_clear_pointer(&choice->file, found_free);
    g_free(choice->note);
}

char *choice_second_thoughts(const Choice *choice, const Exercise *exercise, const char *reason,
                             const char *message, bool has_credit)
{
    g_auto(GStrv) absent =
        g_str_equal(reason, "compile") ? text_match("^(.*): No such file", message) : NULL;
    /* A source from outside the student's own folder was never theirs to hand in. */
    if (absent && !(is_unit_name(absent[1]) && text_matches("^/|\\.\\./", absent[1])))
        return g_strdup_printf("it includes %s, which was not handed in", absent[1]);

    bool is_unlinked = (g_str_equal(reason, "missing-entry") && !exercise->needs_c_linkage) ||
                       (g_str_equal(reason, "compile") && strstr(message, "undefined reference"));
    const char *elsewhere = choice->rival ? choice->rival : is_unlinked ? choice->stray : NULL;
    if (elsewhere && !has_credit)
        return g_strdup_printf("%s earns nothing, but the work may lie in %s", choice->file->path,
                               elsewhere);
    if (choice->edited)
        return g_strdup_printf("it fails with the given file, but %s was edited", choice->edited);
    if (is_unlinked && strstr(text_of(choice->file), "__global__") &&
        !strstr(message, "is a kernel"))
        return g_strdup_printf("it has kernels, but %s", message);
    return NULL;
}
