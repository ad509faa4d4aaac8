## What `warpschool new` and `warpschool handout` copy from.
if !IS_HANDOUT
nobase_dist_pkgdata_DATA = \
	%D%/exercise/README.md %D%/exercise/hints.md %D%/exercise/exercise.ini %D%/exercise/stub.cu \
	%D%/exercise/oracle.c %D%/exercise/solution.cu %D%/exercise/no_guard.cu %D%/exercise/suite.c \
	%D%/gradescope/setup.sh %D%/gradescope/run_autograder.sh %D%/gradescope/results.jq \
	%D%/handout/README.md %D%/handout/check.yml \
	%D%/program/README.md %D%/program/hints.md %D%/program/exercise.ini %D%/program/stub.cu
INSTALL_SOURCE_ARCHIVE = install-source-archive
endif

## A handout is cut from the distribution, so an installed copy keeps one. This is `make dist`
## without writing to the build tree.
install-data-local: $(INSTALL_SOURCE_ARCHIVE)
uninstall-local: uninstall-source-archive
.PHONY: source-archive install-source-archive uninstall-source-archive
source-archive:
	$(AM_V_at)$(TEMPORARY_DISTDIR) && tar -C "$$work" -czf "$$SOURCE_ARCHIVE" source
install-source-archive:
	$(MKDIR_P) '$(DESTDIR)$(pkgdatadir)'
	SOURCE_ARCHIVE='$(DESTDIR)$(pkgdatadir)/source.tar.gz' $(MAKE) $(AM_MAKEFLAGS) source-archive
	chmod 644 '$(DESTDIR)$(pkgdatadir)/source.tar.gz'
uninstall-source-archive:
	rm -f '$(DESTDIR)$(pkgdatadir)/source.tar.gz'
