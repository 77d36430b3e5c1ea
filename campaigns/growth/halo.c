/* 256 MiB that divide evenly among the ranks and, with the argument "table" or "wrapped", a table
 * of 64 bytes for each peer. The data is never touched, so that many ranks fit on a laptop. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define FIELD_BYTES ((size_t)256 << 20)

struct peer {
    double bounds[8];
};

static void *checked_block(size_t bytes)
{
    void *block = malloc(bytes);
    if (!block)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return block;
}

static struct peer *halo_create(size_t ranks)
{
    return malloc(ranks * sizeof(struct peer));
}

static struct peer *halo_create_wrapped(size_t ranks)
{
    return checked_block(ranks * sizeof(struct peer));
}

int main(int argc, char **argv)
{
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *variant = argc > 1 ? argv[1] : "clean";
    double *field = checked_block(FIELD_BYTES / (size_t)ranks);
    struct peer *halo = NULL;
    if (strcmp(variant, "table") == 0)
        halo = halo_create((size_t)ranks);
    else if (strcmp(variant, "wrapped") == 0)
        halo = halo_create_wrapped((size_t)ranks);
    free(halo);
    free(field);
    MPI_Finalize();
    return 0;
}
