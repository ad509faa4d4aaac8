/* ptxas reports a fault in inline PTX at a line of its own input, which the programmer never sees.
 */
#ifndef WARPSCHOOL_JUDGE_ASM_LINES_H
#define WARPSCHOOL_JUDGE_ASM_LINES_H

/* A compiler's output, with those reports moved to the asm statements and followed by the PTX that
 * they are about. The folder holds the build's .ptx files. */
char *with_asm_lines(const char *output, const char *folder);

#endif
