/* The feedback as one zip, named so that Canvas or Moodle hands each file to its student. */
#ifndef WARPSCHOOL_GRADE_RETURNS_H
#define WARPSCHOOL_GRADE_RETURNS_H

#include "grade/bundle.h"
#include "grade/student.h"

#define RETURNS_FILE "feedback-upload.zip"

/* False if the student's site cannot take feedback so. */
bool returns_add(Bundle *zip, const Student *student, const char *feedback);

#endif
