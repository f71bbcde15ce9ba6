# Libtool splits a directory's name at blanks, and the loader at colons.
BUILT_SOURCES += check-directories
check-directories:
	@$(if $(word 2,$(DESTDIR)$(bindir)$(libdir))$(strip \
	    $(foreach mark,: | & ',$(findstring $(mark),$(libdir)))), \
	    $(error cannot install into "$(DESTDIR)$(libdir)": the path must hold no blank, colon, \
	        quote, | or &. For a blank, install elsewhere and move the whole tree))
.PHONY: check-directories

# These files name installed directories, which `make install prefix=...` may change, so they are
# filled in as they are installed.
pkgconfigdir = $(libdir)/pkgconfig
modulefiledir = $(datadir)/modulefiles/rankprof
PKGCONFIG_FILES = rankprof.pc rankprof-static.pc
FILL_IN = sed -e 's|@''VERSION@|$(VERSION)|g; s|@''MPI_NAME@|$(MPI_NAME)|g' \
	-e 's|@''bindir@|$(bindir)|g; s|@''libdir@|$(libdir)|g; s|@''mandir@|$(mandir)|g' \
	-e "s|@"'includedir@|'"$$(realpath -ms --relative-to='$(libdir)' '$(includedir)')|" \
	-e 's|@''RECORD_LIBS@|$(RECORD_LIBS)|'

install-data-local: install-settings
install-settings:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)' '$(DESTDIR)$(modulefiledir)'
	for file in $(PKGCONFIG_FILES); do \
	    $(FILL_IN) $(srcdir)/%D%/$$file.in >'$(DESTDIR)$(pkgconfigdir)'/$$file && \
	    chmod 644 '$(DESTDIR)$(pkgconfigdir)'/$$file || exit; \
	done
	$(FILL_IN) $(srcdir)/%D%/modulefile.in >'$(DESTDIR)$(modulefiledir)/$(VERSION)'
	chmod 644 '$(DESTDIR)$(modulefiledir)/$(VERSION)'

uninstall-local: uninstall-settings
uninstall-settings:
	for file in $(PKGCONFIG_FILES); do rm -f '$(DESTDIR)$(pkgconfigdir)'/$$file; done
	rm -f '$(DESTDIR)$(modulefiledir)/$(VERSION)'

EXTRA_DIST += %D%/modulefile.in %D%/rankprof.pc.in %D%/rankprof-static.pc.in
.PHONY: install-settings uninstall-settings

batchexampledir = $(docdir)/examples/batch
dist_batchexample_SCRIPTS = \
	examples/batch/pbs-array.sh \
	examples/batch/pbs-pro.sh \
	examples/batch/slurm.sh \
	examples/batch/torque.sh
MPI_TESTS += tests/integration/test_batch.py

EXTRA_DIST += %D%/spack/package.py

check-install: dist stage
	@$(TEST_SETTINGS) cd $(srcdir) && $(PYTEST) tests/integration/slow_install.py
.PHONY: check-install
