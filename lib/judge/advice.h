/* Old tutorials and C habits lead to a few nvcc errors that do not say how to mend them. */
#ifndef WARPSCHOOL_JUDGE_ADVICE_H
#define WARPSCHOOL_JUDGE_ADVICE_H

/* The compiler's output, followed by a line for each such error in it. */
char *with_advice(const char *output);

#endif
