/* The log of what one partition did during a propagation, from which the graph is built. A tape is
 * a stack: it is written gate by gate and read back from its end, shrinking as it goes. An append
 * that returns false has recorded the cause in the memory tracker. */
#ifndef EVENARM_ENGINE_PROPAGATE_TAPE_H
#define EVENARM_ENGINE_PROPAGATE_TAPE_H

#include "engine/kernels/scratch.h"

/* The endpoints that a partition shares with one partner. Both list them in the same order. A
 * partition's own slot pairs the first half of its endpoints with the second. */
struct slot {
    uint32_t partner;
    uint32_t count;
};

enum {
    /* An entry without endpoints or slots: its trailer, one word of rows, and their summary. */
    TAPE_ENTRY_BYTES = 40,
    /* While it is read back, a tape keeps this much spare room before it shrinks. */
    TAPE_SHRINK_BYTES = 256 << 10,
};

#define TAPE_COMPACTION UINT32_MAX

struct tape_entry {
    uint32_t gate;        /* a step's id, or TAPE_COMPACTION */
    uint32_t rows_before; /* later rows were made by this gate */
    uint32_t endpoint_count;
    uint32_t slot_count;
    const uint32_t *endpoints; /* as in kernels/scratch.h, slot after slot */
    const struct slot *slots;  /* by ascending partner */
    struct row_set rows;       /* those that were scaled, or that compaction dropped */
    size_t start;
};

struct tape {
    struct mem_block memory;
    size_t length;
    struct mem_block first_heads; /* the term table's heads before any gate */
};

bool tape_begin(struct tape *tape, struct mem_account *account, const struct term_table *table);

/* Call after the replies have come. A step that did nothing here leaves no entry. */
bool tape_add_step(struct tape *tape, const struct partition_scratch *scratch,
                   const struct step *step, uint32_t id, struct row_format format);

/* Call just before term_table_compact(). */
bool tape_add_compaction(struct tape *tape, struct mem_account *account,
                         const struct term_table *table);

/* False if the tape is empty. The entry's pointers hold until it is popped. */
bool tape_top(const struct tape *tape, struct tape_entry *entry);
void tape_pop(struct tape *tape, struct mem_account *account, const struct tape_entry *entry);

void tape_release(struct tape *tape, struct mem_account *account);

#endif
