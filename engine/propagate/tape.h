/* The log of what one partition did during a propagation, from which the graph is built. A tape is
 * a stack: it is written gate by gate and read back from its end, shrinking as it goes.
 *
 * An entry has the endpoints of a step and the set of rows that it scaled. If no row ever changes
 * its term or its number, that set is the XOR of a few columns of the final term table. The tape
 * then stores only which columns, and takes them from the table at the end.
 *
 * A function that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_PROPAGATE_TAPE_H
#define EVENARM_ENGINE_PROPAGATE_TAPE_H

#include "engine/propagate/tally.h"

/* The endpoints that a partition shares with one partner. Both list them in the same order. A
 * partition's own slot pairs the first half of its endpoints with the second. */
struct slot {
    uint32_t partner;
    uint32_t count;
};

enum {
    /* An entry without endpoints or slots: its trailer, and the shortest set of rows. */
    TAPE_ENTRY_BYTES = 40,
    /* While it is read back, a tape keeps this much spare room before it shrinks, and one byte for
     * every TAPE_SHRINK_SHARE that it holds. */
    TAPE_SHRINK_BYTES = 32 << 10,
    TAPE_SHRINK_SHARE = 32,
};

#define TAPE_COMPACTION UINT32_MAX

struct tape_entry {
    uint32_t gate;        /* a step's id, or TAPE_COMPACTION */
    uint32_t rows_before; /* later rows were made by this gate */
    uint32_t endpoint_count;
    uint32_t slot_count;
    const struct slot *slots; /* by ascending partner */
    /* tape_read() sets these two. */
    const uint32_t *endpoints; /* as in kernels/scratch.h, slot after slot */
    struct row_set rows;       /* those that were scaled, or that compaction dropped */
    size_t start;
};

/* Starts as {0}, with the two switches set as wanted. */
struct tape {
    bool tallies;  /* it fills `tally` */
    bool discards; /* it stores no entry */
    struct shard_tally tally;

    struct mem_block memory;
    size_t length;
    struct mem_block first_heads; /* the term table's heads before any gate */
    bool names_columns;
    struct mem_block columns; /* as in struct term_table */
    uint32_t column_count;
    size_t stride;
    struct mem_block endpoints; /* of the entry that is being read */
    struct mem_block rows;      /* likewise */
};

/* `fixed_rows` promises that no row will change its term or die. */
bool tape_begin(struct tape *tape, struct mem_account *account, const struct term_table *table,
                bool fixed_rows);

/* Call after the replies have come to the partition `id`. A step that did nothing here leaves no
 * entry. `run` is as in struct tallied_step. */
bool tape_add_step(struct tape *tape, const struct partition_scratch *scratch,
                   const struct step *step, const struct term_table *table, uint32_t id,
                   uint32_t run);

/* Call just before term_table_compact(). */
bool tape_add_compaction(struct tape *tape, struct mem_account *account,
                         const struct term_table *table);

/* Call after the last gate, just before term_table_freeze(). */
void tape_end(struct tape *tape, struct mem_account *account, struct term_table *table);

/* Frees the entries, and stores no more. */
void tape_discard(struct tape *tape, struct mem_account *account);

/* False if the tape is empty. The entry's pointers hold until it is popped. */
bool tape_top(const struct tape *tape, struct tape_entry *entry);
bool tape_read(struct tape *tape, struct mem_account *account, struct tape_entry *entry);
void tape_pop(struct tape *tape, struct mem_account *account, const struct tape_entry *entry);

void tape_release(struct tape *tape, struct mem_account *account);

#endif
