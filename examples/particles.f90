! Particles in a ring of domains. At each step all of them move, and some pass to the next rank.
!
!   Problem: each particle that leaves travels in a message of its own.
!   Cure:    with --mend, they all travel in one message.
!
! Usage: particles [--mend]
program particles
   use mpi_f08
   implicit none

   integer, parameter :: total = 20000, leaving = 2000, steps = 1000
   real(8) :: state(6, total) ! position and velocity
   real(8) :: began, energy
   integer :: rank, ranks, step, i
   character(16) :: option

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks)
   call get_command_argument(1, option)
   do i = 1, total
      state(:, i) = sin(real(i + rank, 8)*[1, 2, 3, 4, 5, 6])
   end do

   began = MPI_Wtime()
   do step = 1, steps
      call move()
      if (option == '--mend') then
         call pass_on(state, leaving)
      else
         do i = 1, leaving
            call pass_on(state(:, i), 1)
         end do
      end if
   end do
   call MPI_Reduce(sum(state**2)/2, energy, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)
   if (rank == 0) print '(a, es13.6, a, f6.2, a)', 'energy', energy, ' in', MPI_Wtime() - began, ' s'

   call MPI_Finalize()

contains

   subroutine move()
      real(8), parameter :: dt = 0.01d0
      integer :: p

      do p = 1, total
         state(4:6, p) = state(4:6, p) - dt*state(1:3, p)/sqrt(1 + sum(state(1:3, p)**2))
         state(1:3, p) = state(1:3, p) + dt*state(4:6, p)
      end do
   end subroutine

   subroutine pass_on(batch, count)
      integer, intent(in) :: count
      real(8), intent(inout) :: batch(6*count)
      integer :: next, previous

      next = modulo(rank + 1, ranks)
      previous = modulo(rank - 1, ranks)
      call MPI_Sendrecv_replace(batch, 6*count, MPI_DOUBLE_PRECISION, next, 0, previous, 0, &
                                MPI_COMM_WORLD, MPI_STATUS_IGNORE)
   end subroutine

end program
