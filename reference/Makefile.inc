## The course is found at run time, so its files are copied as trees, never listed.
EXTRA_DIST += %D%/copy-course.sh
COPY_COURSE = $(SHELL) $(srcdir)/%D%/copy-course.sh $(srcdir)

.PHONY: dist-course install-course uninstall-course
dist-hook: dist-course
dist-course:
	$(COPY_COURSE) "$(distdir)"
install-data-local: install-course
install-course: uninstall-course
	$(COPY_COURSE) "$(DESTDIR)$(pkgdatadir)"
uninstall-local: uninstall-course
uninstall-course:
	for tree in exercises reference tests; do rm -rf "$(DESTDIR)$(pkgdatadir)/$$tree"; done
