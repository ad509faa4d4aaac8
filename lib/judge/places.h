/* Where the program's parts and the toolkit are, in a build tree or installed. */
#ifndef WARPSCHOOL_JUDGE_PLACES_H
#define WARPSCHOOL_JUDGE_PLACES_H

#include <stdbool.h>

typedef struct {
    bool is_installed;
    const char *build_tree;    /* NULL if installed */
    const char *course;        /* holds exercises/, reference/ and tests/exercises/ */
    const char *manual;        /* docs/ */
    const char *suite_include; /* holds judge/suite.h */
    const char *harness;       /* the program that calls a learner's function */
    const char *jail;          /* the program that confines it, in class grading */
    const char *standin_dir;   /* holds the simulator's libcudart and libcuda */
    const char *loader;        /* for exec: see lib/loader */
    const char *python;        /* its hooks */
    const char *cache;         /* $WARPSCHOOL_CACHE, or the user's cache folder */

    const char *nvcc, *nvcc_flags, *host_compiler;
    const char *cuda_version, *cuda_root, *cuda_includedir, *cuda_libdir;
    const char *cuda_archs;          /* that this nvcc supports, separated by spaces */
    const char *cudart;              /* "libcudart.so.13" */
    const char *const *library_dirs; /* of code that is not the programmer's; "*..." is a pattern */
} Places;

const Places *places(void);

#endif
