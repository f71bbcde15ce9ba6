lib_libanalysis_a_SOURCES += \
	lib/analysis/advice/cause.c \
	lib/analysis/advice/chain.c \
	lib/analysis/advice/controllers.c \
	lib/analysis/advice/delays.c \
	lib/analysis/advice/delays.h \
	lib/analysis/advice/diff.c \
	lib/analysis/advice/diff.h \
	lib/analysis/advice/diff_code.c \
	lib/analysis/advice/diff_environment.c \
	lib/analysis/advice/diff_messages.c \
	lib/analysis/advice/efficiency.c \
	lib/analysis/advice/findings.c \
	lib/analysis/advice/findings.h \
	lib/analysis/advice/glossary.c \
	lib/analysis/advice/late_ranks.c \
	lib/analysis/advice/lateness.c \
	lib/analysis/advice/ownership.c \
	lib/analysis/advice/ownership.h \
	lib/analysis/advice/portrait.c \
	lib/analysis/advice/portrait.h \
	lib/analysis/advice/rules_calls.c \
	lib/analysis/advice/rules_cores.c \
	lib/analysis/advice/rules_delays.c \
	lib/analysis/advice/rules_files.c \
	lib/analysis/advice/rules_memory.c \
	lib/analysis/advice/rules_startup.c \
	lib/analysis/advice/rules_threads.c \
	lib/analysis/advice/study.c \
	lib/analysis/advice/study.h \
	lib/analysis/advice/thread_usage.c \
	lib/analysis/advice/thread_usage.h \
	lib/analysis/advice/tracer.h \
	lib/analysis/advice/transfer.c \
	lib/analysis/advice/waits.c \
	lib/analysis/advice/wording.c \
	lib/analysis/advice/wording.h
bin_rankprof_SOURCES += tools/rankprof/diff.c

exampledir = $(docdir)/examples
dist_example_DATA = \
	examples/controller.c \
	examples/heat.c \
	examples/matmul.f90 \
	examples/particles.f90

OTHER_TESTS += \
	tests/integration/test_diff.py \
	tests/integration/test_examples.py \
	tests/integration/test_findings.py
CLEANFILES += tests.lock urgent.lock

BENCHMARKS += bench-findings
bench-findings: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/findings.py
