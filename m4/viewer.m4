# The HTML report needs its bundle: from the release tarball, or built with Node.js.
AC_DEFUN([RANKPROF_VIEWER], [
AC_ARG_ENABLE([viewer], [AS_HELP_STRING([--disable-viewer], [leave out the HTML report])])
AC_ARG_VAR([NODE], [Node.js, which bundles the HTML report in a git checkout])
AC_ARG_VAR([NPM], [npm, which fetches the packages for that])
AC_PATH_PROGS([NODE], [node nodejs], [no])
AC_PATH_PROG([NPM], [npm], [no])

viewer=no
AS_IF([test "$enable_viewer" = no], [viewer_state="left out: --disable-viewer"],
  [test -f "$srcdir/tools/viewer/bundle.c" && test ! -e "$srcdir/.git"],
  [viewer=shipped viewer_state="yes, from the tarball"],
  [test "$NPM" = no || ! "$NODE" -e 'process.exit(+(parseInt(process.versions.node) < 18))' 2>/dev/null],
  [viewer_state="left out: a checkout needs Node.js 18 and npm (Debian, RHEL: nodejs npm), the tarball does not"],
  [NPM=$NPM $SHELL "$srcdir/tools/viewer/install-packages" tools/viewer/packages >&AS_MESSAGE_LOG_FD 2>&1],
  [viewer=built viewer_state="yes, bundled with Node.js"],
  [viewer_state="left out: npm could not fetch its packages (see config.log); the tarball needs none"])

RANKPROF_SUMMARY([HTML report], [$viewer_state])
AC_DEFINE_UNQUOTED([VIEWER_STATE], ["$viewer_state"], [Whether there is an HTML report, or why not.])
AM_CONDITIONAL([HAVE_VIEWER], [test "$viewer" != no])
AM_CONDITIONAL([BUILD_VIEWER], [test "$viewer" = built])
])
