## The course: exercises/ and reference/.
