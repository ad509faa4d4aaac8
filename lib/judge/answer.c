#include "judge/answer.h"

#include "base/process.h"
#include "judge/given.h"
#include "judge/notebook.h"
#include "judge/slips.h"

#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 100, MOST_SEARCHES = 2000, LONGEST_NAME = 100 };

/* ---- Gathering ---- */

/* A platform may flatten a student's folders, so the files are built side by side, and each
 * #include is rewritten to the name that its file has there. */
typedef struct {
    const Exercise *exercise;
    AnswerFinder find;
    void *data;
    GPtrArray *given;
    GPtrArray *names, *paths, *texts; /* of each file so far */
    guint current, searches;
} Gathering;

static void add_file(Gathering *gathering, const char *name, const char *path, const char *text)
{
    words_append(gathering->names, WORDS(name));
    words_append(gathering->paths, WORDS(path));
    g_ptr_array_add(gathering->texts, without_slips(text));
}

/* The one among the paths that an #include means: the very name, or else one with its last part. */
static const char *meant_among(const char *const *paths, const char *name, Wanted how)
{
    g_autofree char *wanted = g_path_get_basename(name);
    const char *meant = NULL;
    for (; *paths; paths++) {
        g_autofree char *last = g_path_get_basename(*paths);
        if (g_str_equal(*paths, name))
            return *paths;
        /* <sys/time.h> is not the time.h here. */
        bool is_alike = how == WANTED_IN_BRACKETS ? g_str_equal(last, name)
                                                  : g_ascii_strcasecmp(last, wanted) == 0;
        if (is_alike && (!meant || g_str_has_suffix(*paths, name)))
            meant = *paths;
    }
    return meant;
}

static char *unused_name(const Gathering *gathering, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *end = name + MAX(strlen(name), LONGEST_NAME) - LONGEST_NAME;
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-+", '_');
    /* Beside the source, a math.h would hide the system's. */
    g_autofree char *systems = g_build_filename("/usr/include", end, NULL);
    return g_file_test(systems, G_FILE_TEST_EXISTS) || words_have(gathering->names, end)
               ? g_strdup_printf("%u-%s", gathering->names->len, end)
               : g_strdup(end);
}

/* Its name in the build, or NULL if it is none of the learner's and not given. */
static const char *resolve(Gathering *gathering, const char *name, Wanted how)
{
    const char *known = meant_among((const char *const *)gathering->exercise->files, name, how);
    known = known ? known : meant_among(words_argv(gathering->given), name, how);
    if (known || !is_source_name(name) || gathering->searches++ > MOST_SEARCHES)
        return known;

    g_autofree char *path = NULL;
    g_autofree char *text = gathering->find(gathering->paths->pdata[gathering->current], name, how,
                                            &path, gathering->data);
    guint index = gathering->names->len;
    if (!text || g_ptr_array_find_with_equal_func(gathering->paths, path, g_str_equal, &index))
        return text ? gathering->names->pdata[index] : NULL;
    if (index == MOST_FILES)
        return NULL;
    g_autofree char *own = unused_name(gathering, name);
    add_file(gathering, own, path, text);
    return gathering->names->pdata[index];
}

static gboolean rewrite_include(const GMatchInfo *match, GString *out, void *gathering)
{
    g_autofree char *line = g_match_info_fetch(match, 0), *mark = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    const char *built_as = resolve(gathering, g_strdelimit(name, "\\", '/'),
                                   *mark == '<' ? WANTED_IN_BRACKETS : WANTED_IN_QUOTES);
    const Gathering *so_far = gathering;
    bool is_itself = g_strcmp0(built_as, so_far->names->pdata[so_far->current]) == 0;
    if (built_as && !is_itself && (!g_str_equal(built_as, name) || strchr(line, '\\')))
        g_string_append_printf(out, "#include \"%s\"", built_as);
    else
        g_string_append(out, line);
    return false;
}

