## The manual: every page in this folder, and the examples that it quotes.
dist_doc_DATA += $(wildcard $(srcdir)/%D%/*.md $(srcdir)/%D%/*.svg $(srcdir)/%D%/*.png)
dist_doc_DATA += %D%/first-steps.ipynb

dot_exampledir = $(docdir)/examples/dot
dist_dot_example_DATA = %D%/examples/dot/CMakeLists.txt %D%/examples/dot/Makefile \
	%D%/examples/dot/dot.c
library_exampledir = $(docdir)/examples/library
dist_library_example_DATA = %D%/examples/library/Makefile.am %D%/examples/library/configure.ac \
	%D%/examples/library/scale.cu
saxpy_exampledir = $(docdir)/examples/saxpy
dist_saxpy_example_DATA = %D%/examples/saxpy/Makefile.am %D%/examples/saxpy/configure.ac \
	%D%/examples/saxpy/saxpy.cu

## An instructor's folder. It has solutions, so a handout lacks it.
if !IS_HANDOUT
COURSE_EXAMPLE = $(shell cd $(srcdir)/%D% && find examples/course -type f ! -name '.*' ! -name '*~')
endif
.PHONY: dist-course-example install-course-example uninstall-course-example
COPY_COURSE_EXAMPLE = copy() { for file in $(COURSE_EXAMPLE); do \
	  $(MKDIR_P) "$$1/$${file%/*}" && $(INSTALL_DATA) $(srcdir)/%D%/$$file "$$1/$$file" || exit; \
	done; }; copy
dist-hook: dist-course-example
dist-course-example:
	@$(COPY_COURSE_EXAMPLE) "$(distdir)/%D%"
install-data-local: install-course-example
install-course-example:
	@$(COPY_COURSE_EXAMPLE) "$(DESTDIR)$(docdir)"
uninstall-local: uninstall-course-example
uninstall-course-example:
	rm -rf "$(DESTDIR)$(docdir)/examples/course"
