#include "schemas/run/pairing.h"
#include "tests/schemas/campaign/fixture.h"

#define TWO_ARMS "command: x\narms: [{name: a}, {name: b}]\nreps: 4\n"

/* Each launch is four characters and a blank: allocation, rep, arm, and . f or t for its status. */
static struct pairing *settle(const char *body, const char *launches)
{
    struct pairing *pairing = pairing_create(fixture_campaign(body));
    for (const char *next = launches; *next; next += 5) {
        char allocation[] = {next[0], '\0'};
        struct pairing_launch launch = {
            .allocation = allocation,
            .rep = next[1] - '0',
            .arm = (size_t)(next[2] - 'a'),
            .status = next[3] == '.'   ? LAUNCH_OK
                      : next[3] == 't' ? LAUNCH_TIMEOUT
                                       : LAUNCH_FAILED,
            .tag = (next - launches) / 5,
        };
        pairing_add(pairing, launch);
        pairing_settle(pairing);
    }
    return pairing;
}

Test(pairing, chooses_one_attempt_at_a_rep)
{
    static const struct {
        const char *launches;
        enum rep_state state;
        int64_t tag; /* of arm a's launch, or -1 */
        size_t passed_over;
    } cases[] = {
        {"", REP_MISSING, -1, 0},
        {"A0a. A0b. ", REP_DONE, 0, 0},
        {"A0a. B0b. ", REP_PARTIAL, -1, 1},
        {"A0a. A0a. ", REP_PARTIAL, 0, 0},
        {"A0a. B0b. B0a. ", REP_DONE, 2, 1},
        {"B0a. B0b. A0a. A0b. ", REP_DONE, 2, 2},
        {"A0a. A0bf ", REP_FAILED, 0, 0},
        {"A0at ", REP_FAILED, 0, 0},
        {"A0at A0bf ", REP_FAILED, 0, 0},
        {"A0a. A0bt B0a. ", REP_TIMED_OUT, 0, 1},
        {"A0a. A0bt B0at B0b. ", REP_TIMED_OUT, 2, 2},
        {"A0a. A0bf B0a. B0b. ", REP_DONE, 2, 2},
        {"A0a. A0c. A9b. ", REP_PARTIAL, 0, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct pairing *pairing = settle(TWO_ARMS, cases[i].launches);
        const struct pairing_launch *launch = pairing_find(pairing, 0, 0, 0);
        cr_expect_eq(pairing_state(pairing, 0, 0), cases[i].state, "%s", cases[i].launches);
        cr_expect_eq(launch ? launch->tag : -1, cases[i].tag, "%s", cases[i].launches);
        cr_expect_eq(pairing_tally(pairing, 0).passed_over, cases[i].passed_over, "%s",
                     cases[i].launches);
        pairing_destroy(pairing);
    }
}

Test(pairing, a_block_never_spans_allocations)
{
    static const char launches[] = "A0a. A0b. B1a. B1b. B2a. B2b. B3a. B3b. ";
    struct pairing *reps = settle(TWO_ARMS, launches);
    struct pairing *blocks = settle(TWO_ARMS "pairing: block", launches);
    cr_expect_eq(pairing_tally(reps, 0).done, 4);
    struct pairing_tally tally = pairing_tally(blocks, 0);
    cr_expect(tally.done == 2 && tally.partial == 2 && tally.extent == 4);
    cr_expect(pairing_state(blocks, 0, 0) == REP_PARTIAL &&
              pairing_state(blocks, 0, 3) == REP_DONE);
    pairing_destroy(reps);
    pairing_destroy(blocks);
}
