# Tests and benchmarks use an installed copy, as users do.
STAGE = $(abs_builddir)/stage
TEST_SETTINGS = \
	export RANKPROF_TEST_PREFIX='$(STAGE)' RANKPROF_TEST_BUILD='$(abs_builddir)' \
	RANKPROF_TEST_MPI='$(MPI_NAME)' CC='$(CC)' MPICC='$(MPICC)' MPICXX='$(MPICXX)' \
	MPIFC='$(MPIFC)' MPIEXEC='$(MPIEXEC)' PYTHONPATH='$(abs_srcdir)/tests/integration' \
	PYTHONDONTWRITEBYTECODE=1 CMOCKA_MESSAGE_OUTPUT=TAP;
PYTEST = $(PYTHON) -m pytest -p no:cacheprovider

TESTS = $(MPI_TESTS) $(OTHER_TESTS)
TEST_EXTENSIONS = .py
AM_TESTS_ENVIRONMENT = $(TEST_SETTINGS)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = $(srcdir)/tests/unit/tap.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTEST) -qq --tap
check_DATA = stage

stage: all
	$(AM_V_GEN)$(MAKE) -s install prefix='$(STAGE)' DESTDIR= LIBTOOLFLAGS=--silent >stage.log 2>&1 \
	    || { cat stage.log; exit 1; }

check-mpi:
	$(MAKE) check TESTS='$(MPI_TESTS)'

# For example: make pytest T='tests/integration/test_bindings.py -k f08'
pytest: stage tests/bench/generate_ranks$(EXEEXT)
	@$(TEST_SETTINGS) cd $(srcdir) && $(PYTEST) $(T)

# Runs `make check` in a second build. Uninstrumented programs load the library after the C library,
# and their crashes are theirs to handle. Other libraries' constructors call into ours, so a library
# that the loader initialises first starts the sanitizer.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZER_SETTINGS = UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS='verify_asan_link_order=0 \
	handle_segv=0 handle_sigbus=0 handle_sigfpe=0 use_sigaltstack=0 disable_coredump=0 \
	intercept_tls_get_addr=0'
sanitizers/Makefile:
	$(MKDIR_P) sanitizers
	echo 'int first;' | $(CC) $(SANITIZERS) -shared -fPIC -Wl,-z,initfirst -x c - -o sanitizers/first.so
	cd sanitizers && '$(abs_srcdir)/configure' --quiet --disable-static CC='$(CC)' MPICC='$(MPICC)' \
	    PYTHON='$(PYTHON)' CFLAGS='-g -O2 $(SANITIZERS)' LDFLAGS="-Wl,--no-as-needed,$$PWD/first.so"

check-sanitizers: sanitizers/Makefile
	$(SANITIZER_SETTINGS) $(MAKE) -C sanitizers check

distclean-local:
	rm -rf sanitizers

# One at a time, so that they do not disturb each other.
bench: stage
	@for benchmark in $(BENCHMARKS); do $(MAKE) -s $$benchmark || exit; done

clean-local:
	rm -rf '$(STAGE)' stage.log

# A directory that the build writes to would bring its objects and logs along.
EXTRA_DIST += tests/lint.sh tests/other-mpi.sh tests/unit/tap.sh tests/data \
	tests/integration/programs \
	$(wildcard $(addprefix $(srcdir)/tests/, bench/*.c bench/*.cpp bench/*.F90 bench/*.py \
	    integration/*.py))
.PHONY: stage check-mpi check-sanitizers pytest bench $(BENCHMARKS)

print-lint-flags:
	@echo -D_GNU_SOURCE -DHAVE_CONFIG_H -fopenmp -I. -Ilib -Itools -I$(abs_builddir) \
	    -I$(abs_builddir)/lib $(DEPENDENCY_CFLAGS) $$($(MPICC) --showme:compile)
