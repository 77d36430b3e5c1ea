// halo.c with its table, in C++.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <vector>

struct Peer {
    double bounds[8];
};

struct Halo {
    std::vector<Peer> peers;

    void create(int ranks)
    {
        peers.resize(ranks);
    }
};

int main(int argc, char **argv)
{
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::vector<char> field;
    field.reserve((256 << 20) / ranks);
    Halo halo;
    halo.create(ranks);
    MPI_Finalize();
}
