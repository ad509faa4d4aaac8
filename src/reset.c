/* warpschool reset: puts a stub back, after saving what was there. */
#include "learner.h"
#include "screen.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Claims a name that no other backup has, even one made in the same second. */
static char *claim_backup(const Course *course, const Exercise *exercise, GError **error)
{
    g_autofree char *folder = g_build_filename(course->workspace, WORKSPACE_STATE, "backups", NULL);
    if (!files_make_folder(folder, error))
        return NULL;
    for (unsigned number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s/%s-%u.cu", folder, exercise->name, number);
        int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 && close(fd) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            setup_error(error, "cannot make %s: %s", path, g_strerror(errno));
            return NULL;
        }
    }
}

static bool is_pristine(const Exercise *exercise)
{
    g_autoptr(GChecksum) theirs = g_checksum_new(G_CHECKSUM_SHA256), ours = g_checksum_copy(theirs);
    checksum_file(theirs, exercise->file);
    checksum_file(ours, exercise->pristine);
    return g_str_equal(g_checksum_get_string(theirs), g_checksum_get_string(ours));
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

    g_autofree char *file = files_short_path(exercise->file);
    if (is_pristine(exercise)) {
        printf("%s is the stub already.\n", file);
        return STATUS_GOOD;
    }
    g_autoptr(GError) error = NULL;
    if (g_file_test(exercise->file, G_FILE_TEST_EXISTS)) {
        g_autofree char *backup = claim_backup(learner->course, exercise, &error);
        if (!backup || !files_copy(exercise->file, backup, &error))
            return command_error("nothing was reset, for lack of a backup: %s", error->message);
        g_autofree char *shown = files_short_path(backup);
        printf("Your version is kept in %s\n", shown);
    }
    if (!files_copy(exercise->pristine, exercise->file, &error))
        return command_fail(error);
    printf("%s is the stub again.\n", file);
    return STATUS_GOOD;
}
