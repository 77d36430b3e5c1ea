#!/bin/sh
# trial.sh TOOL PROGRAM STEPS SCRATCH: asks one tool once whether PROGRAM takes longer with STEPS
# than with 5,000,000, while a load wanders on the same CPU. Prints what the tool concluded.
set -eu
tool=$1 program=$2 steps=$3 scratch=$4
baseline="'$program' work 5000000"
arm="'$program' work $steps"
runs=60

# Each tool meets the same course of the load in a given rep.
"$program" load "$EVENARM_REP" &
load=$!
trap 'kill "$load"' EXIT

ask_hyperfine() {
    hyperfine -N --style none --warmup 3 --runs "$runs" --export-csv "$scratch/times.csv" \
        -n baseline "$baseline" -n arm "$arm"
    # hyperfine gives no verdict. Its users read one either from Welch's t-test (1.98 is the 5%
    # point at about 118 degrees of freedom), or from whether the summary's "ratio ± error" excludes 1.
    LC_ALL=C awk -F, -v runs="$runs" '
        NR > 1 { mean[NR] = $2; spread[NR] = $3 }
        END {
            t = (mean[3] - mean[2]) / sqrt((spread[2] ^ 2 + spread[3] ^ 2) / runs)
            ratio = mean[3] / mean[2]
            quoted = ratio < 1 ? 1 / ratio : ratio
            error = quoted * sqrt((spread[2] / mean[2]) ^ 2 + (spread[3] / mean[3]) ^ 2)
            side = ratio < 1 ? -1 : 1
            print "call", (t * t > 1.98 ^ 2 ? side : 0)
            print "summary", (quoted - error > 1 ? side : 0)
            print "ratio", ratio
            print "runs", runs
        }' "$scratch/times.csv"
}

ask_evenarm() {
    null=
    [ "$arm" != "$baseline" ] || null=--null
    evenarm ab $null --reps "$1" --out "$scratch/ab" "$baseline" "$arm" >&2
    evenarm query --db "$scratch/ab/results.db" --format csv "
        SELECT 'call ' || ((verdict = 'higher') - (verdict = 'lower')) || ' ratio ' || ratio ||
               ' runs ' || (SELECT count(*) / 2 FROM launches) AS trial
        FROM comparisons WHERE metric = 'wall_seconds'"
}

case $tool in
hyperfine) ask_hyperfine ;;
evenarm) ask_evenarm "$runs" ;;
evenarm-auto) ask_evenarm auto ;;
*) echo "unknown tool: $tool" >&2 && exit 2 ;;
esac
