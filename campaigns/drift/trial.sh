#!/bin/sh
# trial.sh TOOL PROGRAM MACHINE RUNS BASELINE ARM SCRATCH [OPTION...]: asks one tool once whether
# "PROGRAM work ARM" takes longer than "PROGRAM work BASELINE", and prints what it concluded. MACHINE
# is "idle", "load" for a load that wanders on the same CPU, or "busy" for one that never sleeps.
# The options go to evenarm ab.
set -eu
tool=$1 program=$2 machine=$3 runs=$4 scratch=$7
baseline="'$program' work $5"
arm="'$program' work $6"
shift 7

# Each tool meets the same course of the load in a given rep.
case $machine in
load) "$program" load "$EVENARM_REP" & ;;
busy) "$program" work 1000000000000000 & ;;
esac
if [ "$machine" != idle ]; then
    load=$!
    trap 'kill "$load"' EXIT
fi

ask_hyperfine() {
    hyperfine -N --style none --warmup "${HYPERFINE_WARMUP:-3}" --runs "$runs" \
        --export-csv "$scratch/times.csv" -n baseline "$baseline" -n arm "$arm"
    # hyperfine gives no verdict. Its users read one either from Welch's t-test, or from whether the
    # summary's "ratio ± error" excludes 1. `limit` is close to the 5% point of Student's t.
    LC_ALL=C awk -F, -v runs="$runs" '
        NR > 1 { mean[NR] = $2; spread[NR] = $3 }
        END {
            limit = 1.96 + 1.25 / (runs - 1)
            reach = limit * sqrt((spread[2] ^ 2 + spread[3] ^ 2) / runs) / mean[2]
            ratio = mean[3] / mean[2]
            quoted = ratio < 1 ? 1 / ratio : ratio
            error = quoted * sqrt((spread[2] / mean[2]) ^ 2 + (spread[3] / mean[3]) ^ 2)
            side = ratio < 1 ? -1 : 1
            print "call", ((ratio - 1) ^ 2 > reach ^ 2 ? side : 0)
            print "summary", (quoted - error > 1 ? side : 0)
            print "ratio", ratio, "low", ratio - reach, "high", ratio + reach
            print "runs", runs, "warned", 0
        }' "$scratch/times.csv"
}

# report METRIC SUFFIX: evenarm's conclusion on that metric, with the suffix after each name.
report() {
    evenarm query --db "$scratch/ab/results.db" --format csv "
        SELECT 'call$2 ' || ((verdict = 'higher') - (verdict = 'lower')) || ' ratio$2 ' || ratio ||
               ' low$2 ' || ifnull(low, 0) || ' high$2 ' || ifnull(high, 9) ||
               ' runs$2 ' || (SELECT count(*) / 2 FROM launches) AS trial
        FROM comparisons WHERE metric = '$1'"
    awk -v metric="\"$1\"" -v suffix="$2" '
        /"metric":/ { wanted = index($0, metric) }
        wanted && /"depends": *true/ { warned = 1 }
        END { print "warned" suffix, warned + 0 }' "$scratch/verdict.json"
}

ask_evenarm() {
    [ "$arm" != "$baseline" ] || set -- "$@" --null
    evenarm ab "$@" --out "$scratch/ab" --json "$scratch/verdict.json" "$baseline" "$arm" >&2
    report wall_seconds ''
    report cpu_seconds _cpu
}

case $tool in
hyperfine) ask_hyperfine ;;
evenarm) ask_evenarm "$@" --reps "$runs" ;;
evenarm-auto) ask_evenarm "$@" --reps auto ;;
interleaved) ask_evenarm "$@" --reps "$runs" --interleave ;;
interleaved-auto) ask_evenarm "$@" --reps auto --max-reps "$runs" --interleave ;;
*) echo "unknown tool: $tool" >&2 && exit 2 ;;
esac
