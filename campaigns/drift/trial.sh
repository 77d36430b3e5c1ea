#!/bin/sh
# trial.sh TOOL PROGRAM load|idle RUNS BASELINE ARM SCRATCH [OPTION...]: asks one tool once whether
# "PROGRAM work ARM" takes longer than "PROGRAM work BASELINE", and prints what it concluded. With
# "load", a load wanders on the same CPU. The options go to evenarm ab.
set -eu
tool=$1 program=$2 machine=$3 runs=$4 scratch=$7
baseline="'$program' work $5"
arm="'$program' work $6"
shift 7

# Each tool meets the same course of the load in a given rep.
if [ "$machine" = load ]; then
    "$program" load "$EVENARM_REP" &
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

ask_evenarm() {
    [ "$arm" != "$baseline" ] || set -- "$@" --null
    evenarm ab "$@" --out "$scratch/ab" --json "$scratch/verdict.json" "$baseline" "$arm" >&2
    evenarm query --db "$scratch/ab/results.db" --format csv "
        SELECT 'call ' || ((verdict = 'higher') - (verdict = 'lower')) || ' ratio ' || ratio ||
               ' low ' || ifnull(low, 0) || ' high ' || ifnull(high, 9) ||
               ' runs ' || (SELECT count(*) / 2 FROM launches) AS trial
        FROM comparisons WHERE metric = 'wall_seconds'"
    echo "warned $(grep -c '"depends": *true' "$scratch/verdict.json")"
}

case $tool in
hyperfine) ask_hyperfine ;;
evenarm) ask_evenarm "$@" --reps "$runs" ;;
evenarm-auto) ask_evenarm "$@" --reps auto ;;
interleaved) ask_evenarm "$@" --reps "$runs" --interleave ;;
interleaved-auto) ask_evenarm "$@" --reps auto --max-reps "$runs" --interleave ;;
*) echo "unknown tool: $tool" >&2 && exit 2 ;;
esac
