/* A lesson's links, for a terminal. */
#ifndef WARPSCHOOL_SRC_LINKS_H
#define WARPSCHOOL_SRC_LINKS_H

/* Numbers each link, and ends with where they lead from the current folder. `folder` is the one
 * that holds the learner's copy of the lesson. */
char *links_as_footnotes(const char *markdown, const char *folder);

#endif
