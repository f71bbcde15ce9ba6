# One Makefile for the whole tree. Each feature's Makefile.inc adds its sources, subcommands, tests
# and benchmarks to the lists that start here.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib -Ilib -I$(srcdir)/tools $(DEPENDENCY_CFLAGS) \
	$(CMOCKA_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden -fno-plt $(WARNING_CFLAGS)
ARFLAGS = cr
AM_DISTCHECK_CONFIGURE_FLAGS = MPICC='$(MPICC)' PYTHON='$(PYTHON)'

bin_PROGRAMS = bin/rankprof
check_PROGRAMS =
EXTRA_PROGRAMS =
include_HEADERS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES = lib/libformat.la lib/librecord.la
noinst_LIBRARIES = lib/libprofile.a lib/libanalysis.a
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = bootstrap docs CHANGELOG.md DEVELOPERS.md

# Tests that run under every MPI, tests that need only one, and the targets of `make bench`.
MPI_TESTS =
OTHER_TESTS =
BENCHMARKS =

lib_libformat_la_SOURCES =
lib_librecord_la_SOURCES =
lib_librecord_la_LIBADD = lib/libformat.la $(RECORD_LIBS)
lib_libprofile_a_SOURCES =
lib_libanalysis_a_SOURCES =
ANALYSIS_LIBS = lib/libanalysis.a lib/libprofile.a lib/libformat.la
bin_rankprof_SOURCES =
bin_rankprof_LDADD = $(ANALYSIS_LIBS) $(PROFILE_LIBS)

include wrappers/Makefile.inc
include lib/format/Makefile.inc
include lib/record/Makefile.inc
include lib/record/session/Makefile.inc
include lib/record/sampling/Makefile.inc
include lib/locks/Makefile.inc
include lib/access/Makefile.inc
include lib/profile/Makefile.inc
include lib/profile/exchange/Makefile.inc
include lib/analysis/Makefile.inc
include lib/analysis/advice/Makefile.inc
include tools/viewer/Makefile.inc
include packaging/Makefile.inc
include tests/Makefile.inc
