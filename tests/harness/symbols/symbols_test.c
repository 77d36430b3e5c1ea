#include "harness/symbols/symbols.h"
#include "tests/support/support.h"

#include <stdlib.h>

Test(symbols, a_name_loses_its_types_and_the_compilers_suffix)
{
    static const char *const cases[][2] = {
        {"halo_create.constprop.0", "halo_create"},
        {"_Znwm", "operator new"},
        {"_ZN9LAMMPS_NS6Memory7smallocElPKc", "LAMMPS_NS::Memory::smalloc"},
        {"_ZN6Memory6createIdEEPT_RS2_i", "Memory::create"},
        {"_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector::size"},
        {"_ZN12_GLOBAL__N_14fillEv.isra.0", "fill"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda}::operator()"},
        {"_ZN4GridlsEi", "Grid::operator<<"},
        {"_ZN4Grid4nameB5cxx11Ev", "Grid::name"},
        {"_Znot_mangled", "_Znot_mangled"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = symbols_plain_name(cases[i][0]);
        cr_expect_str_eq(name, cases[i][1], "%s gave %s", cases[i][0], name);
        free(name);
    }
}

Test(symbols, a_file_that_cannot_be_read_has_none)
{
    struct symbols *symbols = symbols_create(test_source("README.md"));
    cr_expect_null(symbols_find(symbols, 0x1000)->function);
    symbols_destroy(symbols);
}
