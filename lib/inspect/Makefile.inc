## What `trace` and `report` show.
noinst_LIBRARIES += %D%/libinspect.a
%C%_libinspect_a_SOURCES = %D%/naming.h %D%/naming.c %D%/trace_text.h %D%/trace_text.c \
	%D%/report.h %D%/report.c %D%/report_parts.h %D%/report_code.c %D%/report_memory.c \
	%D%/report_time.c %D%/profile.c %D%/profile.h

## The page's files are compiled in, as a list of bytes.
page_js = %D%/page/dom.js %D%/page/results.js %D%/page/code.js %D%/page/warp.js \
	%D%/page/memory.js %D%/page/time.js %D%/page/page.js
EXTRA_DIST += %D%/page/head.html %D%/page/style.css $(page_js)
BUILT_SOURCES += report_page.h
CLEANFILES += report_page.h
report_page.h: %D%/page/head.html %D%/page/style.css $(page_js)
	$(AM_V_GEN){ cat $(filter %.html,$^); \
	  echo '<style>'; cat $(filter %.css,$^); echo '</style>'; \
	  echo '<script>'; cat $(filter %.js,$^); echo '</script>'; } \
	| od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@.new && mv $@.new $@
%D%/report.$(OBJEXT): report_page.h
