## The manual: every page in this folder, and the example that it quotes.
dist_doc_DATA += $(wildcard $(srcdir)/%D%/*.md $(srcdir)/%D%/*.svg)
exampledir = $(docdir)/example
dist_example_DATA = %D%/example/Makefile.am %D%/example/configure.ac %D%/example/saxpy.cu
