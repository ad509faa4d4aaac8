/* warpschool reset: puts a stub back, after saving what was there. */
#include "learner.h"
#include "screen.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Claims a name that no other backup has, even one made in the same second. */
static char *claim_backup(const Course *course, const Exercise *exercise, const char *name,
                          GError **error)
{
    g_autofree char *folder = g_build_filename(course->workspace, WORKSPACE_STATE, "backups", NULL);
    if (!files_make_folder(folder, error))
        return NULL;
    for (unsigned number = 1;; number++) {
        g_autofree char *path =
            exercise->files[1]
                ? g_strdup_printf("%s/%s-%u-%s", folder, exercise->name, number, name)
                : g_strdup_printf("%s/%s-%u.cu", folder, exercise->name, number);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 && close(fd) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            setup_error(error, "cannot make %s: %s", path, g_strerror(errno));
            return NULL;
        }
    }
}

static bool have_same_bytes(const char *a, const char *b)
{
    g_autoptr(GChecksum) theirs = g_checksum_new(G_CHECKSUM_SHA256), ours = g_checksum_copy(theirs);
    checksum_file(theirs, a);
    checksum_file(ours, b);
    return g_str_equal(g_checksum_get_string(theirs), g_checksum_get_string(ours));
}

static int reset_file(const Course *course, const Exercise *exercise, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(exercise->file),
                    *path = g_build_filename(folder, name, NULL);
    g_autofree char *stub = exercise_stub_path(exercise, name), *file = files_short_path(path);
    if (have_same_bytes(path, stub)) {
        printf("%s is the stub already.\n", file);
        return STATUS_GOOD;
    }
    g_autoptr(GError) error = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *backup = claim_backup(course, exercise, name, &error);
        if (!backup || !files_copy(path, backup, &error))
            return command_error("nothing was reset, for lack of a backup: %s", error->message);
        g_autofree char *shown = files_short_path(backup);
        printf("Your version is kept in %s\n", shown);
    }
    if (!files_copy(stub, path, &error))
        return command_fail(error);
    printf("%s is the stub again.\n", file);
    return STATUS_GOOD;
}

int command_reset(int argc, char **argv)
{
    if (!command_parse(&argc, &argv, NULL, "Your file is first copied into .warpschool/backups.", 1,
                       1))
        return STATUS_USAGE;
    g_autoptr(Learner) learner = learner_open(true);
    const Exercise *exercise = learner ? learner_choose(learner, argv[1]) : NULL;
    if (!exercise)
        return STATUS_USAGE;
    int status = STATUS_GOOD;
    for (char **name = exercise->files; *name && status == STATUS_GOOD; name++)
        status = reset_file(learner->course, exercise, *name);
    return status;
}
