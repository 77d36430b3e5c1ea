/* Tables of a run's provenance: checks, placement, identities and machines. */
#include "collator/table/fill.h"
#include "collator/table/wording.h"
#include "schemas/record/allocation.h"

#include <string.h>

enum {
    MOST_RANKS_SHOWN = 4,
    SHORT_HASH = 16,
};

static void add_known(struct table *table, const char *text)
{
    if (text && *text)
        table_add_text(table, text);
    else
        table_add_missing(table);
}

void table_fill_checks(struct table *table, const struct report *report)
{
    table_add_columns(table,
                      (const char *[]){"outcome", "name", "statement", "detail", "waiver", NULL},
                      ALIGN_LEFT);
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        table_add_text(table, wording_finding(finding->kind).text);
        table_add_text(table, finding->topic);
        table_add_text(table, NULL);
        table_add_text(table, finding->message);
        table_add_text(table, NULL);
    }
    for (size_t i = 0; i < report->assertion_count; i++) {
        const struct assertion_result *result = &report->assertions[i];
        table_add_text(table, wording_assertion(report, result->outcome).text);
        table_add_text(table, result->name);
        table_add_text(table, result->statement);
        table_add_text(table, result->detail);
        table_add_text(table, result->waiver);
    }
}

static void add_ranks(struct table *table, const struct dataset_series *series)
{
    struct buffer text = {0};
    const char *host = NULL;
    for (size_t i = 0; i < series->rank_count && i < MOST_RANKS_SHOWN; i++) {
        const struct dataset_rank *rank = &series->ranks[i];
        buffer_puts(&text, i > 0 ? " " : "");
        if (rank->host && (!host || strcmp(host, rank->host) != 0))
            buffer_printf(&text, "%s ", rank->host);
        buffer_printf(&text, "[%s]", rank->cpus ? rank->cpus : "?");
        host = rank->host;
    }
    if (series->rank_count > MOST_RANKS_SHOWN)
        buffer_printf(&text, " and %zu more", series->rank_count - MOST_RANKS_SHOWN);
    add_known(table, buffer_text(&text));
    buffer_release(&text);
}

struct placement_counts {
    size_t launches;
    size_t pinned;
    size_t overlap;
    size_t oversubscribed;
    int hosts;
};

static struct placement_counts placement_of(const struct dataset_cell *cell, size_t arm)
{
    struct placement_counts placement = {0};
    for (size_t rep = 0; rep < cell->rep_count; rep++) {
        const struct dataset_launch *launch = cell->reps[rep].launches[arm];
        if (!cell->reps[rep].counted || !launch)
            continue;
        placement.launches++;
        placement.pinned += launch->pinned;
        placement.overlap += launch->overlap;
        placement.oversubscribed += launch->oversubscribed;
        placement.hosts = launch->hosts > placement.hosts ? launch->hosts : placement.hosts;
    }
    return placement;
}

static void add_share(struct table *table, size_t count, size_t launches, size_t wanted)
{
    if (launches == 0) {
        table_add_missing(table);
        return;
    }
    if (count == 0 || count == launches)
        table_add_text(table, count > 0 ? "yes" : "no");
    else
        table_add_format(table, "%zu of %zu", count, launches);
    table_set_tone(table, count == wanted ? TONE_PLAIN : TONE_WARN);
}

void table_fill_placement(struct table *table, const struct dataset *data)
{
    table_add_columns(table,
                      (const char *[]){"cell", "arm", "ranks", "hosts", "pinned", "overlap",
                                       "oversubscribed", "CPUs of each rank", NULL},
                      ALIGN_LEFT);
    for (size_t i = 0; i < data->cell_count; i++) {
        const struct dataset_cell *cell = &data->cells[i];
        for (size_t arm = 0; arm < data->arm_count; arm++) {
            struct placement_counts placement = placement_of(cell, arm);
            table_add_text(table, cell->name);
            table_add_text(table, data->arms[arm].name);
            table_add_format(table, "%zu", cell->series[arm].rank_count);
            table_add_format(table, "%d", placement.hosts);
            add_share(table, placement.pinned, placement.launches, placement.launches);
            add_share(table, placement.overlap, placement.launches, 0);
            add_share(table, placement.oversubscribed, placement.launches, 0);
            add_ranks(table, &cell->series[arm]);
        }
    }
    table_add_note(table, "As observed in every counted launch; the CPUs are those of the first.");
}

static void add_hash(struct table *table, const char *hash)
{
    if (hash)
        table_add_format(table, "%.*s", table->for_programs ? (int)strlen(hash) : SHORT_HASH, hash);
    else
        table_add_missing(table);
}

void table_fill_identities(struct table *table, const struct dataset *data)
{
    bool has_md5 = false;
    for (size_t i = 0; i < data->arm_count; i++)
        has_md5 |= data->arms[i].file_count > 0 && data->arms[i].files[0].md5;
    table_add_columns(table,
                      (const char *[]){"arm", "identity", "commit", "file", "SHA-256",
                                       has_md5 ? "MD5" : NULL, NULL},
                      ALIGN_LEFT);
    for (size_t i = 0; i < data->arm_count; i++) {
        const struct dataset_arm *arm = &data->arms[i];
        for (size_t k = 0; k == 0 || k < arm->file_count; k++) {
            struct dataset_file file = {0};
            if (k < arm->file_count)
                file = arm->files[k];
            table_add_text(table, arm->name);
            add_hash(table, arm->identity);
            add_hash(table, arm->commit);
            add_known(table, file.path);
            add_known(table, file.sha256);
            if (has_md5)
                add_known(table, file.md5);
        }
    }
    table_add_note(table, "An identity is the hash of the files that a launch really loaded.");
}

void table_fill_machines(struct table *table, const struct dataset *data)
{
    table_add_columns(table,
                      (const char *[]){"started", "host", "job", "CPU", "cores", "memory", "kernel",
                                       "governor", "MPI", NULL},
                      ALIGN_LEFT);
    for (size_t i = 0; i < data->allocation_count; i++) {
        json_auto_t *document = json_loads(data->allocations[i].document, 0, NULL);
        struct allocation allocation;
        struct error ignored; /* a damaged file is already among the findings */
        if (!document || !allocation_from_json(document, "", &table->arena, &allocation, &ignored))
            continue;
        const struct machine *machine = &allocation.machine;
        table_add_format(table, "%.16s", allocation.started ? allocation.started : "");
        add_known(table, allocation.node_list ? allocation.node_list : machine->host);
        add_known(table, allocation.job);
        add_known(table, machine->cpu);
        table_add_format(table, "%d", machine->cores);
        table_add_value(table, value_integer(machine->memory_bytes), UNIT_BYTES);
        add_known(table, machine->kernel);
        add_known(table, machine->governor);
        add_known(table, machine->mpi);
    }
    table_add_note(table, "A row for each allocation; times are UTC. No pair spans two.");
}
