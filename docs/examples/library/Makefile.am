ACLOCAL_AMFLAGS = -I m4

@CUDA_RULES@
.cu.lo: ; $(CUDA_LTCOMPILE)

lib_LTLIBRARIES = libscale.la
libscale_la_SOURCES = scale.cu
libscale_la_LIBADD = $(CUDA_LDFLAGS) $(CUDA_LIBS)
