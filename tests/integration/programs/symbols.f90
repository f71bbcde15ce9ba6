! Calls MPI from a procedure that is contained in one of a module.
module solver
    use mpi
    implicit none
contains
    subroutine iterate()
        integer :: error
        call synchronise()
    contains
        subroutine synchronise()
            call MPI_Barrier(MPI_COMM_WORLD, error) ! in the contained procedure
        end subroutine
    end subroutine
end module

subroutine external_step()
    use solver
    call iterate()
end subroutine

program climate
    use mpi
    implicit none
    integer :: error
    call MPI_Init(error)
    call external_step()
    call MPI_Finalize(error)
end program
