# Other tools' formats, and the views and commands that go with them.
lib_libprofile_a_SOURCES += \
	lib/profile/exchange/export.c \
	lib/profile/exchange/export.h \
	lib/profile/exchange/export_callgrind.c \
	lib/profile/exchange/export_folded.c \
	lib/profile/exchange/export_tau.c \
	lib/profile/exchange/export_tree.c \
	lib/profile/exchange/export_tree.h \
	lib/profile/exchange/import.c \
	lib/profile/exchange/import.h \
	lib/profile/exchange/mpip.c \
	lib/profile/exchange/mpip_report.c \
	lib/profile/exchange/mpip_report.h \
	lib/profile/exchange/packed_input.c \
	lib/profile/exchange/packed_input.h \
	lib/profile/exchange/tau_file.c \
	lib/profile/exchange/tau_file.h \
	lib/profile/exchange/tau_names.c \
	lib/profile/exchange/tau_names.h \
	lib/profile/exchange/tau_packed.c \
	lib/profile/exchange/tau_rank.c \
	lib/profile/exchange/tau_rank.h \
	lib/profile/exchange/tau_sums.c \
	lib/profile/exchange/tau_sums.h \
	lib/profile/exchange/tau_text.c \
	lib/profile/exchange/tau_threads.c \
	lib/profile/exchange/tau_threads.h \
	lib/profile/exchange/tau_tree.c \
	lib/profile/exchange/tau_tree.h \
	lib/profile/exchange/tau_writer.c \
	lib/profile/exchange/tau_writer.h \
	lib/profile/exchange/text_input.c \
	lib/profile/exchange/text_input.h
lib_libanalysis_a_SOURCES += \
	lib/analysis/glossary_exchange.c \
	lib/analysis/imported.c
bin_rankprof_SOURCES += tools/rankprof/export.c tools/rankprof/import.c

OTHER_TESTS += \
	tests/integration/test_export.py \
	tests/integration/test_import.py

BENCHMARKS += bench-import
bench-import: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/import_tau.py

include tests/fuzz/Makefile.inc
