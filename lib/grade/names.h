/* One person is "Doe, Jane" in a sheet, "doejane" in a download and "Jane Doe" in a course file. */
#ifndef WARPSCHOOL_GRADE_NAMES_H
#define WARPSCHOOL_GRADE_NAMES_H

#include <glib.h>
#include <stdbool.h>

/* All that someone goes by. */
typedef struct {
    GPtrArray *spellings; /* of names */
    GPtrArray *handles;   /* ids, logins and e-mail addresses, which have one spelling */
} Identity;

typedef enum { UNLIKE, ALIKE_BY_NAME, ALIKE_BY_HANDLE } Likeness;

Identity *identity_new(void);
Identity *identity_of(const char *text); /* which may be a name or a handle */
void identity_free(Identity *identity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Identity, identity_free)

void identity_add_name(Identity *identity, const char *name);
void identity_add_handle(Identity *identity, const char *handle);
void identity_add_all(Identity *identity, const Identity *other);
Likeness identity_likeness(const Identity *a, const Identity *b);

/* Letters and digits alone, without case or accents. */
char *name_key(const char *text);

/* Whether they can be one person's, one perhaps with more words. That confirms an id, but is too
 * loose to find anyone by. */
bool names_agree(const char *a, const char *b);

/* Without what spreadsheets add: 48200 for " 48200.0". */
char *id_clean(const char *text);

#endif
