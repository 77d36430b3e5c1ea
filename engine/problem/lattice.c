#include "engine/problem/model.h"

#include <stdlib.h>
#include <string.h>

/* Rows of 15 sites, joined by 4 bridge sites; the first row lacks its last site, and the last row
 * its first. Bridges are numbered between the rows that they join. */
enum {
    HEX_ROWS = 7,
    HEX_COLUMNS = 15,
    HEX_BRIDGES = 4,
    HEX_SITES = 127,
    HEX_MIDDLE = 62,
};

static void add_bond(struct lattice *lattice, uint32_t low, uint32_t high)
{
    lattice->bonds[lattice->bond_count++] = (struct bond){low, high};
}

static uint32_t hex_site(uint32_t row, uint32_t column)
{
    return row * (HEX_COLUMNS + HEX_BRIDGES) + column - (row > 0) - (row == HEX_ROWS - 1);
}

static void add_heavy_hex(struct lattice *lattice)
{
    for (uint32_t row = 0; row < HEX_ROWS; row++) {
        uint32_t last = HEX_COLUMNS - 1 - (row == 0);
        for (uint32_t column = row == HEX_ROWS - 1; column < last; column++)
            add_bond(lattice, hex_site(row, column), hex_site(row, column + 1));
        if (row == HEX_ROWS - 1)
            break;
        uint32_t bridge = hex_site(row, last) + 1;
        for (uint32_t i = 0; i < HEX_BRIDGES; i++)
            add_bond(lattice, hex_site(row, 4 * i + 2 * (row % 2)), bridge + i);
        for (uint32_t i = 0; i < HEX_BRIDGES; i++)
            add_bond(lattice, bridge + i, hex_site(row + 1, 4 * i + 2 * (row % 2)));
    }
    lattice->middle = (struct bond){HEX_MIDDLE, HEX_MIDDLE + 1};
}

static void add_grid(struct lattice *lattice, uint32_t rows, uint32_t columns)
{
    for (uint32_t site = 0; site < lattice->sites; site++) {
        if (site % columns + 1 < columns)
            add_bond(lattice, site, site + 1);
        if (site + columns < lattice->sites)
            add_bond(lattice, site, site + columns);
    }
    uint32_t centre = rows / 2 * columns + columns / 2;
    lattice->columns = columns;
    lattice->middle = (struct bond){centre - 1, centre};
}

bool lattice_parse(struct lattice *lattice, const char *text, struct error *error)
{
    bool hex = strcmp(text, "heavy-hex") == 0;
    char *end = NULL;
    long rows = 1;
    long columns = hex ? HEX_SITES : strtol(text, &end, 10);
    if (end && *end == 'x') {
        rows = columns;
        columns = strtol(end + 1, &end, 10);
    }
    if ((end && *end) || rows < 1 || columns < 1 || columns > PROBLEM_MAX_SITES / rows ||
        rows * columns < 2)
        return error_set(
            error, STATUS_BAD_INPUT,
            "a lattice is heavy-hex, a chain such as 60 or a grid such as 8x8, of 2 to "
            "%d sites, not \"%s\"",
            PROBLEM_MAX_SITES, text);
    *lattice = (struct lattice){.sites = (uint32_t)(rows * columns)};
    lattice->bonds = calloc(2 * (size_t)lattice->sites, sizeof *lattice->bonds);
    if (!lattice->bonds)
        return error_no_memory(error);
    if (hex)
        add_heavy_hex(lattice);
    else
        add_grid(lattice, (uint32_t)rows, (uint32_t)columns);
    return true;
}
