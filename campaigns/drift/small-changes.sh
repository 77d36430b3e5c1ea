#!/bin/sh
# Measures how often each tool finds a small change in launches of about half a second, and whether
# interleaving reports its own bias. Writes a campaign for the chosen rows, runs it and prints the
# rates. Every tool gets the same total time in each row. Everything runs on the first CPU that it
# may use, so taskset can put two studies side by side.
set -eu
usage() {
    cat >&2 <<END
usage: $0 [-n TRIALS] [-s SECONDS] [-m MILLIS] [-t TOOL,...] FOLDER ROW...
  TRIALS   for each row and tool (default: 20)
  SECONDS  for each trial, at least the time of 20 launches (default: 30)
  MILLIS   of CPU time in a launch (default: 450)
  TOOL     hyperfine, evenarm, interleaved (the default is these three), interleaved-auto
  ROW      idle-CASE, load-CASE or busy-CASE, where CASE is same, 1, 3 (percent slower),
           or a pair of data sizes: 16K-350K, 16K-700K, 16K-1400K, 64M-700K, 12M-6M
END
    exit 2
}
trials=20 seconds=30 millis=450 tools=hyperfine,evenarm,interleaved
while getopts n:s:m:t: option; do
    case $option in
    n) trials=$OPTARG ;;
    s) seconds=$OPTARG ;;
    m) millis=$OPTARG ;;
    t) tools=$OPTARG ;;
    *) usage ;;
    esac
done
shift $((OPTIND - 1))
if [ $# -lt 2 ] || [ $((seconds * 1000)) -lt $((20 * millis)) ]; then usage; fi
here=$(cd "$(dirname "$0")" && pwd)
mkdir "$1"
cd "$1"
shift
cp "$here/trial.sh" "$here/timed-trial.sh" .
cc -O2 "$here/drift.c" -o drift

steps=$(./drift steps "$millis")

# sized PERCENT KIB: the arguments for that share of a launch's time, spent on that much data.
sized() {
    echo "$(./drift steps $((millis * $1 / 100)) "$2") $2"
}

# arms CASE: the YAML for the arguments of its two commands.
arms() {
    case $1 in
    same) echo "old: $steps, new: $steps" ;;
    1 | 3) echo "old: $steps, new: $((steps * (100 + $1) / 100))" ;;
    16K-350K | 16K-700K | 16K-1400K)
        echo "old: $(sized 100 16), new: $(sized 100 "$(echo "${1#16K-}" | tr -d K)")"
        ;;
    64M-700K) echo "old: $(sized 100 65536), new: $(sized 89 700)" ;;
    12M-6M) echo "old: $(sized 100 12288), new: $(sized 82 6144)" ;;
    *) usage ;;
    esac
}

# The default margin of 2% would make a change of 1% "equivalent".
cat >campaign.yaml <<END
schema: evenarm.campaign/1
name: small changes
reps: $trials
threads: 1
env: {HYPERFINE_WARMUP: 1}
command: [sh, timed-trial.sh, $seconds, $millis, "{arm}", ./drift, "{machine}", "{old}", "{new}",
          "{scratch}", --margin, 0.1%, --warmup, 1, --compare, "wall_seconds,cpu_seconds"]
arms: [$(echo "$tools" | sed 's/[^,]*/{name: &}/g')]
compare: [wall_seconds]
metrics:
END
# `call` is 1 for slower, -1 for faster and 0 for no claim. hyperfine has no figures for CPU time.
for name in call ratio low high warned runs; do
    echo "  $name: {stdout: '$name ([-+0-9.eE]+)'}"
    echo "  ${name}_cpu: {stdout: '${name}_cpu ([-+0-9.eE]+)', optional: true}"
done >>campaign.yaml
echo cells: >>campaign.yaml
for row; do
    case $row in idle-* | load-* | busy-*) pair=$(arms "${row#*-}") ;; *) usage ;; esac
    echo "  - {name: $row, vars: {machine: ${row%%-*}, $pair}}" >>campaign.yaml
done
evenarm run campaign.yaml --out run >report.txt

# `truth` is the ratio of the two commands' work, and NULL for a cache-bound pair.
trials="
    WITH clocks(clock, suffix) AS (VALUES ('wall', ''), ('cpu', '_cpu')),
    trials AS (
        SELECT cell, arm, clock,
               CASE substr(cell, 6) WHEN 'same' THEN 1.0 WHEN '1' THEN 1.01 WHEN '3' THEN 1.03
               END AS truth,
               max(CASE metric WHEN 'call' || suffix THEN value END) AS call,
               max(CASE metric WHEN 'ratio' || suffix THEN value END) AS ratio,
               max(CASE metric WHEN 'low' || suffix THEN value END) AS low,
               max(CASE metric WHEN 'high' || suffix THEN value END) AS high,
               max(CASE metric WHEN 'warned' || suffix THEN value END) AS warned,
               max(CASE metric WHEN 'runs' THEN value END) AS runs,
               max(CASE metric WHEN 'wall_seconds' THEN value END) AS seconds
        FROM measurements, clocks GROUP BY cell, arm, clock, rep HAVING call NOT NULL),
    plain AS (
        SELECT cell, clock, avg(ratio) AS back_to_back, avg(high - low) AS width
        FROM trials WHERE arm = 'evenarm' GROUP BY cell, clock)
    SELECT cell AS row, arm AS tool, clock, count(*) AS trials, round(sum(seconds)) AS total_seconds,
           round(max(seconds), 1) AS longest, round(avg(runs)) AS runs,
           sum(call > 0) AS slower, sum(call < 0) AS faster, round(avg(ratio), 4) AS ratio,
           round(100 * avg(high - low), 2) AS width_percent, sum(warned) AS warned"

# Scaling one command's times scales the interval with them. So each trial also shows what its noise
# would have given for identical commands, and for changes of 1% and 3%.
case $* in *-same* | *-[13] | *-[13]\ *)
    evenarm query --db run/results.db "$trials,
           round(avg(high - low) / width, 3) AS width_against_plain,
           sum(low > truth OR high < truth) AS scaled_false_claims,
           sum(low * 1.01 > truth) AS scaled_found_1, sum(low * 1.03 > truth) AS scaled_found_3
    FROM trials LEFT JOIN plain USING (cell, clock) WHERE truth NOT NULL GROUP BY cell, clock, arm"
    ;;
esac

# A wrong direction also leaves out the back-to-back ratio, so `misled` counts both.
case $* in *[KM]*)
    evenarm query --db run/results.db "$trials,
           sum(NOT warned AND (low > back_to_back OR high < back_to_back)) AS misled
    FROM trials LEFT JOIN plain USING (cell, clock) WHERE truth IS NULL GROUP BY cell, clock, arm"
    ;;
esac
