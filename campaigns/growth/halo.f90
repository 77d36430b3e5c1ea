! halo.c with its table, in Fortran.
program solver
  use mpi
  implicit none
  double precision, allocatable :: field(:), halo(:, :)
  integer :: ranks, status

  call MPI_Init(status)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
  allocate (field(32*1024*1024/ranks))
  call halo_create()
  call MPI_Finalize(status)

contains

  subroutine halo_create()
    allocate (halo(8, ranks))
  end subroutine
end program
