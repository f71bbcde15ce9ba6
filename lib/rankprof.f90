! Marks the phases of a Fortran program for rankprof; rankprof.h describes the four calls.
!
! A compiled module suits only one compiler, so compile this file with the program:
!
!     mpif90 $prefix/include/rankprof.f90 program.f90
!
! Nothing needs to be linked, and without the profiler the calls do nothing.
module rankprof
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: rankprof_region_begin, rankprof_region_end, rankprof_pause, rankprof_resume

  interface
    type(c_funptr) function dlsym(library, name) bind(c)
      import
      type(c_ptr), value :: library
      character(kind=c_char), intent(in) :: name(*)
    end function
  end interface

  abstract interface
    subroutine with_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine without_name() bind(c)
    end subroutine
  end interface

  type entry
    character(len=24) :: symbol
    type(c_funptr) :: address = c_null_funptr
    logical :: looked_up = .false.
  end type

  type(entry), volatile :: entries(4) = [entry('rankprof_region_begin'), &
    entry('rankprof_region_end'), entry('rankprof_pause'), entry('rankprof_resume')]

contains

  recursive subroutine forward(number, name)
    integer, intent(in) :: number
    character(*), intent(in), optional :: name
    procedure(with_name), pointer :: named
    procedure(without_name), pointer :: plain
    type(c_funptr) :: address
    if (.not. entries(number)%looked_up) then
      entries(number)%address = dlsym(c_null_ptr, trim(entries(number)%symbol) // c_null_char)
      entries(number)%looked_up = .true.
    end if
    address = entries(number)%address
    if (.not. c_associated(address)) return
    if (present(name)) then
      call c_f_procpointer(address, named)
      call named(trim(name) // c_null_char)
    else
      call c_f_procpointer(address, plain)
      call plain()
    end if
  end subroutine

  subroutine rankprof_region_begin(name)
    character(*), intent(in) :: name
    call forward(1, name)
  end subroutine

  subroutine rankprof_region_end(name)
    character(*), intent(in) :: name
    call forward(2, name)
  end subroutine

  subroutine rankprof_pause()
    call forward(3)
  end subroutine

  subroutine rankprof_resume()
    call forward(4)
  end subroutine
end module
