#!/bin/sh
# under.sh TOOL FOLDER COMMAND...: runs the command under a tool that writes into FOLDER.
tool=$1 folder=$2
shift 2
case $tool in
ledger)
    export EVENARM_HEAP_FOLDER="$folder"
    LD_PRELOAD="$(dirname "$(command -v evenarm)")/../lib/evenarm/libevenarm-heap.so" exec "$@"
    ;;
heaptrack) exec heaptrack --output "$folder/profile" "$@" ;;
*) exec "$@" ;;
esac
