! Spawns the program of its first argument, spawning.c, as helpers: in each form that Fortran has.
program spawning
#ifdef USE_MPI_F08
  use mpi_f08
  implicit none
  type(MPI_Comm) :: helpers
#else
  use mpi
  implicit none
  integer :: helpers
#endif
  character(300) :: command
  character(12) :: arguments(2, 3) = ' '
  character :: buffer(256)
  integer :: error
  call get_command_argument(1, command)
  call MPI_Init(error)
  call MPI_Comm_spawn(command, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, helpers, &
                      MPI_ERRCODES_IGNORE, error)
  call hear_from(1)
  arguments(:, 1) = 'helper'
  arguments(2, 2) = 'two words'
  call MPI_Comm_spawn_multiple(2, [command, command], arguments, [1, 1], &
    [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_SELF, helpers, MPI_ERRCODES_IGNORE, error)
  call hear_from(2)
  call MPI_Finalize(error)
contains
  subroutine hear_from(count)
    integer, intent(in) :: count
    integer :: helper
    do helper = 0, count - 1
      call MPI_Recv(buffer, 256, MPI_CHARACTER, helper, 0, helpers, MPI_STATUS_IGNORE, error)
    end do
    call MPI_Comm_disconnect(helpers, error)
  end subroutine
end program
