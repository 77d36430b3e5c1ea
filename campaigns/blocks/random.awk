# Writes a problem of `gates` random two-site rotations. The sites are at most `span` apart, the
# angles at most `angle`, and the share `cliffords` of the gates turns by a right angle. It has its
# own generator, so that every awk writes the same problem.
function draw() {
    state = state * 16807 % 2147483647
    return state / 2147483647
}

function factor(site) {
    return substr("XYZ", 1 + int(3 * draw()), 1) site
}

BEGIN {
    state = 20260101
    printf "{\"schema\": \"evenarm.problem/1\", \"basis\": \"pauli\", \"sites\": %d,\n", sites
    printf "\"observable\": [{\"term\": \"Z%d\", \"coeff\": 1}], \"gates\": [\n", sites / 2
    for (i = 0; i < gates; i++) {
        first = int(sites * draw())
        second = (first + 1 + int((span < sites ? span : sites - 1) * draw())) % sites
        term = factor(first)
        term = term " " factor(second)
        turn = draw() < cliffords ? atan2(1, 0) : angle * (2 * draw() - 1)
        printf "%s{\"term\": \"%s\", \"angle\": %.17g}\n", (i > 0 ? "," : ""), term, turn
    }
    print "]}"
}
