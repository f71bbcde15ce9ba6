! The same calls as bindings.c, in the binding that -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08 picks.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define SOURCE_OF(status) status%MPI_SOURCE
#define E
#else
#define HANDLE(kind) integer
#define SOURCE_OF(status) status(MPI_SOURCE)
#define E , error
#endif
program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  integer :: rank, next, previous, index, done, indices(2), length, round, error
  integer :: out(16) = 0, counts(3) = 1, places(3) = [0, 4, 8]
  integer, volatile :: in(16)
  character(MPI_MAX_OBJECT_NAME) :: name
  HANDLE(MPI_Comm) :: reversed
  HANDLE(MPI_Datatype) :: triple, types(3)
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Message) :: message
#ifdef USE_MPI_F08
  type(MPI_Status) :: status
#else
  integer :: status(MPI_STATUS_SIZE)
#endif
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank E)
  next = mod(rank + 1, 3)
  previous = mod(rank + 2, 3)

  call MPI_Irecv(in, 16, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, requests(1) E)
  call MPI_Send(out, rank + 1, MPI_INTEGER, next, 1, MPI_COMM_WORLD E) ! the ring
  call MPI_Wait(requests(1), status E)
  if (SOURCE_OF(status) /= previous) error stop 'source'

  requests(1) = MPI_REQUEST_NULL
  call MPI_Irecv(in, 16, MPI_INTEGER, previous, 2, MPI_COMM_WORLD, requests(2) E)
  call MPI_Send(out, 4, MPI_INTEGER, next, 2, MPI_COMM_WORLD E)
  call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE E)
  call MPI_Irecv(in, 16, MPI_INTEGER, previous, 3, MPI_COMM_WORLD, requests(2) E)
  call MPI_Send(out, 5, MPI_INTEGER, next, 3, MPI_COMM_WORLD E)
  call MPI_Waitsome(2, requests, done, indices, MPI_STATUSES_IGNORE E)
  if (rank == 0) print *, index, done, indices(1)

  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed E)
  call MPI_Comm_set_name(reversed, 'reversed' E)
  call MPI_Comm_get_name(reversed, name, length E)
  if (name /= 'reversed') error stop 'name'
  call MPI_Type_contiguous(3, MPI_INTEGER, triple E)
  call MPI_Type_commit(triple E)
  call MPI_Recv_init(in, 5, triple, MPI_ANY_SOURCE, 4, reversed, requests(1) E)
  call MPI_Send_init(out, 2, triple, mod(2 - rank + 1, 3), 4, reversed, requests(2) E)
  do round = 1, 2
    call MPI_Startall(2, requests E)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE E)
  end do
  call MPI_Request_free(requests(1) E)
  call MPI_Request_free(requests(2) E)
  call MPI_Type_free(triple E)

  call MPI_Isend(out, 7, MPI_INTEGER, next, 5, MPI_COMM_WORLD, requests(1) E)
  call MPI_Mprobe(previous, 5, MPI_COMM_WORLD, message, MPI_STATUS_IGNORE E)
  call MPI_Mrecv(in, 16, MPI_INTEGER, message, MPI_STATUS_IGNORE E)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE E)

  in(rank + 1) = rank + 10
  call MPI_Allgather(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, 1, MPI_INTEGER, MPI_COMM_WORLD E)
  if (any(in(1:3) /= [10, 11, 12])) error stop 'allgather'
  call MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_INTEGER, MPI_SUM, reversed E)
  if (in(3) /= 36) error stop 'allreduce'
  types = MPI_INTEGER
  call MPI_Alltoallw(out, counts, places, types, in, counts, places, types, MPI_COMM_WORLD E)
  call MPI_Barrier(reversed E)
  call MPI_Comm_free(reversed E)
  call MPI_Finalize(error)
end program
