## The stand-in for libcudart and libcuda: one library, alone in a folder under all their names.
## It is linked by hand, since its name and its symbols' version must be the real runtime's.
STANDIN_SONAME = libcudart.so.$(CUDA_VERSION_MAJOR)
STANDIN_NAMES = $(STANDIN_SONAME) libcudart.so libcuda.so.1 libcuda.so

standindir = $(pkglibdir)/standin
standin_PROGRAMS = %D%/standin/libstandin.so
%C%_standin_libstandin_so_SOURCES = \
	%D%/arrays.c %D%/arrays.h %D%/channel.c %D%/context.c %D%/copy.c %D%/errors.c \
	%D%/exchange.h %D%/files.c %D%/frames.c %D%/graphs.c %D%/host_memory.c %D%/launch.c %D%/loading.c \
	%D%/memory.c %D%/modules.c %D%/properties.c %D%/protocol.h %D%/signals.c \
	%D%/host_clock.c %D%/instruction.c %D%/instruction.h %D%/posting.c \
	%D%/shadows.c %D%/watch.c \
	%D%/staged_launch.c %D%/standin.h %D%/streams.c %D%/textures.c lib/gpu/tables.c
nodist_%C%_standin_libstandin_so_SOURCES = %D%/missing.c %D%/per_thread.c
%C%_standin_libstandin_so_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS) \
	-DSTANDIN_SONAME='"$(STANDIN_SONAME)"'
%C%_standin_libstandin_so_CFLAGS = $(BASE_CFLAGS) -fPIC -fvisibility=hidden -pthread \
	-fasynchronous-unwind-tables -fno-sanitize=all
%C%_standin_libstandin_so_LDADD = -ldl
%C%_standin_libstandin_so_DEPENDENCIES = %D%/versions.map
%C%_standin_libstandin_so_LINK = $(call link_standin_names,$(@D)) && \
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-z,now -Wl,-soname,$(STANDIN_SONAME) \
	-Wl,--version-script=%D%/versions.map -o $@

link_standin_names = for name in $(STANDIN_NAMES); do \
	ln -sf libstandin.so "$(1)/$$name" || exit; done

install-standin-names:
	$(MKDIR_P) "$(DESTDIR)$(standindir)"
	$(call link_standin_names,$(DESTDIR)$(standindir))
uninstall-standin-names:
	for name in $(STANDIN_NAMES); do rm -f "$(DESTDIR)$(standindir)/$$name"; done
install-data-local: install-standin-names
uninstall-local: uninstall-standin-names
.PHONY: install-standin-names uninstall-standin-names

generate_standin = printf '\043include <%s.h>\n' cuda_runtime_api cuda | \
	$(CC) -E -P $(CUDA_CPPFLAGS) $(2) - | $(SHELL) $(srcdir)/%D%/generate.sh $(1)

%D%/missing.c: %D%/generate.sh configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(call generate_standin,missing) >$@.tmp && mv $@.tmp $@
%D%/per_thread.c: %D%/generate.sh configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(call generate_standin,per-thread,-DCUDA_API_PER_THREAD_DEFAULT_STREAM) >$@.tmp && mv $@.tmp $@
%D%/versions.map: configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '$(STANDIN_SONAME) { cuda*; __cuda*; };' >$@
%D%/error_table.h: %D%/list_errors.c %D%/generate.sh configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CC) $(CUDA_CPPFLAGS) -o %D%/list_errors $(srcdir)/%D%/list_errors.c \
	  '$(CUDA_LIBDIR)/$(STANDIN_SONAME)' -Wl,-rpath,'$(CUDA_LIBDIR)' && \
	{ %D%/list_errors && $(call generate_standin,driver-errors); } >$@.tmp && mv $@.tmp $@

BUILT_SOURCES += %D%/error_table.h
CLEANFILES += %D%/error_table.h %D%/list_errors %D%/missing.c %D%/per_thread.c %D%/versions.map \
	$(addprefix %D%/standin/,$(STANDIN_NAMES))
EXTRA_DIST += %D%/generate.sh %D%/list_errors.c
