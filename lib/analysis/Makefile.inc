lib_libformat_la_SOURCES += lib/format/rank_list.c lib/format/rank_list.h

lib_libanalysis_a_SOURCES += \
	lib/analysis/breakdown.c lib/analysis/breakdown.h \
	lib/analysis/cost_filter.c lib/analysis/cost_filter.h \
	lib/analysis/clustering.c lib/analysis/clustering.h lib/analysis/clusters.c \
	lib/analysis/cost_rows.c lib/analysis/costs.c lib/analysis/costs.h lib/analysis/costs_state.h \
	lib/analysis/functions.c lib/analysis/functions.h \
	lib/analysis/glossary.c lib/analysis/glossary.h \
	lib/analysis/jobs.h lib/analysis/summary.h lib/analysis/values.h \
	lib/analysis/layout.c lib/analysis/layout.h \
	lib/analysis/matrix.c lib/analysis/matrix.h \
	lib/analysis/metric.c lib/analysis/metric.h \
	lib/analysis/processes.c lib/analysis/processes.h lib/analysis/region_filter.c \
	lib/analysis/table.c lib/analysis/table.h lib/analysis/table_order.c \
	lib/analysis/names.c lib/analysis/text.c lib/analysis/text.h \
	lib/analysis/view.c lib/analysis/view.h \
	lib/analysis/warnings.c lib/analysis/warnings.h \
	lib/analysis/views/calls.c lib/analysis/views/code.c lib/analysis/views/files.c \
	lib/analysis/views/first_screen.c lib/analysis/views/glossary.c \
	lib/analysis/views/jobs.c lib/analysis/views/pairs.c \
	lib/analysis/views/ranks.c lib/analysis/views/regions.c lib/analysis/views/source.c \
	lib/analysis/views/summary.c lib/analysis/views/values.c \
	lib/analysis/views/tree_rows.c lib/analysis/views/tree_rows.h lib/analysis/views/trees.c

bin_rankprof_SOURCES += \
	tools/rankprof/arguments.c tools/rankprof/command.h tools/rankprof/commands.c \
	tools/rankprof/help.c tools/rankprof/help.h tools/rankprof/main.c tools/rankprof/manual.c \
	tools/rankprof/explain.c tools/rankprof/render.c tools/rankprof/render.h tools/rankprof/report.c \
	tools/rankprof/usage.c

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/glossary tests/unit/wording
OTHER_TESTS += tests/unit/glossary tests/unit/wording
tests_unit_glossary_LDADD = $(ANALYSIS_LIBS) $(PROFILE_LIBS) $(CMOCKA_LIBS)
tests_unit_wording_LDADD = $(ANALYSIS_LIBS) $(PROFILE_LIBS) $(CMOCKA_LIBS)
endif
OTHER_TESTS += tests/integration/test_clusters.py \
	tests/integration/test_command.py tests/integration/test_reports.py \
	tests/integration/test_views.py

BENCHMARKS += bench-views bench-shapes
bench-shapes: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/shapes.py $(SHAPES)
bench-views: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/views.py

# The command describes itself, so its man pages and completion cannot fall behind it.
bashcompletiondir = $(datadir)/bash-completion/completions
install-data-local: install-manual
uninstall-local: uninstall-manual

install-manual: bin/rankprof$(EXEEXT)
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(bashcompletiondir)'
	bin/rankprof help --format bash >'$(DESTDIR)$(bashcompletiondir)/rankprof'
	bin/rankprof help --format man >'$(DESTDIR)$(mandir)/man1/rankprof.1'
	for name in $$(bin/rankprof help --format names) merge-mpi; do \
	    bin/rankprof help --format man $$name >'$(DESTDIR)$(mandir)'/man1/rankprof-$$name.1 || exit; \
	done
	chmod 644 '$(DESTDIR)$(bashcompletiondir)/rankprof' '$(DESTDIR)$(mandir)'/man1/rankprof*.1

uninstall-manual:
	rm -f '$(DESTDIR)$(bashcompletiondir)/rankprof' '$(DESTDIR)$(mandir)/man1/rankprof.1' \
	    '$(DESTDIR)$(mandir)'/man1/rankprof-*.1

glossary: bin/rankprof$(EXEEXT)
	bin/rankprof explain --format markdown >$(srcdir)/docs/glossary.md

.PHONY: install-manual uninstall-manual glossary
