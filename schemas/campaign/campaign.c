#include "schemas/campaign/campaign.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void campaign_destroy(struct campaign *campaign)
{
    if (!campaign)
        return;
    arena_release(&campaign->arena);
    free(campaign);
}

const struct campaign_arm *campaign_find_arm(const struct campaign *campaign, const char *name)
{
    for (size_t i = 0; i < campaign->arm_count; i++)
        if (strcmp(campaign->arms[i].name, name) == 0)
            return &campaign->arms[i];
    return NULL;
}

static int compare_name(const void *name, const void *cell)
{
    return strcmp(name, (*(const struct campaign_cell *const *)cell)->name);
}

const struct campaign_cell *campaign_find_cell(const struct campaign *campaign, const char *name)
{
    const struct campaign_cell **found =
        bsearch(name, campaign->cells_by_name, campaign->cell_count, sizeof *found, compare_name);
    return found ? *found : NULL;
}

bool campaign_accepts_exit_code(struct text_list exit_codes, int code)
{
    if (exit_codes.count == 0)
        return code == 0;
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    return text_list_has(exit_codes, text);
}

struct shape campaign_shape(const struct campaign_arm *arm, const struct campaign_cell *cell)
{
    struct shape shape = cell->shape;
    if (arm->ranks) {
        shape.ranks = arm->ranks;
        shape.ranks_per_node = 0;
    }
    if (arm->threads)
        shape.threads = arm->threads;
    if (arm->pin != PIN_DEFAULT)
        shape.pin = arm->pin;
    return shape;
}

struct campaign_cell campaign_cell_on(const struct campaign_cell *cell, int nodes)
{
    struct campaign_cell granted = *cell;
    if (nodes < cell->shape.nodes || nodes > cell->shape.nodes_max)
        return granted;
    granted.shape.nodes = granted.shape.nodes_max = nodes;
    if (cell->shape.ranks_per_node)
        granted.shape.ranks = nodes * cell->shape.ranks_per_node;
    return granted;
}
