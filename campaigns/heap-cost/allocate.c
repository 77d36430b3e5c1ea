/* A loop that only allocates: it replaces the oldest of 1,024 small blocks, ROUNDS times. */
#include <stdlib.h>

enum {
    BLOCKS = 1024
};

int main(int argc, char **argv)
{
    static void *volatile blocks[BLOCKS];
    size_t rounds = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    for (size_t i = 0; i < rounds; i++) {
        free(blocks[i % BLOCKS]);
        blocks[i % BLOCKS] = malloc(16 + i % 251);
    }
    return rounds ? EXIT_SUCCESS : EXIT_FAILURE;
}
