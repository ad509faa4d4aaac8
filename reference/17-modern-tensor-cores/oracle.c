#include "../07-matmul/oracle.c"
