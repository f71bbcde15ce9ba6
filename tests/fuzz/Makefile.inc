# libFuzzer with ASan and UBSan: `make fuzz` runs every target for FUZZ_SECONDS, and `make fuzz-tau`
# runs one. The libraries are compiled again, with clang, into fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 600
FUZZ_TARGETS = fuzz-rank-file fuzz-merged-file fuzz-tau fuzz-ppk fuzz-mpip
# The check left out takes the end of an empty array, NULL + 0, for a fault.
FUZZ_FLAGS = -g -O1 -pthread -fsanitize=fuzzer,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all
FUZZ_FILES = tests/fuzz/fuzz.c tools/rankprof/render.c $(lib_libformat_la_SOURCES) \
	$(lib_libprofile_a_SOURCES) $(lib_libanalysis_a_SOURCES)
FUZZ_OBJECTS = $(patsubst %.c,fuzz/%.o,$(filter %.c,$(FUZZ_FILES)))

fuzz/%.o: %.c $(filter %.h,$(FUZZ_FILES))
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(DEFS) -I. $(AM_CPPFLAGS) $(CPPFLAGS) $(FUZZ_FLAGS) -c -o $@ $<

fuzz/%-fuzzer: fuzz/tests/fuzz/%.o $(FUZZ_OBJECTS)
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_FLAGS) $(LDFLAGS) -o $@ $^ $(PROFILE_LIBS)

.PRECIOUS: fuzz/%.o
fuzz-rank-file: fuzz/rank_file-fuzzer
fuzz-merged-file: fuzz/merged_file-fuzzer
fuzz-tau fuzz-ppk fuzz-mpip: fuzz/import-fuzzer
$(FUZZ_TARGETS): stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/fuzz/run.py $(@:fuzz-%=%) $(FUZZ_SECONDS) \
	    $(FUZZ_OPTIONS)

fuzz: $(FUZZ_TARGETS)

mostlyclean-local:
	rm -rf fuzz

EXTRA_DIST += tests/fuzz
.PHONY: fuzz $(FUZZ_TARGETS)
