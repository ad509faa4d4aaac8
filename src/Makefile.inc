## A subcommand is a file here, and a line in commands.def.
bin_PROGRAMS += warpschool
warpschool_LDADD = $(INTERNAL_LIBS) $(SYSTEM_LIBS)
## Suites are loaded at run time, and call back into the program.
warpschool_LDFLAGS = -export-dynamic
warpschool_SOURCES = %D%/main.c %D%/command.h %D%/commands.def

## Learning

## Looking closer
warpschool_SOURCES += %D%/run.c %D%/program.c %D%/program.h

## Setting up

## Teaching
