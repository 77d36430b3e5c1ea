#!/bin/sh
# bisect-trials.sh [TRIALS [STEPS [OPTION...]]]: how often, and with how many builds, `evenarm
# bisect` with those options finds a 10% step in time among 64 commits. Every commit changes the
# binary, and each trial plants the step in another commit. A launch does STEPS rounds of arithmetic.
# It needs evenarm, git and cc on PATH, and fails unless 19 in 20 trials are right and none takes
# more than 10 builds.
set -eu
trials=${1:-20} steps=${2:-6000000}
shift $(($# < 2 ? $# : 2))
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export EVENARM_CACHE="$scratch/cache"

# make_history FOLDER CULPRIT: commits 0 to 64, of which CULPRIT and all later ones do 10% more.
make_history() {
    git init --quiet "$1"
    for commit in $(seq 0 64); do
        program="#include <stdio.h>
int main(void)
{
    unsigned long long state = $((1000 + commit));
    for (long i = 0; i < $((commit < $2 ? steps : steps * 11 / 10)); i++)
        state = (state ^ state >> 31) * 6364136223846793005U;
    return printf(\"%llu\\n\", state) < 0;
}"
        printf 'commit refs/heads/trial\ncommitter Trial <> 0 +0000\ndata <<.\n%s\n.\n' "$commit"
        printf 'M 644 inline work.c\ndata <<.\n%s\n.\n' "$program"
    done | git -C "$1" fast-import --quiet
}

right=0 wrong=0 most=0
for trial in $(seq "$trials"); do
    culprit=$((trial * 29 % 64 + 1))
    make_history "$scratch/$trial" "$culprit"
    (cd "$scratch/$trial" && evenarm bisect trial~64..trial --build 'cc -O2 -o work work.c' \
        "$@" --json result.json ./work > report 2> progress) ||
        [ -s "$scratch/$trial/result.json" ] ||
        { cat "$scratch/$trial/progress" >&2 && exit 3; }
    named=$(sed -n 's/^Subject: //p' "$scratch/$trial/report")
    builds=$(sed -n 's/^The search took \([0-9]*\) builds.*/\1/p' "$scratch/$trial/report")
    reps=$(sed -n 's/.*(\([0-9]*\) reps)$/\1/p' "$scratch/$trial/progress" | paste -sd ' ' -)
    echo "trial $trial: planted in commit $culprit, named ${named:-none}, $builds builds," \
        "steps of $reps reps"
    right=$((right + (${named:-0} == culprit)))
    wrong=$((wrong + (${named:-$culprit} != culprit)))
    most=$((builds > most ? builds : most))
done
echo "$right of $trials right, $wrong wrong, at most $most builds"
[ $((20 * right)) -ge $((19 * trials)) ] && [ "$most" -le 10 ]
