# The decoder is built here, since the library inside the job has no use for it.
lib_libprofile_a_SOURCES += \
	lib/format/decoder.c lib/format/decoder.h lib/format/rank_file_reader.c lib/format/varint.h \
	%D%/binned.c %D%/binned.h \
	%D%/block.c %D%/block.h \
	%D%/by_rank.c \
	%D%/columns.c %D%/columns.h \
	%D%/decimal.h \
	%D%/directory.c \
	%D%/fingerprint.c %D%/fingerprint.h \
	%D%/finish.c \
	%D%/groups.c \
	%D%/jobs.c %D%/jobs.h \
	%D%/launch_split.c \
	%D%/launches.c %D%/launches.h \
	%D%/layout.c %D%/layout.h \
	%D%/maps.c \
	%D%/merge.h \
	%D%/merger.c %D%/merger.h \
	%D%/nodes.c \
	%D%/packing.c %D%/packing.h \
	%D%/part.c %D%/part.h \
	%D%/processes.c \
	%D%/profile.c %D%/profile.h \
	%D%/reader.h \
	%D%/rows.c \
	%D%/scan.c \
	%D%/schema.c %D%/schema.h \
	%D%/selection.c %D%/selection.h \
	%D%/store.c %D%/store.h \
	%D%/symbols/binary.c %D%/symbols/binary.h \
	%D%/symbols/dwarf.c %D%/symbols/inflate.c \
	%D%/symbols/names.c %D%/symbols/names.h \
	%D%/symbols/resolve.c \
	%D%/symbols/scopes.c %D%/symbols/scopes.h \
	%D%/symbols/source.c \
	%D%/symbols/symbols.c %D%/symbols/symbols.h \
	%D%/symbols/tree.c %D%/symbols/tree.h \
	%D%/threads.c %D%/threads.h \
	%D%/united.c %D%/united.h \
	%D%/utility.c %D%/utility.h

bin_rankprof_SOURCES += tools/rankprof/list.c tools/rankprof/merge.c tools/rankprof/query.c
lib_libanalysis_a_SOURCES += lib/analysis/glossary_store.c

PROFILE_LINK = lib/libprofile.a lib/libformat.la $(PROFILE_LIBS)

bin_PROGRAMS += bin/rankprof-merge-mpi
bin_rankprof_merge_mpi_SOURCES = tools/merge-mpi/main.c tools/rankprof/arguments.c \
	tools/rankprof/merge.c tools/rankprof/merge.h tools/rankprof/usage.c
bin_rankprof_merge_mpi_LDADD = $(ANALYSIS_LIBS) $(PROFILE_LIBS)
tools/merge-mpi/%.$(OBJEXT) bin/rankprof-merge-mpi$(EXEEXT): private CC = $(MPICC)

check_PROGRAMS += tests/bench/generate_ranks
tests_bench_generate_ranks_SOURCES = tests/bench/generate_ranks.c
tests_bench_generate_ranks_LDADD = $(PROFILE_LINK)

OTHER_TESTS += tests/integration/test_launch_grouping.py tests/integration/test_merge.py \
	tests/integration/test_query.py tests/integration/test_stored_profiles.py \
	tests/integration/test_symbols.py

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/profile_values
OTHER_TESTS += tests/unit/profile_values
tests_unit_profile_values_LDADD = $(PROFILE_LINK) $(CMOCKA_LIBS)
endif

BENCHMARKS += bench-merge
bench-merge: stage tests/bench/generate_ranks$(EXEEXT)
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/merge.py
