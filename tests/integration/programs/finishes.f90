! Starts and ends MPI.
program finishes
  use mpi
  implicit none
  integer :: error
  call MPI_Init(error)
  call MPI_Finalize(error)
  print *, "done"
end program
