/* Exits with 0 if its ranks form one MPI world of the given size, and can communicate.
 * `evenarm doctor --site` builds it with the site's mpicc. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int one = 1;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Allreduce(&one, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    long expected = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (size == expected)
        return 0;
    fprintf(stderr, "MPI_COMM_WORLD has size %d, not %ld\n", size, expected);
    return 1;
}
