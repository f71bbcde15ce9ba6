! Starts MPI in C and ends it in Fortran, completes in Fortran what C has posted, and uses regions
! and a callback.
subroutine add(left, right, count, type)
  implicit none
  integer :: count, type, left(count), right(count)
  right = left + right
end subroutine

program mixed
  use mpi
  use rankprof
  implicit none
  interface
    integer function start_and_post() bind(c)
    end function
  end interface
  external add
  integer :: request, operation, error, values(3) = [1, 2, 3], sums(3) = 10
  request = start_and_post()
  call rankprof_region_begin('from Fortran   ')
  call MPI_Send(values, 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call rankprof_region_end('from Fortran')
  call MPI_Op_create(add, .true., operation, error)
  call MPI_Reduce_local(values, sums, 3, MPI_INTEGER, operation, error)
  if (any(sums /= [11, 12, 13])) error stop 'callback'
  call MPI_Finalize(error)
end program
