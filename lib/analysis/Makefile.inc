lib_libformat_la_SOURCES += lib/format/rank_list.c lib/format/rank_list.h

lib_libanalysis_a_SOURCES += \
	lib/analysis/breakdown.c lib/analysis/breakdown.h \
	lib/analysis/cost_filter.c lib/analysis/cost_filter.h \
	lib/analysis/costs.c lib/analysis/costs.h \
	lib/analysis/functions.c lib/analysis/functions.h \
	lib/analysis/glossary.c lib/analysis/glossary.h \
	lib/analysis/jobs.h lib/analysis/summary.h lib/analysis/values.h \
	lib/analysis/layout.c lib/analysis/layout.h \
	lib/analysis/matrix.c lib/analysis/matrix.h \
	lib/analysis/metric.c lib/analysis/metric.h \
	lib/analysis/processes.c lib/analysis/processes.h \
	lib/analysis/table.c lib/analysis/table.h \
	lib/analysis/names.c lib/analysis/text.c lib/analysis/text.h \
	lib/analysis/view.c lib/analysis/view.h \
	lib/analysis/warnings.c lib/analysis/warnings.h \
	lib/analysis/views/calls.c lib/analysis/views/code.c lib/analysis/views/files.c \
	lib/analysis/views/first_screen.c lib/analysis/views/jobs.c lib/analysis/views/pairs.c \
	lib/analysis/views/ranks.c lib/analysis/views/regions.c lib/analysis/views/source.c \
	lib/analysis/views/summary.c lib/analysis/views/values.c

bin_rankprof_SOURCES += \
	tools/rankprof/arguments.c tools/rankprof/command.h tools/rankprof/commands.c \
	tools/rankprof/help.c tools/rankprof/help.h tools/rankprof/main.c tools/rankprof/manual.c \
	tools/rankprof/render.c tools/rankprof/render.h tools/rankprof/report.c
bin_rankprof_LDFLAGS = -Wl,--whole-archive,lib/libanalysis.a,--no-whole-archive