GBytes *answer_gather(const Exercise *exercise, const char *path, const char *text,
                      AnswerFinder find, void *data)
{
    g_autoptr(GPtrArray) given = given_sources(exercise), names = words_new(NULL, NULL);
    g_autoptr(GPtrArray) paths = words_new(NULL, NULL), texts = words_new(NULL, NULL);
    Gathering gathering = {exercise, find, data, given, names, paths, .texts = texts};
    add_file(&gathering, exercise->files[0], path, text);
    for (char **name = exercise->files + 1; *name; name++) {
        g_autofree char *found = NULL, *stub = exercise_stub_path(exercise, *name);
        g_autofree char *own = find(path, *name, WANTED_BY_EXERCISE, &found, data);
        if (own || g_file_get_contents(stub, &own, NULL, NULL))
            add_file(&gathering, *name, found ? found : *name, own);
    }

    GString *answer = g_string_new(NULL);
    for (; gathering.current < names->len; gathering.current++) {
        g_autofree char *rewritten =
            g_regex_replace_eval(include_regex(), texts->pdata[gathering.current], -1, 0, 0,
                                 rewrite_include, &gathering, NULL);
        const char *name = names->pdata[gathering.current];
        if (gathering.current > 0)
            g_string_append_len(g_string_append_c(answer, '\0'), name, (gssize)strlen(name) + 1);
        g_string_append(answer, rewritten ? rewritten : texts->pdata[gathering.current]);
    }
    return g_string_free_to_bytes(answer);
}

/* ---- From a disk ---- */

static char *read_text(const char *path, off_t largest, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > largest)) {
        g_set_error(error, BASE_ERROR, BASE_ERROR_COMPILE,
                    "error: a source must be an ordinary file of at most %ld bytes\n",
                    (long)largest);
        return NULL;
    }
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    if (strlen(text) == length)
        return g_steal_pointer(&text);
    g_set_error_literal(error, BASE_ERROR, BASE_ERROR_COMPILE,
                        "error: the file is not text that nvcc can read; save it as UTF-8\n");
    return NULL;
}

/* The data is the folders to search after the including file's own. */
static char *find_on_disk(const char *from, const char *name, G_GNUC_UNUSED Wanted how, char **path,
                          void *data)
{
    g_autofree char *beside = g_path_get_dirname(from);
    g_autoptr(GPtrArray) folders = words_new(beside, NULL);
    words_append(folders, words_argv(data));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *candidate = g_canonicalize_filename(name, folders->pdata[i]);
        char *text = read_text(candidate, LARGEST_SOURCE, NULL);
        if (text) {
            *path = g_steal_pointer(&candidate);
            return text;
        }
    }
    return NULL;
}

static char *find_in_cells(G_GNUC_UNUSED const char *from, const char *name, Wanted how,
                           char **path, void *data)
{
    const GPtrArray *cells = data;
    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = cells->pdata[i];
        if (meant_among(WORDS(cell->name), name, how)) {
            *path = g_strdup(cell->name);
            return g_strdup(cell->text);
        }
    }
    return NULL;
}

static GBytes *read_notebook(const Exercise *exercise, const char *path, GError **error)
{
    g_autofree char *json = read_text(path, LARGEST_NOTEBOOK, error), *name = NULL;
    g_autoptr(GPtrArray) cells = json ? notebook_cells(json, error) : NULL;
    if (!cells)
        return NULL;
    g_autofree char *text =
        find_in_cells(NULL, exercise->files[0], WANTED_BY_EXERCISE, &name, cells);
    if (text)
        return answer_gather(exercise, name, text, find_in_cells, cells);

    const Cell *only = NULL;
    unsigned count = 0;
    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = cells->pdata[i];
        if (defines_entry(cell->text, exercise) &&
            !file_is_untouched(exercise, exercise->files[0], cell->text)) {
            only = cell;
            count++;
        }
    }
    if (count == 1)
        return answer_gather(exercise, only->name, only->text, find_in_cells, cells);
    g_set_error(error, BASE_ERROR, BASE_ERROR_COMPILE,
                "error: %u cells could be the answer; begin the one with %%%%writefile %s\n", count,
                exercise->files[0]);
    return NULL;
}

