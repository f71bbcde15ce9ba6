include lib/analysis/memory/Makefile.inc

ENGINE_SOURCES = \
	lib/access/clock.h \
	lib/access/engine/code_cache.c lib/access/engine/code_cache.h \
	lib/access/engine/engine.c lib/access/engine/engine.h \
	lib/access/engine/instruction.c lib/access/engine/instruction.h \
	lib/access/engine/passages.c lib/access/engine/passages.h \
	lib/access/engine/records.c lib/access/engine/switch.S \
	lib/access/engine/translate.c lib/access/engine/translate.h

if HAVE_ACCESS
noinst_LTLIBRARIES += lib/libengine.la
lib_libengine_la_SOURCES = $(ENGINE_SOURCES)
lib_libengine_la_LIBADD = -lZydis

lib_LTLIBRARIES += lib/librankprof-access.la
lib_librankprof_access_la_SOURCES = \
	%D%/access.h \
	%D%/bursts.c %D%/bursts.h \
	%D%/cache_set.h \
	%D%/code_map.c %D%/code_map.h \
	%D%/handlers.c %D%/handlers.h %D%/thunks.S \
	%D%/heap.c %D%/heap.h \
	%D%/ladder.c %D%/ladder.h \
	%D%/machine.c %D%/machine.h \
	%D%/observer.c %D%/observer.h \
	%D%/pace.c %D%/pace.h \
	%D%/schedule.c %D%/schedule.h \
	%D%/sharing.c %D%/sharing.h \
	%D%/system_calls.c %D%/system_calls.h \
	%D%/tally.c %D%/tally.h \
	%D%/turn.c %D%/turn.h \
	%D%/watcher.c %D%/watcher.h
# Every processor that the engine accepts has this instruction.
lib_librankprof_access_la_CFLAGS = $(AM_CFLAGS) -mpopcnt
# AddressSanitizer allocates before it is ready to check anything.
%D%/%heap.lo: private CFLAGS += -fno-sanitize=address
lib_librankprof_access_la_LIBADD = lib/libengine.la -ldl -lrt
lib_librankprof_access_la_LDFLAGS = -module -shared -avoid-version -pthread -Wl,-z,now \
	-Wl,-z,nodelete -Wl,-Bsymbolic-functions

if HAVE_CMOCKA
ENGINE_RIG = tests/unit/engine_rig.c tests/unit/engine_rig.h tests/unit/random_code.c \
	tests/unit/random_code.h
check_PROGRAMS += tests/unit/test_engine tests/unit/test_engine_records
tests_unit_test_engine_SOURCES = tests/unit/test_engine.c $(ENGINE_RIG)
tests_unit_test_engine_LDADD = lib/libengine.la $(CMOCKA_LIBS)
tests_unit_test_engine_records_SOURCES = tests/unit/test_engine_records.c $(ENGINE_RIG)
tests_unit_test_engine_records_LDADD = lib/libengine.la $(CMOCKA_LIBS)
OTHER_TESTS += tests/unit/test_engine tests/unit/test_engine_records

check_PROGRAMS += tests/unit/test_schedule
tests_unit_test_schedule_SOURCES = tests/unit/test_schedule.c %D%/schedule.c
tests_unit_test_schedule_LDADD = $(CMOCKA_LIBS)
OTHER_TESTS += tests/unit/test_schedule

check_PROGRAMS += tests/unit/test_ladder
tests_unit_test_ladder_SOURCES = tests/unit/test_ladder.c %D%/ladder.c %D%/tally.c
tests_unit_test_ladder_LDADD = $(CMOCKA_LIBS)
OTHER_TESTS += tests/unit/test_ladder
endif

MPI_TESTS += tests/integration/test_memory_ranks.py
OTHER_TESTS += \
	tests/integration/test_memory_patterns.py \
	tests/integration/test_memory_results.py

BENCHMARKS += bench-access
endif

memoryexampledir = $(docdir)/examples/memory
dist_memoryexample_DATA = \
	examples/memory/blocking.c \
	examples/memory/example.h \
	examples/memory/false_sharing.c \
	examples/memory/line_utilization.c \
	examples/memory/loop_fusion.c \
	examples/memory/loop_order.F90 \
	examples/memory/non_temporal.c \
	examples/memory/random_access.c \
	examples/memory/transfer_utilization.c \
	examples/memory/true_sharing.c \
	examples/memory/useless_prefetch.c \
	examples/memory/writeback_utilization.c

# For example: make bench-access T='accuracy LAMMPS'
bench-access: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/access.py $(T)

# Too slow for `make check`: more random code, and longer runs with default settings.
check-access: stage tests/unit/test_engine$(EXEEXT)
	tests/unit/test_engine 10000
	@$(TEST_SETTINGS) cd $(srcdir) && RANKPROF_TEST_THOROUGH=1 \
	    $(PYTEST) tests/integration/test_memory_*.py
.PHONY: check-access
