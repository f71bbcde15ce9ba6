! Writes through a null pointer, so that the Fortran runtime prints its backtrace.
program crash
  use mpi
  implicit none
  integer :: error
  integer, pointer, volatile :: nowhere => null()
  call MPI_Init(error)
  nowhere = 1 ! the crash
  call MPI_Finalize(error)
end program
