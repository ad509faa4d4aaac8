#include "../../06-cooperation/scan_device/oracle.c"
