#include "../../06-cooperation/summation.c"
