# Finds MPI through its compiler wrappers.
AC_DEFUN([RANKPROF_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper, or "no"; by default the one beside MPICC])
AC_ARG_VAR([MPICXX], [MPI C++ compiler wrapper, for the tests; by default the one beside MPICC])
AC_ARG_VAR([MPIEXEC], [MPI launcher, for the tests; by default the one beside MPICC])
AC_CHECK_PROGS([MPICC], [mpicc mpiicx mpiicc], [mpicc])
rankprof_beside_mpicc() {
  name=$(echo "$MPICC" | sed "s,mpicc\(@<:@^/@:>@*\)\$,$[]1\1,")
  if test "$name" != "$MPICC" && command -v "$name" >/dev/null; then echo "$name"; else echo no; fi
}
: "${MPIFC:=$(rankprof_beside_mpicc mpif90)}"
: "${MPICXX:=$(rankprof_beside_mpicc mpicxx)}"
: "${MPIEXEC:=$(rankprof_beside_mpicc mpiexec)}"

AC_MSG_CHECKING([whether $MPICC links an MPI program])
rankprof_saved_cc=$CC
CC=$MPICC
AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@include <mpi.h>], [return PMPI_Init(0, 0);])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   RANKPROF_MISSING([MPI: set MPICC], [libopenmpi-dev], [openmpi-devel])])
cat >conftest.c <<'END'
@%:@include <mpi.h>
@%:@if defined OMPI_MAJOR_VERSION
rankprof_mpi Open MPI OMPI_MAJOR_VERSION:OMPI_MINOR_VERSION:OMPI_RELEASE_VERSION
@%:@elif defined I_MPI_VERSION
rankprof_mpi Intel MPI I_MPI_VERSION
@%:@elif defined MPICH_VERSION
rankprof_mpi "MPICH" MPICH_VERSION
@%:@else
rankprof_mpi MPI MPI_VERSION:MPI_SUBVERSION
@%:@endif
END
MPI_NAME=$($MPICC -E -P conftest.c 2>/dev/null | sed -n 's/"//g; s/ *: */./g; s/^rankprof_mpi //p')
CC=$rankprof_saved_cc

# Libtool links shared objects with the plain compiler, so ask the linker where MPI lies.
echo 'int main(void) { return 0; }' >conftest.c
MPI_LIBS=
for library in $($MPICC conftest.c -o conftest -Wl,--trace 2>/dev/null |
                 grep -o '/@<:@^ ()@:>@*/lib@<:@^/ ()@:>@*mpi@<:@^/ ()@:>@*\.so' | sort -u); do
  directory=$(cd "${library%/*}" && pwd -P)
  name=${library##*/lib}
  MPI_LIBS="$MPI_LIBS -L$directory -l${name%.so}"
  AS_CASE([" $sys_lib_dlsearch_path_spec "], [*" $directory "*], [],
    [MPI_LIBS="$MPI_LIBS -R$directory"])
done
rm -f conftest conftest.c
AC_SUBST([MPI_LIBS])
AC_SUBST([MPI_NAME])
AC_DEFINE_UNQUOTED([BUILT_FOR_MPI], ["$MPI_NAME"], [The MPI that the wrappers are built for.])
RANKPROF_SUMMARY([MPI], [$MPI_NAME ($MPICC)])
AS_IF([test "$MPIFC" = no],
  [RANKPROF_SUMMARY([Fortran], [left out: no MPI Fortran compiler; set MPIFC])],
  [RANKPROF_SUMMARY([Fortran], [$MPIFC])])
AM_CONDITIONAL([HAVE_FORTRAN], [test "$MPIFC" != no])
])
