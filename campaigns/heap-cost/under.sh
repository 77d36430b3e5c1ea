#!/bin/sh
# under.sh TOOL PROGRAM OUT FOLDER: runs one of the programs under a tool that writes into FOLDER.
tool=$1 folder=$4
case $2 in
lammps) set -- lmp -in ../lammps/in.liquid -log none -nocite -var size 10 -var steps 500 ;;
loop) set -- "$3/allocate" 5000000 ;;
esac
case $tool in
ledger)
    export EVENARM_HEAP_FOLDER="$folder"
    LD_PRELOAD="$(dirname "$(command -v evenarm)")/../lib/evenarm/libevenarm-heap.so" exec "$@"
    ;;
heaptrack) exec heaptrack --raw --output "$folder/profile" "$@" ;;
*) exec "$@" ;;
esac
