## The manual: every page in this folder, and the examples that it quotes.
dist_doc_DATA += $(wildcard $(srcdir)/%D%/*.md $(srcdir)/%D%/*.svg $(srcdir)/%D%/*.png)

dot_exampledir = $(docdir)/examples/dot
dist_dot_example_DATA = %D%/examples/dot/CMakeLists.txt %D%/examples/dot/Makefile \
	%D%/examples/dot/dot.c
library_exampledir = $(docdir)/examples/library
dist_library_example_DATA = %D%/examples/library/Makefile.am %D%/examples/library/configure.ac \
	%D%/examples/library/scale.cu
saxpy_exampledir = $(docdir)/examples/saxpy
dist_saxpy_example_DATA = %D%/examples/saxpy/Makefile.am %D%/examples/saxpy/configure.ac \
	%D%/examples/saxpy/saxpy.cu
