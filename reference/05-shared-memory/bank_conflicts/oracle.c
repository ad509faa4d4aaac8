#include "transposition.c"
