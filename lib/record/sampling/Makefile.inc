lib_libformat_la_SOURCES += lib/format/counter_sets.c lib/format/counter_sets.h \
	lib/format/libraries.h

# `rankprof run` and `rankprof doctor` try counters out with the recorder's own code.
noinst_LTLIBRARIES += lib/libcounters.la
lib_libcounters_la_SOURCES = \
	%D%/counter_plan.c %D%/counter_plan.h \
	%D%/event_sets.c %D%/event_sets.h
lib_libcounters_la_LIBADD = -ldl
lib_librecord_la_LIBADD += lib/libcounters.la
bin_rankprof_LDADD += lib/libcounters.la lib/libformat.la

lib_librecord_la_SOURCES += \
	lib/record/modules.c lib/record/modules.h \
	lib/record/stack.c lib/record/stack.h \
	lib/record/unwind/mappings.c lib/record/unwind/mappings.h \
	lib/record/unwind/registers.h \
	lib/record/unwind/rules.c lib/record/unwind/rules.h \
	%D%/census.c \
	%D%/handler.c \
	%D%/interposers.c \
	%D%/kernel.c %D%/kernel.h \
	%D%/meter.c %D%/meter.h \
	%D%/records.c \
	%D%/sampler.h \
	%D%/sampling.c %D%/sampling.h \
	%D%/timer.c %D%/timer.h

lib_libanalysis_a_SOURCES += \
	lib/analysis/compute/binding.c \
	lib/analysis/compute/common.c lib/analysis/compute/common.h \
	lib/analysis/compute/concurrency.c \
	lib/analysis/compute/counters.c \
	lib/analysis/compute/glossary.c \
	lib/analysis/compute/locks.c \
	lib/analysis/compute/metrics.c lib/analysis/compute/metrics.h \
	lib/analysis/compute/placement.c lib/analysis/compute/placement.h \
	lib/analysis/compute/sections.c \
	lib/analysis/compute/threads.c

OTHER_TESTS += \
	tests/integration/test_concurrency.py \
	tests/integration/test_counters.py \
	tests/integration/test_sampling.py

BENCHMARKS += bench-sampling
bench-sampling: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/sampling.py

# Too slow for `make check`: 100 runs of each unwinding hazard, and a comparison with perf.
check-hazards: stage
	@$(TEST_SETTINGS) cd $(srcdir) && RANKPROF_TEST_HAZARD_RUNS=100 \
	    $(PYTEST) tests/integration/test_sampling.py -k storm
check-hotspots: stage
	@$(TEST_SETTINGS) cd $(srcdir) && $(PYTEST) -s tests/integration/check_hotspots.py
.PHONY: check-hazards check-hotspots
