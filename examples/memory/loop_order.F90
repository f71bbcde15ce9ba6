! The inner loop runs over the second index, whose elements lie far apart. -DMENDED swaps the loops.
! The argument is the number of repetitions.
program loop_order
  implicit none
  integer, parameter :: rows = 104, columns = 30000
  real(8), allocatable :: field(:, :)
  character(20) :: argument
  integer :: steps, step

  steps = 2500
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) steps
  end if
  allocate (field(rows, columns)) ! the data
  field = 1
  do step = 1, steps
    call damp(field, rows, columns)
  end do
  print *, field(rows, columns)
end program

subroutine damp(field, rows, columns)
  implicit none
  integer :: rows, columns, i, j
  real(8) :: field(rows, columns)
#ifdef MENDED
  do j = 1, columns
    do i = 1, rows
#else
  do i = 1, rows
    do j = 1, columns
#endif
      field(i, j) = 0.5d0 * field(i, j) + 1 ! the fault
    end do
  end do
end subroutine
