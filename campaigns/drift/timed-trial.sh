#!/bin/sh
# timed-trial.sh SECONDS MILLIS TOOL PROGRAM MACHINE BASELINE ARM SCRATCH [OPTION...]: runs trial.sh
# with as many runs as fit into SECONDS, at the pace of this tool's earlier trials in this cell.
# Time that those overran or left is made up, so that all tools get the same total. The first trial
# assumes launches of MILLIS, 20% more under load, and twice as much on a busy CPU.
set -eu
seconds=$1 millis=$2 tool=$3 program=$4 machine=$5
shift 5
spent=".spent-$EVENARM_CELL-$tool" # a line for each trial: its runs, its start and its end
touch "$spent"

# Each command also has one warm-up. Runs come in twos, and interleaving needs 8.
runs=$(LC_ALL=C awk -v seconds="$seconds" -v millis="$millis" -v machine="$machine" '
    { pairs += $1 + 1; used += $3 - $2 }
    END {
        pace = NR ? used / pairs : millis / 500 * (machine == "load" ? 1.2 : machine == "busy" ? 2 : 1)
        runs = 2 * int(((NR + 1) * seconds - used) / pace / 2)
        print (runs < 8 ? 8 : runs)
    }' "$spent")
began=$(date +%s.%N)
sh trial.sh "$tool" "$program" "$machine" "$runs" "$@"
echo "$runs $began $(date +%s.%N)" >>"$spent"
