## The stand-in for libcudart and libcuda. Its code and state are in libstandin.so. Those two have the
## real libraries' names and symbols, and are filters (ld --filter): the loader takes each definition
## from libstandin.so. So what is linked to them runs on a GPU too.
STANDIN_SONAME = libcudart.so.$(CUDA_VERSION_MAJOR)

standindir = $(pkglibdir)/standin
standin_PROGRAMS = %D%/standin/libstandin.so
%C%_standin_libstandin_so_SOURCES = \
	%D%/arrays.c %D%/arrays.h %D%/channel.c %D%/context.c %D%/copy.c %D%/errors.c \
	%D%/exchange.h %D%/files.c %D%/frames.c %D%/graphs.c %D%/host_memory.c %D%/launch.c %D%/loading.c \
	%D%/memory.c %D%/modules.c %D%/attributes.h %D%/properties.c %D%/protocol.h %D%/signals.c \
	%D%/host_clock.c %D%/instruction.c %D%/instruction.h %D%/posting.c \
	%D%/shadows.c %D%/watch.c \
	%D%/staged_launch.c %D%/standin.h %D%/streams.c %D%/textures.c lib/gpu/tables.c
%C%_standin_libstandin_so_SOURCES += %D%/driver_queries.c %D%/entry_points.c %D%/entry_points.h \
	%D%/guest.c %D%/guest.h %D%/launch_attributes.c %D%/places.c %D%/python_frames.c \
	%D%/settings.c %D%/tensor_maps.c
%C%_standin_libstandin_so_SOURCES += %D%/graph_nodes.c %D%/graphs.h %D%/node_queries.c \
	%D%/peers.c %D%/pools.c %D%/virtual_memory.c
%C%_standin_libstandin_so_SOURCES += %D%/driver_arrays.c %D%/mipmaps.c
## In this order: of two weak definitions, the first stands.
nodist_%C%_standin_libstandin_so_SOURCES = %D%/versions.c %D%/missing.c %D%/per_thread.c
%C%_standin_libstandin_so_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
%C%_standin_libstandin_so_CFLAGS = $(BASE_CFLAGS) -fPIC -fvisibility=hidden -pthread \
	-fasynchronous-unwind-tables -fno-sanitize=all
%C%_standin_libstandin_so_LDADD = -ldl
%C%_standin_libstandin_so_DEPENDENCIES = %D%/versions.map
LINK_STANDIN = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,nodelete,-soname,$(@F) -o $@
%C%_standin_libstandin_so_LINK = $(LINK_STANDIN) -pthread -Wl,--version-script=%D%/versions.map

## $(call link_filter,PATTERN,FLAGS): of the functions whose names match.
link_filter = rm -f $@ && sed -nE 's/^($(1))$$/void \1(void) {}/p' %D%/names.txt | \
	$(LINK_STANDIN) -fPIC -w -Wl,--filter=libstandin.so,-rpath,'$$ORIGIN' $(2) -x c - && \
	ln -sf $(@F) $(basename $@)
nodist_standin_DATA = %D%/standin/libcuda.so.1 %D%/standin/$(STANDIN_SONAME)
%D%/names.txt: %D%/standin/libstandin.so
	$(AM_V_GEN)$(NM) -D -P --defined-only %D%/standin/libstandin.so | sed 's/[@ ].*//' >$@
%D%/standin/libcuda.so.1: %D%/names.txt
	$(AM_V_GEN)$(call link_filter,cu[A-Z].*)
%D%/standin/$(STANDIN_SONAME): %D%/names.txt
	$(AM_V_GEN)$(call link_filter,_*cuda.*,-Xlinker --version-script=%D%/versions.map)

install-standin-names:
	$(MKDIR_P) "$(DESTDIR)$(standindir)"
	ln -sf libcuda.so.1 "$(DESTDIR)$(standindir)/libcuda.so"
	ln -sf $(STANDIN_SONAME) "$(DESTDIR)$(standindir)/libcudart.so"
uninstall-standin-names:
	rm -f "$(DESTDIR)$(standindir)/libcuda.so" "$(DESTDIR)$(standindir)/libcudart.so"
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
%D%/versions.c: %D%/versions.awk configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '#include <cudaTypedefs.h>' | \
	$(CC) -E -P $(CUDA_CPPFLAGS) -D__CUDA_API_VERSION_INTERNAL - | tr '\n;' ' \n' | \
	$(AWK) -f $(srcdir)/%D%/versions.awk >$@.tmp && mv $@.tmp $@
%D%/versions.map: configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo '$(STANDIN_SONAME) { cuda*; __cuda*; };' >$@
## Not with $(CC), which may be a cross compiler.
%D%/error_table.h: %D%/list_errors.c %D%/generate.sh configured.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	'$(CUDA_HOST_COMPILER)' $(CUDA_CPPFLAGS) -o %D%/list_errors -x c $(srcdir)/%D%/list_errors.c -x none \
	  '$(CUDA_LIBDIR)/$(STANDIN_SONAME)' -Wl,-rpath,'$(CUDA_LIBDIR)' && \
	{ %D%/list_errors && $(call generate_standin,driver-errors); } >$@.tmp && mv $@.tmp $@

BUILT_SOURCES += %D%/error_table.h
CLEANFILES += %D%/error_table.h %D%/list_errors %D%/missing.c %D%/per_thread.c %D%/versions.map \
	%D%/versions.c %D%/names.txt $(nodist_standin_DATA) $(basename $(nodist_standin_DATA))
EXTRA_DIST += %D%/versions.awk %D%/generate.sh %D%/list_errors.c
