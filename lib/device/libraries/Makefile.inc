lib_device_libdevice_a_SOURCES += %D%/blas.h %D%/blas_calls.c %D%/blas_routines.c %D%/cublas.c \
	%D%/cufft.c %D%/curand.c %D%/elements.c %D%/elements.h %D%/fourier.c %D%/fourier.h %D%/job.c \
	%D%/job.h %D%/kiss.h %D%/library.c %D%/library.h %D%/openblas.c %D%/operands.c %D%/operands.h
lib_runtime_standin_libstandin_so_SOURCES += lib/runtime/libraries.c lib/runtime/libraries.h
EXTRA_DIST += %D%/kiss.cc lib/runtime/libraries.sh

## These two look at what is installed, so they are made again after each configure.
LIBRARY_STANDINS = lib/runtime/standin/libcudalibs.so
nodist_standin_DATA += lib/runtime/standin/kiss.so $(LIBRARY_STANDINS)
lib/runtime/standin/kiss.so: %D%/kiss.cc %D%/kiss.h config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && '$(CUDA_HOST_COMPILER)' -std=c++17 -O2 -ffp-contract=off -fPIC \
	  -shared -I$(srcdir)/lib $(CPPFLAGS) -o $@ $(srcdir)/%D%/kiss.cc
$(LIBRARY_STANDINS): lib/runtime/libraries.sh lib/runtime/libraries.h config.status | lib/runtime/names.txt
	$(AM_V_GEN)NM='$(NM)' OBJDUMP='$(OBJDUMP)' $(SHELL) $(srcdir)/lib/runtime/libraries.sh \
	  '$(CUDA_LIBDIR)' $(@D) $(CC) -I$(srcdir)/lib $(LDFLAGS)

CLEANFILES += lib/runtime/standin/lib*.so*

## The linker script lists the stand-ins. Each has a link to it, without its version.
EACH_LIBRARY_STANDIN = for file in $$(grep -so 'lib[^ ]*' $(LIBRARY_STANDINS))
install-library-standins: $(LIBRARY_STANDINS)
	$(MKDIR_P) "$(DESTDIR)$(standindir)"
	$(EACH_LIBRARY_STANDIN); do \
	  $(INSTALL_DATA) lib/runtime/standin/$$file "$(DESTDIR)$(standindir)" && \
	  ln -sf $$file "$(DESTDIR)$(standindir)/$${file%.so*}.so" || exit; done
uninstall-library-standins:
	$(EACH_LIBRARY_STANDIN); do \
	  rm -f "$(DESTDIR)$(standindir)/$$file" "$(DESTDIR)$(standindir)/$${file%.so*}.so"; done
install-data-local: install-library-standins
uninstall-local: uninstall-library-standins
.PHONY: install-library-standins uninstall-library-standins
