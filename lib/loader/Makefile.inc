## For `warpschool exec`: see loader.h.
standin_PROGRAMS += %D%/loader.so
%C%_loader_so_SOURCES = %D%/loader.h %D%/audit.c %D%/compilers.c %D%/device_runtime.c \
	%D%/tools.c
%C%_loader_so_CFLAGS = $(BASE_CFLAGS) -fPIC -fvisibility=hidden -pthread -fno-sanitize=all
%C%_loader_so_LDADD = -ldl
%C%_loader_so_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-z,now -o $@
