! Matrix multiplication, C = A B. Every rank holds A, and some of the columns of B and C.
!
!   Problem: the innermost loop walks along a row of A, but Fortran stores arrays by columns.
!   Cure:    with --mend, the loops are swapped, so that the innermost one walks down a column.
!
! Usage: matmul [--mend]
module multiplication
   implicit none
contains

   subroutine multiply_along_rows(a, b, c)
      real(8), intent(in), contiguous :: a(:, :), b(:, :)
      real(8), intent(inout), contiguous :: c(:, :)
      integer :: i, j, k

      do j = 1, size(b, 2)
         do i = 1, size(a, 1)
            do k = 1, size(a, 2)
               c(i, j) = c(i, j) + a(i, k)*b(k, j)
            end do
         end do
      end do
   end subroutine

   subroutine multiply_down_columns(a, b, c)
      real(8), intent(in), contiguous :: a(:, :), b(:, :)
      real(8), intent(inout), contiguous :: c(:, :)
      integer :: i, j, k

      do j = 1, size(b, 2)
         do k = 1, size(a, 2)
            do i = 1, size(a, 1)
               c(i, j) = c(i, j) + a(i, k)*b(k, j)
            end do
         end do
      end do
   end subroutine

end module

program matrix_product
   use mpi_f08
   use multiplication
   implicit none

   integer, parameter :: n = 1024
   real(8), allocatable :: a(:, :), b(:, :), c(:, :)
   real(8) :: began, checksum
   integer :: rank, ranks, first, last, i, j
   character(16) :: option

   call MPI_Init()
   call MPI_Comm_rank(MPI_COMM_WORLD, rank)
   call MPI_Comm_size(MPI_COMM_WORLD, ranks)
   call get_command_argument(1, option)

   first = n*rank/ranks + 1
   last = n*(rank + 1)/ranks
   allocate (a(n, n), b(n, first:last), c(n, first:last))
   do concurrent(j=1:n, i=1:n)
      a(i, j) = mod(i + 2*j, 7)
   end do
   do concurrent(j=first:last, i=1:n)
      b(i, j) = mod(3*i + j, 5)
   end do
   c = 0

   began = MPI_Wtime()
   if (option == '--mend') then
      call multiply_down_columns(a, b, c)
   else
      call multiply_along_rows(a, b, c)
   end if
   call MPI_Reduce(sum(c), checksum, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, MPI_COMM_WORLD)
   if (rank == 0) print '(a, es13.6, a, f6.2, a)', 'checksum', checksum, ' in', MPI_Wtime() - began, ' s'

   call MPI_Finalize()
end program
