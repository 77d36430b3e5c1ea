/* What can go wrong between ranks ends the whole run with one message, and never hangs it. */
#include "schemas/util/buffer.h"
#include "tests/engine/helpers.h"

TestSuite(ranks, .init = engine_scratch_enter, .fini = scratch_leave);

static struct outcome fault(int ranks, const char *kind)
{
    struct outcome outcome = shell(MPIRUN " -n %d engine-faults %s '%s'", ranks, kind,
                                   test_source("tests/engine/data/small-majorana-truncated.json"));
    expect_status(outcome, 0);
    return outcome;
}

Test(ranks, messages_cut_into_pieces_give_the_same_bits)
{
    const char *out = fault(2, "pieces").out;
    int length = (int)strcspn(out, "\n") + 1;
    cr_assert_gt(length, 20);
    cr_expect_str_eq(out, test_format("%.*s%.*s", length, out, length, out));
}

Test(ranks, one_rank_out_of_memory_stops_all_at_any_point)
{
    struct outcome outcome = fault(2, "memory");
    expect_contains(outcome.out, "propagate: status 3: out of memory on rank 1: it needs at least");
    expect_contains(outcome.out, "build_graph: status 3: out of memory on rank 1");
    expect_contains(outcome.out, "fitted: 0.2368053896\n");
    expect_contains(outcome.err, outcome.out);
}

Test(ranks, the_system_refusing_memory_is_reported_too)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("AddressSanitizer cannot start under a limit on address space");
#endif
    struct outcome outcome = shell("ulimit -d 30000; evenarm-engine run '%s' --max-weight 12",
                                   test_source("campaigns/problems/kicked-ising.json"));
    expect_status(outcome, STATUS_INCOMPLETE);
    expect_contains(outcome.err, "out of memory on rank 0");
}

Test(ranks, an_asymmetric_slot_is_named_with_both_counts)
{
    for (unsigned ranks = 1; ranks <= 2; ranks++) {
        const char *out = fault((int)ranks, "asymmetry").out;
        unsigned partitions[2];
        unsigned counts[2];
        const char *details = strchr(out, ':');
        expect_contains(out, "the graph is not symmetric at gate");
        /* NOLINTNEXTLINE(cert-err34-c): the message's numbers are small */
        cr_assert_eq(sscanf(details,
                            ": partition %u has %u endpoints in slot %*u, but partition %u has %u",
                            &partitions[0], &counts[0], &partitions[1], &counts[1]),
                     4);
        size_t spoiled = partitions[0] == 0 ? 0 : 1;
        cr_expect_eq(partitions[1 - spoiled], 2 * ranks - 1);
        cr_expect_eq(counts[spoiled], counts[1 - spoiled] + 1);
    }
}

/* On each site Y is below min_coeff, and gets through the Clifford gate to become Z only because
 * its partner Z passes. With 40 sites, scatter puts many such pairs on different ranks. */
Test(ranks, a_partner_on_another_rank_rescues_a_term)
{
    struct buffer terms = {0};
    struct buffer gates = {0};
    for (int site = 0; site < 40; site++) {
        buffer_printf(&terms, ",{\"term\": \"Y%d\", \"coeff\": 0.001}", site);
        if (site < 30)
            buffer_printf(&terms, ",{\"term\": \"Z%d\", \"coeff\": 1}", site);
        buffer_printf(&gates, ",{\"term\": \"X%d\", \"angle\": 1.5707963267948966}", site);
    }
    scratch_write(
        "rescue.json",
        test_format("{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": 40,"
                    "\"truncation\": {\"min_coeff\": 0.01}, \"observable\": [%s], \"gates\": [%s]}",
                    terms.data + 1, gates.data + 1));
    buffer_release(&terms);
    buffer_release(&gates);
    expect_status(shell(MPIRUN
                        " -n 3 evenarm-engine run rescue.json --partitions 1 --routing scatter "
                        "--ops propagate,energy --json out.json"),
                  0);
    json_t *result = scratch_read_json("out.json");
    cr_expect_eq(metric_of(result, "terms"), 60);
    cr_expect_float_eq(metric_of(result, "expectation"), -0.03, 1e-15);
    cr_expect_float_eq(metric_of(result, "energy"), -0.03, 1e-15);
}
