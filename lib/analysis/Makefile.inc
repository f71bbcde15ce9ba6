bin_rankprof_SOURCES += tools/rankprof/main.c
