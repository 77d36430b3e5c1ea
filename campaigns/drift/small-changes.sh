#!/bin/sh
# Measures how often each tool finds a small change in launches of about half a second, and whether
# interleaving reports its own bias. Writes a campaign for the chosen rows, runs it and prints the
# rates. Every tool gets the same number of launches, and so about the same time. Everything runs on
# the first CPU that it may use, so taskset can put two studies side by side.
set -eu
usage() {
    cat >&2 <<END
usage: $0 [-n TRIALS] [-s SECONDS] [-t TOOL,...] FOLDER ROW...
  TRIALS   for each row and tool (default: 20)
  SECONDS  for each trial, at least 12 (default: 30)
  TOOL     hyperfine, evenarm, interleaved (the default is these three), interleaved-auto
  ROW      load-CASE or idle-CASE, where CASE is same, 1, 3 (percent slower),
           or a pair of data sizes: 16K-700K, 64M-700K, 12M-6M
END
    exit 2
}
trials=20 seconds=30 tools=hyperfine,evenarm,interleaved
while getopts n:s:t: option; do
    case $option in
    n) trials=$OPTARG ;;
    s) seconds=$OPTARG ;;
    t) tools=$OPTARG ;;
    *) usage ;;
    esac
done
shift $((OPTIND - 1))
if [ $# -lt 2 ] || [ "$seconds" -lt 12 ]; then usage; fi
here=$(cd "$(dirname "$0")" && pwd)
mkdir "$1"
cd "$1"
shift
cp "$here/trial.sh" .
cc -O2 "$here/drift.c" -o drift

# A launch takes 450 ms alone and 530 ms under the mean load. One of each command is a warm-up.
runs=$(((seconds * 10 / 11 - 1) / 2 * 2))
steps=$(./drift steps 450)

# arms CASE: the YAML for the arguments of its two commands.
arms() {
    case $1 in
    same) echo "old: $steps, new: $steps" ;;
    1 | 3) echo "old: $steps, new: $((steps * (100 + $1) / 100))" ;;
    16K-700K) echo "old: $(./drift steps 450 16) 16, new: $(./drift steps 450 700) 700" ;;
    64M-700K) echo "old: $(./drift steps 450 65536) 65536, new: $(./drift steps 400 700) 700" ;;
    12M-6M) echo "old: $(./drift steps 450 12288) 12288, new: $(./drift steps 370 6144) 6144" ;;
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
command: [sh, trial.sh, "{arm}", ./drift, "{machine}", $runs, "{old}", "{new}", "{scratch}",
          --margin, 0.1%, --warmup, 1, --compare, wall_seconds]
arms: [$(echo "$tools" | sed 's/[^,]*/{name: &}/g')]
metrics:
  call: {stdout: 'call (-?[01])'} # 1 for slower, -1 for faster, 0 for no claim
  ratio: {stdout: 'ratio ([-+0-9.eE]+)'}
  low: {stdout: 'low ([-+0-9.eE]+)'}
  high: {stdout: 'high ([-+0-9.eE]+)'}
  warned: {stdout: 'warned ([01])'}
compare: [wall_seconds]
cells:
END
for row; do
    case $row in load-* | idle-*) pair=$(arms "${row#*-}") ;; *) usage ;; esac
    echo "  - {name: $row, vars: {machine: ${row%%-*}, $pair}}" >>campaign.yaml
done
evenarm run campaign.yaml --out run >report.txt

# The back-to-back ratio of a row is the mean over plain evenarm's trials. A trial is "misled" if it
# gave no warning, and its interval leaves that ratio out or its call has the other direction.
evenarm query --db run/results.db "
    WITH trials AS (
        SELECT cell, arm,
               max(CASE metric WHEN 'call' THEN value END) AS call,
               max(CASE metric WHEN 'ratio' THEN value END) AS ratio,
               max(CASE metric WHEN 'low' THEN value END) AS low,
               max(CASE metric WHEN 'high' THEN value END) AS high,
               max(CASE metric WHEN 'warned' THEN value END) AS warned,
               max(CASE metric WHEN 'wall_seconds' THEN value END) AS seconds
        FROM measurements GROUP BY cell, arm, rep),
    plain AS (SELECT cell, avg(ratio) AS back_to_back FROM trials WHERE arm = 'evenarm' GROUP BY cell)
    SELECT cell AS row, arm AS tool, count(*) AS trials,
           sum(call > 0) AS slower, sum(call < 0) AS faster, round(avg(ratio), 4) AS ratio,
           round(100 * avg(high - low), 2) AS width_percent, sum(warned) AS warned,
           sum((NOT warned) * ((low > back_to_back) + (high < back_to_back) +
                               (call * (back_to_back - 1) < 0) > 0)) AS misled,
           round(avg(seconds), 1) AS seconds
    FROM trials LEFT JOIN plain USING (cell) GROUP BY cell, arm"
