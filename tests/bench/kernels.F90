! The four main kernels of kernels.c, in the binding that -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08 picks.
module kernels
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
contains
  recursive subroutine descend(frames, kernel, time)
    integer, intent(in) :: frames, kernel
    double precision, intent(out) :: time
    integer, parameter :: rounds = 10000
    double precision :: began
    double precision, save :: outgoing(1) = 1, incoming(1)
    integer :: round, error
    logical :: found
#if defined(USE_MPI_F08)
    type(MPI_Request) :: requests(2)
#else
    integer :: requests(2)
#endif
    if (frames > 1) then
      call descend(frames - 1, kernel, time)
      time = abs(time)
      return
    end if
    began = MPI_Wtime()
    do round = 1, rounds
      select case (kernel)
      case (1)
        call MPI_Send(outgoing, 1, MPI_DOUBLE_PRECISION, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
      case (2)
        call MPI_Irecv(incoming, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(outgoing, 1, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
      case (3)
        call MPI_Allreduce(outgoing, incoming, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_SELF, error)
      case (4)
        call MPI_Iprobe(0, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE, error)
      end select
    end do
    time = 1d9 * (MPI_Wtime() - began) / rounds / merge(3, 1, kernel == 2)
  end subroutine
end module

program measure
  use kernels
  implicit none
  character(9), parameter :: names(4) = ['send     ', 'exchange ', 'allreduce', 'iprobe   ']
  double precision :: best, time
  integer :: kernel, batch, error
  call MPI_Init(error)
  do kernel = 1, 4
    best = huge(best)
    do batch = 1, 25
      call descend(9, kernel, time)
      best = min(best, time)
    end do
    print '(a, 1x, f0.3)', trim(names(kernel)), best
  end do
  call MPI_Finalize(error)
end program
