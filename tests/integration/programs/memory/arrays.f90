! Works with array intrinsics, automatic arrays, complex and quadruple numbers and internal I/O, and
! prints the bits of the result. The argument is the number of rounds.
program arrays
  implicit none
  integer, parameter :: n = 96
  real(8), allocatable :: a(:, :)
  real(16) :: total = 0
  character(40) :: text
  integer :: rounds, round, i

  call get_command_argument(1, text)
  read (text, *) rounds
  a = reshape([(sin(real(i, 8)), i = 1, n * n)], [n, n])
  do round = 1, rounds
    a = matmul(transpose(a), cshift(a, round, 1))
    a = cos(a / maxval(abs(a)) * 100)
    where (a > 0.9d0) a = -a
    total = total + sum(real(a, 16)) + abs(spiral(pack(a, a > 0)))
    write (text, '(es30.12)') total
    read (text, *) a(1, 1)
  end do
  print '(z32, 1x, z16)', total, iparity(transfer(a, [0_8]))

contains

  recursive complex(8) function spiral(values) result(z)
    real(8), intent(in) :: values(:)
    complex(8) :: turned(size(values))
    turned = exp(cmplx(0, values, 8))
    z = sum(turned)
    if (size(values) > 1) z = z / spiral(values(::2))
  end function
end program
