/* Confines the commands that see a student's code, through the judge's Context.wrap.
 *
 * Bubblewrap decides what a command can see. Inside it, jail.c drops root, sets resource limits
 * and filters system calls. Where a container allows no namespaces, the jail works alone, and
 * mode bits do the hiding. */
#ifndef WARPSCHOOL_GRADE_SANDBOX_H
#define WARPSCHOOL_GRADE_SANDBOX_H

#include "base/process.h"

typedef enum {
    ISOLATION_NAMESPACES,
    ISOLATION_USER, /* needs root, in order to become somebody else */
} Isolation;

typedef struct Sandbox Sandbox;

/* Tries the sandbox out, and fails with advice if it does not work here or would leave one of the
 * secret paths readable. scratch is a new folder, under which all work is done. */
Sandbox *sandbox_new(Isolation isolation, const char *scratch, const char *const *secrets,
                     GError **error);
void sandbox_free(Sandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sandbox, sandbox_free)

/* For a process that will judge one student's file and end. It forgets its environment, which may
 * hold the instructor's credentials, and takes a user id that no other grader is using. */
bool sandbox_enter(Sandbox *sandbox, Context *context, GError **error);

#endif
