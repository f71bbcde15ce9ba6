#!/bin/bash
# Builds rankprof for a current Open MPI or MPICH from conda-forge, and runs the MPI tests.
#
#     tests/other-mpi.sh openmpi|mpich [MAKE-TARGET...]
#
# It needs micromamba, and the packages that ./bootstrap check installs.
set -eu
cd "$(dirname "$0")/.."
mpi=${1:?say openmpi or mpich}
shift
build=$PWD/build/$mpi-5
prefix=$build/mpi
mkdir -p "$build"
[ -d "$prefix" ] || micromamba create -y -q -p "$prefix" -c conda-forge "$mpi=5" gfortran

# Fortran modules suit only the compiler that made them. C is compiled as everywhere else.
export OMPI_CC=gcc MPICH_CC=gcc OMPI_CXX=g++ MPICH_CXX=g++
case $mpi in
mpich) export MPICH_FC=$prefix/bin/gfortran ;;
*) export OMPI_FC=$prefix/bin/gfortran ;;
esac
export LD_RUN_PATH=$prefix/lib OMPI_MCA_btl_tcp_if_include=lo FI_PROVIDER=tcp

[ -f configure ] || autoreconf -i
cd "$build"
[ -f Makefile ] || ../../configure --enable-werror MPICC="$prefix/bin/mpicc" PYTHON=/usr/bin/python3
make -s -j "$(nproc)" stage
make -s "${@:-check-mpi}"
