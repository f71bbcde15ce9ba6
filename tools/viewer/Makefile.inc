# The HTML report: the command's side in C, and the viewer, which is bundled into a C file.
bin_rankprof_SOURCES += tools/rankprof/html.c tools/rankprof/html/report.h

VIEWER_FILES = \
	tools/viewer/src/charts/chart.ts \
	tools/viewer/src/charts/columns.ts \
	tools/viewer/src/charts/flame.ts \
	tools/viewer/src/charts/heatmap.ts \
	tools/viewer/src/charts/points.ts \
	tools/viewer/src/charts/scales.ts \
	tools/viewer/src/main.ts \
	tools/viewer/src/model/format.ts \
	tools/viewer/src/model/metrics.ts \
	tools/viewer/src/model/ranks.ts \
	tools/viewer/src/model/report.ts \
	tools/viewer/src/model/state.ts \
	tools/viewer/src/model/tree.ts \
	tools/viewer/src/pages/call-graph.ts \
	tools/viewer/src/pages/code.ts \
	tools/viewer/src/pages/communication.ts \
	tools/viewer/src/pages/comparison.ts \
	tools/viewer/src/pages/details.ts \
	tools/viewer/src/pages/distribution.ts \
	tools/viewer/src/pages/flame.ts \
	tools/viewer/src/pages/matrix.ts \
	tools/viewer/src/pages/memory.ts \
	tools/viewer/src/pages/overview.ts \
	tools/viewer/src/pages/places.ts \
	tools/viewer/src/pages/rank-axis.ts \
	tools/viewer/src/pages/ranks.ts \
	tools/viewer/src/pages/source.ts \
	tools/viewer/src/pages/time-per-rank.ts \
	tools/viewer/src/pages/time.ts \
	tools/viewer/src/pages/trees.ts \
	tools/viewer/src/style.css \
	tools/viewer/src/styles/base.css \
	tools/viewer/src/styles/cards.css \
	tools/viewer/src/styles/charts.css \
	tools/viewer/src/styles/colours.css \
	tools/viewer/src/styles/controls.css \
	tools/viewer/src/styles/frame.css \
	tools/viewer/src/styles/overview.css \
	tools/viewer/src/styles/tables.css \
	tools/viewer/src/ui/advice.ts \
	tools/viewer/src/ui/card.ts \
	tools/viewer/src/ui/cells.ts \
	tools/viewer/src/ui/controls.ts \
	tools/viewer/src/ui/dom.ts \
	tools/viewer/src/ui/save.ts \
	tools/viewer/src/ui/table.ts \
	tools/viewer/src/ui/terms.ts \
	tools/viewer/src/ui/theme.ts \
	tools/viewer/src/ui/tooltip.ts \
	tools/viewer/.npmrc \
	tools/viewer/bundle.js \
	tools/viewer/install-packages \
	tools/viewer/package-lock.json \
	tools/viewer/package.json \
	tools/viewer/tsconfig.json
EXTRA_DIST += $(VIEWER_FILES) tools/viewer/.gitignore tools/viewer/eslint.config.js \
	tools/viewer/tests
MAINTAINERCLEANFILES = tools/viewer/bundle.c

if HAVE_VIEWER
bin_rankprof_SOURCES += \
	tools/rankprof/html/bins.c \
	tools/rankprof/html/bins.h \
	tools/rankprof/html/by_rank.c \
	tools/rankprof/html/by_rank.h \
	tools/rankprof/html/comparison.c \
	tools/rankprof/html/page.c \
	tools/rankprof/html/page.h \
	tools/rankprof/html/parts.h \
	tools/rankprof/html/report.c \
	tools/rankprof/html/run.c \
	tools/rankprof/html/source.c \
	tools/rankprof/html/tables.c \
	tools/rankprof/html/tables.h \
	tools/rankprof/html/timeline.c \
	tools/rankprof/html/traffic.c \
	tools/viewer/bundle.c
else
bin_rankprof_SOURCES += tools/rankprof/html/left_out.c

tools/viewer/bundle.c:
	@echo 'A release must carry the HTML viewer: configure where Node.js and npm work.' >&2; exit 1
endif

if BUILD_VIEWER
tools/viewer/bundle.c: $(VIEWER_FILES)
	$(AM_V_GEN)NPM='$(NPM)' $(SHELL) $(srcdir)/tools/viewer/install-packages tools/viewer/packages \
	    && $(NODE) $(srcdir)/tools/viewer/bundle.js tools/viewer/packages $@

VIEWER_PRODUCTS = tools/viewer/bundle.c
endif

distclean-local: distclean-viewer
distclean-viewer:
	rm -rf tools/viewer/packages $(VIEWER_PRODUCTS)
.PHONY: distclean-viewer

OTHER_TESTS += tests/integration/test_html.py
EXTRA_DIST += docs/html.md docs/images/report.png

BENCHMARKS += bench-html
bench-html: stage tests/bench/generate_ranks$(EXEEXT)
	@$(TEST_SETTINGS) NODE='$(NODE)' $(PYTHON) $(srcdir)/tests/bench/html_report.py
