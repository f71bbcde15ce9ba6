lib_LTLIBRARIES += lib/librankprof.la
lib_librankprof_la_SOURCES = \
	%D%/call.c %D%/call.h \
	%D%/collectives.c %D%/collectives.h \
	%D%/completion.c %D%/completion.h \
	%D%/files.c %D%/files.h \
	%D%/fortran.c %D%/fortran.h \
	%D%/handles.c %D%/handles.h \
	%D%/implementation.h \
	%D%/lifecycle.c %D%/lifecycle.h \
	%D%/members.c %D%/members.h \
	%D%/messages.c %D%/messages.h \
	%D%/mpi_header.h \
	%D%/pending.c %D%/pending.h \
	%D%/requests.c %D%/requests.h \
	%D%/scopes.c %D%/scopes.h \
	%D%/spawn.c %D%/spawn.h \
	%D%/spawn_arguments.c %D%/spawn_arguments.h \
	%D%/wrappers.h
nodist_lib_librankprof_la_SOURCES = %D%/generated_c.c %D%/generated_fortran.c
lib_librankprof_la_LIBADD = lib/librecord.la $(MPI_LIBS)
lib_librankprof_la_LDFLAGS = -avoid-version -Wl,-z,nodelete

# Only the wrappers see mpi.h.
%D%/%.lo: private CC = $(MPICC)

GENERATOR = %D%/generate.py %D%/emit.py %D%/prototypes.py %D%/semantics.py %D%/semantics.txt \
	%D%/wrapper.c.in
%D%/generated_%.c: $(GENERATOR) %D%/mpi_header.h
	$(AM_V_GEN)$(MKDIR_P) %D% && $(PYTHON) -B $(srcdir)/%D%/generate.py $* \
	    --mpicc '$(MPICC) -I$(srcdir)' --mpifc '$(MPIFC)' >$@.tmp && mv $@.tmp $@

CLEANFILES += $(nodist_lib_librankprof_la_SOURCES)
EXTRA_DIST += $(GENERATOR)

BENCHMARKS += bench-calls bench-hpcc
bench-calls: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/calls.py
bench-hpcc: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/calls.py hpcc
bench-peers: stage
	@$(TEST_SETTINGS) $(PYTHON) $(srcdir)/tests/bench/calls.py peers $(PEERS)

MPI_TESTS += tests/integration/test_bindings.py tests/integration/test_calls.py \
	tests/integration/test_launches.py tests/integration/test_traffic.py
OTHER_TESTS += tests/integration/test_lammps.py
OTHER_TESTS += tests/integration/test_soak.py

check-apps:
	$(MAKE) pytest T='-v tests/integration/test_applications.py'
check-soak:
	SOAK_CALLS=1000000000 $(MAKE) pytest T='-s tests/integration/test_soak.py'
.PHONY: bench-peers check-apps check-soak