GBytes *answer_read(const Exercise *exercise, const char *path, GError **error)
{
    if (is_notebook_name(path))
        return read_notebook(exercise, path, error);
    g_autofree char *first = g_canonicalize_filename(path, NULL);
    bool is_folder = g_file_test(first, G_FILE_TEST_IS_DIR) && !is_source_name(first);
    g_autofree char *folder = is_folder ? g_strdup(first) : g_path_get_dirname(first);
    g_autoptr(GPtrArray) folders = words_new(folder, NULL);

    g_autofree char *inside = g_build_filename(folder, exercise->files[0], NULL), *found = NULL;

    /* A mistake is only the files in which it differs from the solution. */
    g_autofree char *solutions = g_path_get_dirname(exercise->solution);
    if (g_str_has_prefix(first, exercise->reference) && first[strlen(exercise->reference)] == '/' &&
        !g_str_equal(is_folder ? inside : first, exercise->pristine))
        words_append(folders, WORDS(solutions, exercise->folder));

    g_autofree char *text =
        is_folder ? find_on_disk(inside, exercise->files[0], WANTED_BY_EXERCISE, &found, folders)
                  : NULL;
    if (!text && !(text = read_text(is_folder ? inside : path, LARGEST_SOURCE, error)))
        return NULL;
    return answer_gather(exercise, is_folder ? inside : first, text, find_on_disk, folders);
}

/* ---- What it holds ---- */

GStrv answer_unpack(GBytes *answer, const char *first_name)
{
    size_t size;
    const char *bytes = g_bytes_get_data(answer, &size);
    GPtrArray *words = words_new(first_name, NULL);
    for (size_t at = 0; at <= size; at += strlen(words->pdata[words->len - 1]) + 1)
        g_ptr_array_add(words, at < size ? g_strndup(bytes + at, strnlen(bytes + at, size - at))
                                         : g_strdup(""));
    g_ptr_array_set_size(words, (int)(words->len / 2 * 2));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

char *answer_text(const Exercise *exercise, GBytes *answer, const char *name)
{
    g_auto(GStrv) files = answer_unpack(answer, exercise->files[0]);
    for (char **file = files; *file; file += 2)
        if (g_str_equal(file[0], name))
            return g_strdup(file[1]);
    return NULL;
}

GPtrArray *answer_units(const Exercise *exercise, GBytes *answer)
{
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) files = answer_unpack(answer, exercise->files[0]);
    for (char **file = files; *file; file += 2)
        add_included_names(included, file[1]);
    for (char **source = exercise->sources; *source; source++) {
        g_autofree char *text = files_read_in(exercise->given_folder, *source);
        add_included_names(included, text);
    }

    g_autoptr(GPtrArray) all = words_new(NULL, NULL);
    words_append(all, (const char *const *)exercise->files);
    words_append(all, (const char *const *)exercise->sources);
    GPtrArray *units = words_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++)
        if (is_unit_name(all->pdata[i]) && !g_hash_table_contains(included, all->pdata[i]))
            words_append(units, WORDS(all->pdata[i]));
    /* A file that includes itself is the compiler's to refuse. */
    words_append(units, units->len ? NULL : WORDS(exercise->files[0]));
    return units;
}

char *exercise_stub_path(const Exercise *exercise, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(exercise->pristine);
    return g_str_equal(name, exercise->files[0]) ? g_strdup(exercise->pristine)
                                                 : g_build_filename(folder, name, NULL);
}

bool file_is_untouched(const Exercise *exercise, const char *name, const char *text)
{
    g_autofree char *path = exercise_stub_path(exercise, name), *stub = NULL;
    if (!g_strv_contains((const char *const *)exercise->files, name) ||
        !g_file_get_contents(path, &stub, NULL, NULL))
        return false;
    g_autofree char *theirs = without_space_and_comments(text);
    g_autofree char *ours = without_space_and_comments(stub);
    if (g_str_equal(theirs, ours) || !strstr(ours, "#include"))
        return g_str_equal(theirs, ours);

    /* Gathering may have respelled an #include. */
    g_autoptr(GPtrArray) nowhere = g_ptr_array_new();
    g_autoptr(GBytes) gathered = answer_gather(exercise, path, stub, find_in_cells, nowhere);
    g_autofree char *respelled = without_space_and_comments(g_bytes_get_data(gathered, NULL));
    return g_str_equal(theirs, respelled);
}

bool exercise_is_untouched(const Exercise *exercise, GBytes *answer)
{
    for (char **name = exercise->files; *name; name++) {
        g_autofree char *text = answer_text(exercise, answer, *name);
        if (text && !file_is_untouched(exercise, *name, text))
            return false;
    }
    return true;
}
