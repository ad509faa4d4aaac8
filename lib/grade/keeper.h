/* A request to die with one's parent leaves gaps: bubblewrap makes it only once its sandbox stands,
 * and changing user cancels it. So a keeper adopts every orphan, and kills them all at the end. */
#ifndef WARPSCHOOL_GRADE_KEEPER_H
#define WARPSCHOOL_GRADE_KEEPER_H

#include <sys/types.h>

/* Like fork, but what the parent gets is the child's keeper. That exits with 0 only if the child
 * does. It ends the child and all its descendants at SIGTERM, or when the parent dies. */
pid_t keeper_fork(void);

#endif
