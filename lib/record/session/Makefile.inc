# The options, and what the launcher says, are read by both the library and the command.
noinst_LTLIBRARIES += lib/liboptions.la
lib_liboptions_la_SOURCES = \
	%D%/launcher.c %D%/launcher.h \
	%D%/options.c %D%/options.h \
	%D%/words.c %D%/words.h
lib_liboptions_la_LIBADD = $(ZLIB_LIBS)
lib_librecord_la_LIBADD += lib/liboptions.la
bin_rankprof_LDADD += lib/liboptions.la

lib_librecord_la_SOURCES += \
	%D%/amounts.c %D%/amounts.h \
	%D%/children.c %D%/children.h \
	%D%/directory.c %D%/directory.h \
	%D%/interception.c %D%/interception.h \
	%D%/library.c %D%/library.h \
	%D%/metadata.c %D%/metadata.h \
	%D%/notes.c %D%/notes.h \
	%D%/output.c %D%/output.h \
	%D%/session.c %D%/session.h %D%/state.h \
	%D%/signals.c %D%/signals.h \
	%D%/timeline.c %D%/timeline.h \
	%D%/writer.c %D%/writer.h

bin_rankprof_SOURCES += \
	tools/rankprof/installation.c tools/rankprof/installation.h \
	tools/rankprof/program.c tools/rankprof/program.h \
	tools/rankprof/doctor.c tools/rankprof/doctor.h \
	tools/rankprof/doctor_machine.c tools/rankprof/doctor_software.c \
	tools/rankprof/run.c tools/rankprof/status.c

lib_libanalysis_a_SOURCES += \
	lib/analysis/program_node.c lib/analysis/program_node.h \
	lib/analysis/course/glossary.c \
	lib/analysis/course/status.c \
	lib/analysis/course/timeline.c lib/analysis/course/timeline.h \
	lib/analysis/course/whereabouts.c lib/analysis/course/whereabouts.h

MPI_TESTS += \
	tests/integration/test_bystander.py \
	tests/integration/test_endings.py \
	tests/integration/test_running.py

OTHER_TESTS += tests/integration/test_regions.py tests/integration/test_serial.py

check-kills: stage
	@$(TEST_SETTINGS) cd $(srcdir) && $(PYTEST) tests/integration/slow_kills.py

BENCHMARKS += bench-lifecycle
bench-lifecycle: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/lifecycle.py
.PHONY: check-kills

BUILT_SOURCES += lib/directories.h
CLEANFILES += lib/directories.h
lib/directories.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' BINARY_DIRECTORY '$(bindir)' \
	    LIBRARY_DIRECTORY '$(libdir)' >$@
