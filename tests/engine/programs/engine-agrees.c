/* Runs many checks of the core in one launch, since starting MPI costs more than most of them.
 *
 *   engine-agrees seeds FIRST COUNT
 *   engine-agrees noisy FIRST COUNT
 *   engine-agrees reference PROBLEM ROW PARTITIONS THREADS FIRST_VARIANT COUNT
 *
 * Several may follow one another. ROW is JSON, as agreement_with_reference() takes it. */
#include "engine/cli/mpi_life.h"
#include "schemas/util/json.h"
#include "tests/engine/oracle/agreement.h"

#include <stdlib.h>
#include <string.h>

struct tally {
    MPI_Comm communicator;
    int rank;
    int passed;
    int failed;
};

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

static void count(struct tally *tally, bool ok, const struct error *error)
{
    tally->passed += ok;
    tally->failed += !ok;
    if (!ok && tally->rank == 0 && tally->failed <= 20)
        fprintf(stderr, "%s\n", error->message);
}

static void check_seeds(struct tally *tally, bool (*check)(uint64_t, MPI_Comm, struct error *),
                        char **words)
{
    struct error error;
    for (uint32_t i = 0; i < number(words[1]); i++)
        count(tally, check(number(words[0]) + i, tally->communicator, &error), &error);
}

static void check_reference(struct tally *tally, char **words)
{
    struct error error;
    json_t *row = json_read_text(words[1], strlen(words[1]), "ROW", &error);
    for (uint32_t i = 0; i < number(words[5]); i++) {
        struct core_options options =
            agreement_options(number(words[4]) + i, number(words[2]), number(words[3]));
        count(tally,
              row && agreement_with_reference(words[0], row, &options, tally->communicator, &error),
              &error);
    }
    json_decref(row);
}

int main(int argc, char **argv)
{
    struct tally tally = {.communicator = MPI_COMM_NULL};
    if (getenv("OMPI_COMM_WORLD_SIZE")) {
        mpi_start();
        tally.communicator = MPI_COMM_WORLD;
        MPI_Comm_rank(MPI_COMM_WORLD, &tally.rank);
    }
    int at = 1;
    while (at < argc) {
        if (strcmp(argv[at], "seeds") == 0 && at + 2 < argc) {
            check_seeds(&tally, agreement_on_seed, argv + at + 1);
            at += 3;
        } else if (strcmp(argv[at], "noisy") == 0 && at + 2 < argc) {
            check_seeds(&tally, agreement_with_density_matrix, argv + at + 1);
            at += 3;
        } else if (strcmp(argv[at], "reference") == 0 && at + 6 < argc) {
            check_reference(&tally, argv + at + 1);
            at += 7;
        } else {
            break;
        }
    }
    if (tally.rank == 0)
        printf("%d passed, %d failed\n", tally.passed, tally.failed);
    if (tally.communicator != MPI_COMM_NULL)
        mpi_stop();
    return at < argc ? STATUS_BAD_INPUT : tally.failed > 0;
}
