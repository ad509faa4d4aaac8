#include "summation.c"
