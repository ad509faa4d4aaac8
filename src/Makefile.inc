## bin_PROGRAMS += warpschool
## warpschool_LDADD = $(INTERNAL_LIBS) $(SYSTEM_LIBS)
## warpschool_SOURCES = %D%/main.c
